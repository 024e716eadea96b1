"""How the behaviour that our exact models copy differs between MLIR's releases."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Variant:
    execute_region_declares_effects: bool
    """So CSE can erase and merge an `scf.execute_region`, and see loads through it."""
    cse_erases_at_once: bool
    """Not at the end, so an op that CSE has dealt with stops counting as a user. Nor does it visit the
    regions of a dead op."""
    cse_commutes_within_regions: bool
    """Two ops are twins even if a commutative op in their regions has its operands swapped."""
    graph_block_dominates_itself: bool
    reshape_declares_read: bool = True
    """Of its shape. Otherwise CSE merges two `memref.reshape` across a store."""


TRUNK = "trunk"
VARIANTS = {
    "19": Variant(False, False, False, False, reshape_declares_read=False),
    "20": Variant(False, False, False, True),
    "21": Variant(False, False, False, True),
    "22": Variant(True, False, False, True),
    TRUNK: Variant(True, True, True, True),
}
