"""A plugin that teaches mlirfuzz three ops of the math dialect: their traits, their meaning, and a builder.

mlirfuzz run --plugin examples/math_ops.py --pipeline canonicalize
"""

from mlirfuzz.fuzz.api import builder, computes, int_width, unsigned, wrap


# An op is pure unless it says `effects=`. A meaning takes the op and gives a function of its operands.
# Integers are signed Python ints, and poison operands give poison without a call.
@computes("math.ctpop")
def ctpop(op):
    width = int_width(op.result.type)
    return lambda a: wrap(unsigned(a, width).bit_count(), width)


@computes("math.ctlz")
def ctlz(op):
    width = int_width(op.result.type)
    return lambda a: wrap(width - unsigned(a, width).bit_length(), width)


@computes("math.absi")
def absi(op):
    width = int_width(op.result.type)
    return lambda a: wrap(abs(a), width)


# A builder appends one statement. With a weight it joins every profile; ours have weights of 1 to 5.
@builder("math", weight=4, needs="math")
def math(ctx):
    value = ctx.value(ctx.choices.pick(("i32", "i8")))
    ctx.emit(ctx.choices.pick(("math.ctpop", "math.ctlz", "math.absi")), [value], [value.type])
