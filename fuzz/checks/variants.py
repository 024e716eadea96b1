"""Fits the exact models to a target."""

from collections.abc import Collection
from functools import lru_cache

from ...oracle.dialects import UPSTREAM
from ...oracle.execution.registry import OPS
from ...oracle.ir import Op, ParseError, equal, parse
from ...oracle.models.cse import eliminate
from ...oracle.models.versions import VARIANTS, Variant
from ..passes.pipeline import Pass
from ..targets import Target

# One program per difference between the variants.
_PROBES = [
    """func.func @dead_execute_region(%a: i32) {
      %r = scf.execute_region -> i32 { scf.yield %a : i32 }
      return
    }""",
    """%a = "fuzz.source"() : () -> i32
    %c = "fuzz.source"() : () -> i1
    %dead = scf.if %c -> i32 {
      %inner = arith.addi %a, %a : i32
      %only_user = arith.muli %twin, %inner : i32
      scf.yield %only_user : i32
    } else { scf.yield %a : i32 }
    %twin = arith.subi %a, %a : i32""",
    """func.func @twin_after_dead_load(%c: i1, %m: memref<i32>, %a: i32) -> (i32, i32) {
      %x = scf.if %c -> i32 { %l = memref.load %m[] : memref<i32>  scf.yield %a : i32 } else { scf.yield %a : i32 }
      %y = scf.if %c -> i32 { scf.yield %a : i32 } else { scf.yield %a : i32 }
      return %x, %y : i32, i32
    }""",
    """func.func @commuted_within(%c: i1, %a: i32, %b: i32) -> (i32, i32) {
      %x = scf.if %c -> i32 { %s = arith.addi %a, %b : i32  scf.yield %s : i32 } else { scf.yield %a : i32 }
      %y = scf.if %c -> i32 { %s = arith.addi %b, %a : i32  scf.yield %s : i32 } else { scf.yield %a : i32 }
      return %x, %y : i32, i32
    }""",
]


@lru_cache(maxsize=16)
def variant_of(target: Target) -> Variant | None:
    """A known release's own. Any other target is tried on a few programs, and gets the newest that fits."""
    if target.release:
        return VARIANTS[target.release]
    before, after = target.run(_PROBES, ()), target.run(_PROBES, (Pass("cse", "", ()),))
    if any(outcome.status != "ok" for outcome in before + after):
        return None
    for variant in reversed(VARIANTS.values()):
        try:
            models = [parse(outcome.text) for outcome in before]
            for model in models:
                eliminate(model.op, variant, ["fuzz.source"])
            if all(equal(model, parse(outcome.text)) for model, outcome in zip(models, after, strict=True)):
                return variant
        except ParseError:
            return None
    return None


def unregistered_in(target: Target, root: Op, ignoring: Collection[str] = ()) -> set[str]:
    names = {op.name for op in root.walk()}.difference(UPSTREAM, ignoring)
    return target.unregistered(names) if names else names


def anchors(module: Op, each: Pass) -> list[Op]:
    """The ops that a pass manager runs a pass on."""
    ops = [module]
    for anchor in each.nesting or ():
        inner = [op for outer in ops for region in outer.regions for block in region.blocks for op in block.ops]
        ops = [
            op for op in inner if op.name == anchor or (anchor == "any" and op.name in OPS and OPS[op.name].isolated)
        ]
    return ops


_HOISTABLE = """func.func @f(%c: i1, %other: memref<i1>) -> memref<i1> {
  %r = scf.if %c -> memref<i1> {
    %a = memref.alloc() : memref<i1>
    scf.yield %a : memref<i1>
  } else { scf.yield %other : memref<i1> }
  return %r : memref<i1>
}"""


@lru_cache(maxsize=16)
def hoists(target: Target) -> bool:
    """A downstream tool may register the hoisting passes without the interface that makes them act."""
    if target.release:
        return True
    before, after = (target.run_one(_HOISTABLE, p) for p in ((), (Pass("buffer-hoisting", "", ("func.func",)),)))
    return after.status == "ok" and before.text != after.text
