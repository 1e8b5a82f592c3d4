"""Calls from compiled code to other compiled code by address, so that the caller is compiled only once."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

VECTOR = types.float64[::1]


def _call(context: Any, builder: Any, address: Any, result: Any, kinds: Any, values: Any) -> Any:
    convention = context.call_conv
    function = builder.inttoptr(address, convention.get_function_type(result, kinds).as_pointer())
    status, value = convention.call_function(builder, function, result, kinds, values)
    with cgutils.if_unlikely(builder, status.is_error):
        convention.return_status_propagate(builder, status)
    return value


@intrinsic
def call_for_integer(typing: Any, address: Any, arguments: Any) -> Any:
    """Call a function that was compiled for exactly the types of the tuple `arguments`."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(
            context,
            builder,
            values[0],
            types.int64,
            tuple(arguments),
            cgutils.unpack_tuple(builder, values[1]),
        )

    return types.int64(types.int64, arguments), build


@intrinsic
def call_for_vector(typing: Any, address: Any, example: Any, matrices: Any, vector: Any, numbers: Any) -> Any:
    """Call a function that was compiled for the types of the tuple `example`.

    Each matrix in the example stands for the next of `matrices`, and any other argument for the next of
    `numbers`, except that a vector stands for `vector`.
    """

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        next_matrix, next_number = (iter(cgutils.unpack_tuple(builder, values[i])) for i in (2, 4))
        arguments = []
        for kind in example:
            if isinstance(kind, types.Array) and kind.ndim == 2:
                arguments.append(next(next_matrix))
            elif isinstance(kind, types.Array):
                next(next_number)
                arguments.append(values[3])
            else:
                arguments.append(context.cast(builder, next(next_number), types.float64, kind))
        return _call(context, builder, values[0], VECTOR, tuple(example), arguments)

    return VECTOR(types.int64, example, matrices, vector, numbers), build


@intrinsic
def floats_at(typing: Any, address: Any) -> Any:
    """An address as a pointer, for `numba.carray`."""
    pointer = types.CPointer(types.float64)

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.inttoptr(values[0], context.get_value_type(pointer))

    return pointer(types.int64), build
