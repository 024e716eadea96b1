"""Fuzzes our parser with atheris. Any exception but a ParseError ends it."""

import sys
import tempfile
from pathlib import Path

import atheris
from common import arguments

from mlirfuzz.fuzz.search.engines import instrument
from mlirfuzz.generators.core.choices import seeded_bytes
from mlirfuzz.generators.programs import generate
from mlirfuzz.oracle.ir import ParseError, parse

EXOTIC = """#a = affine_set<(d0) : (d0 >= 0)>
!t = !x.y<"a>b", (i1) -> i2>
#l = loc("a":1:2)
%0:2 = "x.p"() <{s = #a, "b c" = "\\22", u}> : () -> (!t, (i1) -> i1) loc(#l)
"x.l"(%0#1, %z) <[1]> ({
^e(%a: !t loc(callsite(#l at #l))):  // c
  "x.b"(%a)[^n, ^n] {d = dense_resource<b> : tensor<1xi32>} : (!t) -> ()
^n:
}, {}) : ((i1) -> i1, f32) -> ()
%z = "x.z"() : () -> f32
{-# dialect_resources: { builtin: { b: "0x04" } } #-}
"""


def one_input(data):
    try:
        module = parse(data.decode("latin-1"))
    except ParseError:
        return
    assert module.clone().size() == module.size() and str(module)


def main():
    options = arguments(__doc__.partition(".")[0], seconds=600)
    with tempfile.TemporaryDirectory() as folder:
        for index, text in enumerate(
            [EXOTIC, *(str(generate(seeded_bytes(i)[:160], "graphs").module) for i in range(8))]
        ):
            Path(folder, str(index)).write_text(text)
        flags = [f"-max_total_time={options.seconds}", "-max_len=2000", "-timeout=10", "-only_ascii=1", "-seed=1"]
        instrument(lambda file: file.parent.name == "ir")
        atheris.Setup([sys.argv[0], folder, *flags], one_input)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
