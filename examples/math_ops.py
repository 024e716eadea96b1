"""A plugin that teaches mlirfuzz some integer math of the SPIR-V dialect: the ops' traits, meaning, and a builder.

mlirfuzz run --plugin examples/math_ops.py --pipeline canonicalize
"""

from mlirfuzz.fuzz.api import builder, computes, int_width, unsigned, wrap


# An op is pure unless it says `effects=`. A meaning takes the op and gives a function of its operands.
# Integers are signed Python ints, and poison operands give poison without a call. Vectors need no further word.
@computes("spirv.BitCount")
def bit_count(op):
    width = int_width(op.result.type)
    return lambda a: wrap(unsigned(a, width).bit_count(), width)


@computes("spirv.BitReverse")
def bit_reverse(op):
    width = int_width(op.result.type)
    return lambda a: wrap(int(f"{unsigned(a, width):0{width}b}"[::-1], 2), width)


@computes("spirv.SNegate")
def negate(op):
    width = int_width(op.result.type)
    return lambda a: wrap(-a, width)


# A builder appends one statement. With a weight it joins every profile; ours have weights of 1 to 5.
@builder("spirv-bits", weight=4, needs="spirv")
def bits(ctx):
    value = ctx.value(ctx.choices.pick(("i32", "i8")))
    ctx.emit(ctx.choices.pick(("spirv.BitCount", "spirv.BitReverse", "spirv.SNegate")), [value], [value.type])
