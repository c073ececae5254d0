"""A SIMD operation on the rows of the CRF's weights, which LLVM's vectorizer leaves scalar."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

PADDED_TAG_COUNT = 16
"""A feature's weights are padded to fill one cache line."""


@intrinsic
def add_weight_row(typing_context: Any, sums: Any, row: Any, weights: Any, slot: Any) -> Any:
    """Add `weights[slot]` to the float64 `sums[row]`. Both are contiguous, with padded rows."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def get_row_pointer(array_type: Any, array: Any, index: Any) -> Any:
            vector_type = ir.VectorType(context.get_data_type(array_type.dtype), PADDED_TAG_COUNT)
            data = context.make_array(array_type)(context, builder, array).data
            return builder.gep(builder.bitcast(data, vector_type.as_pointer()), [index])

        sum_pointer = get_row_pointer(sums, *arguments[:2])
        old_sums = builder.load(sum_pointer, align=1)
        values = builder.load(get_row_pointer(weights, *arguments[2:]), align=1)
        convert = builder.fpext if weights.dtype == types.float32 else builder.sitofp
        builder.store(builder.fadd(old_sums, convert(values, old_sums.type)), sum_pointer, align=1)
        return context.get_dummy_value()

    if sums.layout == weights.layout == "C":
        return types.void(sums, types.int64, weights, types.int64), generate_code
    return None
