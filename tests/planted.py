"""Targets with a planted fault. Each is the real MLIR, except for what one pass does."""

import shlex
from dataclasses import replace

from mlirfuzz.fuzz.checks import Case, Checker
from mlirfuzz.fuzz.passes.pipeline import parse_pipeline
from mlirfuzz.fuzz.targets import Outcome
from mlirfuzz.generators.builders.graph_regions import UNREGISTERED
from mlirfuzz.generators.core.choices import seeded_bytes
from mlirfuzz.generators.programs import generate
from mlirfuzz.oracle.analysis.dominance import postorder, successors
from mlirfuzz.oracle.execution.registry import Effect
from mlirfuzz.oracle.ir import parse
from mlirfuzz.oracle.models.cse import Eliminator, Table
from mlirfuzz.oracle.models.versions import VARIANTS


class Planted:
    """`rewrite` edits each program in place of the pipeline. The real MLIR verifies the result."""

    def __init__(self, real, rewrite):
        self.real, self.rewrite = real, rewrite

    def __getattr__(self, name):
        return getattr(self.real, name)

    def run_one(self, program, pipeline=(), **options):
        return self.run([program], pipeline, **options)[0]

    def sift(self, programs, pipeline, timeout, wants_invalid):
        return self.run(programs, pipeline, timeout=timeout)

    def run(self, programs, pipeline, **options):
        if not pipeline:
            return self.real.run(programs, pipeline, **options)
        modules = [parse(outcome.text) for outcome in self.real.run(programs, ())]
        for module in modules:
            self.rewrite(module)
        outcomes = self.real.run([str(module) for module in modules], ())
        return [o if o.status == "ok" else Outcome("invalid-ir", "", o.diagnostics) for o in outcomes]


def believing(name, **traits):
    """A CSE that is wrong about one op."""

    class Misinformed(Eliminator):
        def definition(self, asked):
            right = super().definition(asked)
            return replace(right, **traits) if asked == name else right

    return Misinformed


class MergesAcrossStores(Eliminator):
    def reads_the_same(self, earlier, op):
        return earlier.block is op.block


class MergesLoadsAcrossBlocks(Eliminator):
    def reads_the_same(self, earlier, op):
        return earlier.block is not op.block or super().reads_the_same(earlier, op)


class MergesAcrossSiblings(Eliminator):
    def visit_region(self, region, table):
        if len(region.blocks) > 1:
            table = Table()
            table.forget_since = lambda mark: None
        super().visit_region(region, table)


class IgnoresFlags(Eliminator):
    def key(self, op, definition):
        return tuple(part for part in super().key(op, definition) if "overflowFlags" not in str(part))


class IgnoresAttributes(Eliminator):
    def key(self, op, definition):
        return tuple(part for part in super().key(op, definition) if "fuzz.tag" not in str(part))


class IgnoresPredicates(Eliminator):
    def key(self, op, definition):
        return tuple(part for part in super().key(op, definition) if "predicate" not in str(part))


class IgnoresRegions(Eliminator):
    def find(self, key, op, table):
        return next(reversed(table.entries.get(key, ())), None)


class KeepsDeadOps(Eliminator):
    def is_dead(self, op, definition):
        return False


class VisitsUnreachableBlocks(Eliminator):
    def visit_region(self, region, table):
        super().visit_region(region, table)
        for block in region.blocks[1:]:
            if block not in postorder(region.entry, successors):
                self.visit_block(block, Table(), False)


class TakesGraphsForSsa(Eliminator):
    def replace(self, op, twin, table, graph):
        super().replace(op, twin, table, False)


class RunsTwice(Eliminator):
    def run(self, root):
        return super().run(root) + Eliminator(self.variant, self.unregistered).run(root)


CSE_FAULTS = {
    "merges loads across a store": MergesAcrossStores,
    "merges loads across blocks": MergesLoadsAcrossBlocks,
    "merges loads across a call": believing("func.call", effects=Effect.FREE),
    "merges across sibling branches": MergesAcrossSiblings,
    "merges into an isolated region": believing("func.func", isolated=False),
    "merges despite different flags": IgnoresFlags,
    "merges despite different attributes": IgnoresAttributes,
    "merges despite different predicates": IgnoresPredicates,
    "merges despite different regions": IgnoresRegions,
    "merges allocations": believing("memref.alloca", effects=Effect.NONE),
    "erases a store": believing("memref.store", effects=Effect.NONE),
    "erases a free": believing("memref.dealloc", effects=Effect.NONE),
    "misses a commuted twin": believing("arith.addi", commutative=False),
    "commutes a subtraction": believing("arith.subi", commutative=True),
    "keeps dead ops": KeepsDeadOps,
    "visits unreachable blocks": VisitsUnreachableBlocks,
    "treats a graph region as ordered": TakesGraphsForSsa,
    "runs twice": RunsTwice,
}


def programs_until_caught(real, eliminator, limit=500):
    """How many programs the default checks need, or None if `limit` is not enough."""
    target = Planted(real, lambda module: eliminator(VARIANTS[real.release], UNREGISTERED).run(module.op))
    pipeline = real.resolve(parse_pipeline("cse"))
    for start in range(0, limit, 20):
        cases = [Case(generate(seeded_bytes(0, index), "cse").module) for index in range(start, start + 20)]
        for index, report in enumerate(Checker(target).check(cases, pipeline), start + 1):
            if report.findings:
                return index
    return None


def _one_op(arguments, op, type):
    return f"func.func @main({arguments}) -> {type} {{\n  %r = {op}\n  return %r : {type}\n}}"


# Each is in the ops of a bug that corpus/ has under canonicalize: an edit of the generic output, and a program.
CANONICALIZE_FAULTS = {
    "index_cast loses its sign": (
        r's/"arith\.index_cast"/"arith.index_castui"/',
        _one_op("%a: i8", "arith.index_cast %a : i8 to index", "index"),
    ),
    "index_castui gains a sign": (
        r's/"arith\.index_castui"(\(%\w+\))( <\{[^}]*\}>)?/"arith.index_cast"\1/',
        _one_op("%a: i8", "arith.index_castui %a : i8 to index", "index"),
    ),
    "addi gains nsw": (
        r'/"arith\.addi"/s/overflow<none>/overflow<nsw>/',
        _one_op("%a: i8, %b: i8", "arith.addi %a, %b : i8", "i8"),
    ),
    "addi with nsw subtracts": (
        r'/overflow<nsw>/s/"arith\.addi"/"arith.subi"/',
        _one_op("%a: i8, %b: i8", "arith.addi %a, %b overflow<nsw> : i8", "i8"),
    ),
    "index.cmp forgets the sign": (
        r"s/cmp_predicate slt/cmp_predicate ult/",
        _one_op("%a: index, %b: index", "index.cmp slt(%a, %b)", "i1"),
    ),
    "index.sub swaps its operands": (
        r's/"index\.sub"\(([^,]+), ([^)]+)\)/"index.sub"(\2, \1)/',
        _one_op("%a: index, %b: index", "index.sub %a, %b", "index"),
    ),
    "sitofp loses its sign": (
        r's/"arith\.sitofp"/"arith.uitofp"/',
        _one_op("%a: i8", "arith.sitofp %a : i8 to f32", "f32"),
    ),
    "maxnumf passes NaN on": (
        r's/"arith\.maxnumf"/"arith.maximumf"/',
        _one_op("%a: f32, %b: f32", "arith.maxnumf %a, %b : f32", "f32"),
    ),
    "mulsi_extended loses its sign": (
        r's/"arith\.mulsi_extended"/"arith.mului_extended"/',
        _one_op("%a: i8, %b: i8", "arith.mulsi_extended %a, %b : i8", "i8").replace("%r =", "%low, %r ="),
    ),
    "scf.for swaps its bounds": (
        r's/"scf\.for"\(([^,]+), ([^,]+),/"scf.for"(\2, \1,/',
        """func.func @main(%a: index) -> index {
          %c2 = arith.constant 2 : index
          %r = scf.for %i = %a to %c2 step %c2 iter_args(%s = %a) -> index { scf.yield %i : index }
          return %r : index
        }""",
    ),
}


def miscanonicalizing(folder, opt, edit):
    """`opt`, with a sed script over what it prints after `canonicalize`."""
    path = folder / "miscanonicalizing-opt"
    path.write_text(f"""#!/bin/bash
set -o pipefail
[[ "$*" == *canonicalize* ]] || exec {shlex.quote(str(opt))} "$@"
{shlex.quote(str(opt))} "$@" | sed -E {shlex.quote(edit)}
""")
    path.chmod(0o755)
    return str(path)
