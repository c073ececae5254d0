"""Calls a `CompiledLm` by address.

The address is data, so search kernels are not specialized for a provider and stay in Numba's disk
cache. All one-dimensional arrays share one layout in Numba's calling convention, which lets a
single call site pass parameters of any dtype.
"""

import math
from functools import cache
from typing import Any

import numba
from numba import types
from numba.core.errors import NumbaError
from numba.extending import intrinsic

from namt_core.errors import NamtError
from namt_core.jit import no_allocation_kernel
from namt_core.search.compiled_lm import CompiledLm

_BYTE_ARRAY = types.Array(types.uint8, 1, "C")
_QUERY_TYPES = (types.int64[::1], types.int64, types.int64)
_create_entry_point = cache(no_allocation_kernel)
"""An `inline` or `internal_kernel` function has no machine code of its own."""


def compile_score_word(model: CompiledLm) -> int:
    """Compile `model.score_word`, or load it from the disk cache, and return its address.

    Raises:
        NamtError: The function does not compile for these arguments, or does not return a float.
    """
    dispatcher: Any = model.score_word
    if dispatcher.targetoptions.get("no_cpython_wrapper"):
        dispatcher = _create_entry_point(dispatcher.py_func)
    argument_types = (numba.typeof(model.parameters), *_QUERY_TYPES)
    signature = types.float64(*argument_types)
    try:
        dispatcher.compile(signature)
    except (NumbaError, TypeError) as error:
        raise NamtError(
            f"Cannot compile '{dispatcher.__name__}' as "
            f"score_word(parameters, context_keys, context_length, word_key) -> float: {error}"
        ) from error
    result = dispatcher.overloads[argument_types]
    if result.signature.return_type != types.float64:
        raise NamtError(
            f"'{dispatcher.__name__}' returns {result.signature.return_type}. Return a float64."
        )
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


@intrinsic
def call_score_word(
    typing_context: Any,
    function_address: Any,
    data_address: Any,
    item_count: Any,
    item_size: Any,
    context_keys: Any,
    context_length: Any,
    word_key: Any,
) -> Any:
    """Call the result of `compile_score_word`. Return NaN if it raises an exception.

    `data_address`, `item_count` and `item_size` describe the model's `parameters`.
    """

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function_address, data_address, item_count, item_size, *query = arguments
        parameters = context.make_array(_BYTE_ARRAY)(context, builder)
        context.populate_array(
            parameters,
            data=builder.inttoptr(data_address, parameters.data.type),
            shape=[item_count],
            strides=[item_size],
            itemsize=item_size,
            meminfo=None,
        )
        argument_types = (_BYTE_ARRAY, *_QUERY_TYPES)
        function_type = context.call_conv.get_function_type(types.float64, argument_types)
        function = builder.inttoptr(function_address, function_type.as_pointer())
        status, score = context.call_conv.call_function(
            builder, function, types.float64, argument_types, [parameters._getvalue(), *query]
        )
        return builder.select(status.is_error, score.type(math.nan), score)

    return types.float64(*[types.int64] * 4, *_QUERY_TYPES), generate_code
