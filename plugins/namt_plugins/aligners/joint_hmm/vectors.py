"""A SIMD operation for loops of about 30 items, which LLVM's vectorizer leaves mostly scalar."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

VECTOR_SIZE = 8


@intrinsic
def add_vector_product(typing_context: Any, sums: Any, factor: Any, first: Any, second: Any) -> Any:
    """Add `factor * first * second` to `sums`, which are addresses of `VECTOR_SIZE` float32s."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector_type = ir.VectorType(ir.FloatType(), VECTOR_SIZE)
        pointers = [builder.inttoptr(arguments[i], vector_type.as_pointer()) for i in (0, 2, 3)]
        old_sums, left, right = (builder.load(pointer, align=4) for pointer in pointers)
        factors = ir.Constant(vector_type, ir.Undefined)
        for lane in range(VECTOR_SIZE):
            factors = builder.insert_element(factors, arguments[1], ir.IntType(32)(lane))
        products = builder.fmul(builder.fmul(left, right), factors)
        builder.store(builder.fadd(old_sums, products), pointers[0], align=4)
        return context.get_dummy_value()

    return types.void(types.int64, types.float32, types.int64, types.int64), generate_code
