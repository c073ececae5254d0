"""Machine instructions that Numba lacks.

Loads by address let one compiled kernel query any number and type of tables.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from namt_core.jit import inline


def _create_load_intrinsic(value_type: Any) -> Any:
    def load_value(typing_context: Any, address: Any) -> Any:
        def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            pointer = context.get_value_type(value_type).as_pointer()
            return builder.load(builder.inttoptr(arguments[0], pointer))

        return value_type(types.int64), generate_code

    return intrinsic(load_value)


read_int64 = _create_load_intrinsic(types.int64)
read_int32 = _create_load_intrinsic(types.int32)
read_float32 = _create_load_intrinsic(types.float32)


@inline
def prefetch_item(array: NDArray, index: int) -> None:
    """Prefetch `array[index]` into the CPU cache."""
    prefetch(array.ctypes.data + index * array.itemsize)


@intrinsic
def prefetch(typing_context: Any, address: Any) -> Any:
    """Start loading an address into the cache, so that several misses overlap."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        int32 = ir.IntType(32)
        function_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, int32, int32, int32])
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        pointer = builder.inttoptr(arguments[0], cgutils.voidptr_t)
        # Arguments: read access, maximum temporal locality, data cache.
        builder.call(function, [pointer, int32(0), int32(3), int32(1)])
        return context.get_dummy_value()

    return types.void(types.int64), generate_code


@intrinsic
def count_trailing_zeros(typing_context: Any, bits: Any) -> Any:
    """Return the index of the lowest set bit of an int64, or 64 if there is none."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.int64(types.int64), generate_code
