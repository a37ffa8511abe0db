"""A block of adjacent floats that compiled code handles as one value, in vector registers.

Rows here are a few dozen floats long. At that length an ordinary loop spends most of its time
deciding whether it may be vectorised, and stores every partial sum.
"""

import operator
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

ir = cgutils.ir
LANES = 8
VECTOR = ir.VectorType(ir.DoubleType(), LANES)


class Block(types.Type):  # type: ignore[misc]
    pass


BLOCK = Block("subset_block")
register_model(Block)(lambda manager, kind: models.PrimitiveModel(manager, kind, VECTOR))


def _get_address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind = signature.args[0]
    matrix = context.make_array(kind)(context, builder, args[0])
    first = cgutils.get_item_pointer(context, builder, kind, matrix, args[1:3])
    return builder.bitcast(first, VECTOR.as_pointer())


def _load(_: Any, matrix: Any, row: Any, start: Any) -> Any:
    """load(matrix, row, start) is matrix[row, start : start + LANES]."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_get_address(context, builder, signature, args), align=8)

    return BLOCK(matrix, types.intp, types.intp), generate


def _store(_: Any, matrix: Any, row: Any, start: Any, block: Any) -> Any:
    """store(matrix, row, start, block) sets matrix[row, start : start + LANES]."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[3], _get_address(context, builder, signature, args), align=8)

    return types.void(matrix, types.intp, types.intp, block), generate


def _define_operator(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    """Let `operation` combine a block with another block or with a float."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = args
        if signature.args[1] != BLOCK:
            right = builder.insert_element(VECTOR(None), right, ir.IntType(32)(0))
            right = builder.shuffle_vector(right, right, ir.VectorType(ir.IntType(32), LANES)(None))
        return getattr(builder, instruction)(left, right, flags=["contract"])

    apply = intrinsic(lambda _, left, right: (BLOCK(left, right), generate))
    overload(operation)(
        lambda left, right: (lambda left, right: apply(left, right)) if left == BLOCK else None
    )


load, store = intrinsic(_load), intrinsic(_store)
_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
