"""The sets of patterns that a schedule can apply, by the first and the last release that has them."""

from ..core.unit import Unit

_ON_TENSORS = {
    (19, 1000): """
        linalg.erase_unnecessary_inputs linalg.fold_unit_extent_dims_via_reshapes linalg.tiling_canonicalization
        linalg.fold_unit_extent_dims_via_slices scf.for_loop_canonicalization tensor.decompose_concat
        tensor.drop_redundant_insert_slice_rank_expansion tensor.fold_into_pack_and_unpack tensor.fold_tensor_empty
        tensor.fold_tensor_subset_ops tensor.fold_tensor_subset_ops_into_vector_transfers tensor.rewrite_as_constant
        tensor.merge_consecutive_insert_extract_slice tensor.reassociative_reshape_folding
    """,
    (20, 1000): "linalg.decompose_pack_unpack linalg.decompose_pad linalg.fold_add_into_dest linalg.pad_vectorization",
    (21, 1000): "linalg.fold_pack_unpack_into_empty tensor.bubble_up_extract_slice",
}
_ON_VECTORS = {
    (19, 1000): """
        vector.cast_away_vector_leading_one_dim vector.fold_arith_extension vector.lower_broadcast vector.lower_masks
        vector.lower_contraction vector.lower_create_mask vector.lower_gather vector.lower_masked_transfers
        vector.lower_outerproduct vector.lower_shape_cast vector.lower_transpose vector.reduction_to_contract
        vector.transfer_permutation_patterns vector.lower_transfer vector.materialize_masks vector.transfer_to_scf
        tensor.fold_tensor_subset_ops_into_vector_transfers
    """,
    (19, 22): "vector.lower_multi_reduction",
    (20, 1000): "vector.drop_unit_dims_with_shape_cast",
    (21, 1000): "vector.sink_ops",
}


def pattern_set(unit: Unit, *, has_vectors: bool) -> str:
    """One at a time, since two may undo each other for ever."""
    rows = (_ON_VECTORS if has_vectors else _ON_TENSORS).items()
    names = [
        name
        for (since, until), row in rows
        if since <= max(19, unit.release) and unit.newest <= until
        for name in row.split()
    ]
    return unit.choices.pick(names)
