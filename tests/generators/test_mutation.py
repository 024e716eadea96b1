import random

import pytest
from support import load

from mlirfuzz.generators.core.choices import Choices, seeded_bytes
from mlirfuzz.generators.mutation import details
from mlirfuzz.generators.mutation.recombining import recombined
from mlirfuzz.generators.mutation.site import Site
from mlirfuzz.generators.programs import generate

SEED = """func.func @f(%t: tensor<4x6xf32>, %v: vector<4x4xf32>) -> (tensor<2x6xf32>, vector<4x4xf32>, f32) {
  %c = arith.constant 0 : index
  %k = arith.constant 1.5 : f32
  %s = tensor.extract_slice %t[1, 0] [2, 6] [1, 1] : tensor<4x6xf32> to tensor<2x6xf32>
  %r = vector.transfer_read %t[%c, %c], %k {in_bounds = [true, true]} : tensor<4x6xf32>, vector<4x4xf32>
  %w = vector.transpose %r, [1, 0] : vector<4x4xf32> to vector<4x4xf32>
  %x = arith.addf %w, %v fastmath<nnan> : vector<4x4xf32>
  return %s, %x, %k : tensor<2x6xf32>, vector<4x4xf32>, f32
}"""


@pytest.mark.parametrize(
    ("mutation", "sign"),
    [
        (details.change_element_type, "tensor<4x6xbf16>"),
        (details.change_size, "tensor<2x7xf32>"),
        (details.make_dynamic, "tensor<?x6xf32>"),
        (details.change_number, "static_offsets = array<i64: 2, 0>"),
        (details.change_float, "-0.0"),
        (details.flip, "[false, true]"),
        (details.swap_entries, "permutation = array<i64: 0, 1>"),
        (details.borrow_attribute, "fastmath<none>"),
        (details.change_constant, "1 : index"),
    ],
)
def test_each_mutation_gives_valid_programs_that_differ_in_its_respect(mlir, mutation, sign):
    seed, texts = load(mlir, SEED), []
    for index in range(150):
        mutation(Site(Choices(seeded_bytes(index)), mutant := seed.clone(), seed))
        texts.append(str(mutant))
    valid = [each.text for each in mlir.run(list(dict.fromkeys(texts)), ()) if each.status == "ok"]
    assert sign not in str(seed) and any(sign in text for text in valid)


def test_recombined_choices_give_a_program_near_the_old_one():
    def shared(one, other):
        ours, theirs = ({op.name for op in generate(each, steered=False).module.op.walk()} for each in (one, other))
        return len(ours & theirs) / len(ours | theirs)

    pairs = [(seeded_bytes(i), recombined(random.Random(i), [seeded_bytes(i)])) for i in range(40)]
    near, far = (
        sum(shared(*each) for each in pairs),
        sum(shared(seeded_bytes(i), seeded_bytes(-i - 1)) for i in range(40)),
    )
    assert 40 > near > 1.3 * far
