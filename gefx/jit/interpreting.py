"""A kernel's source run by Python and NumPy, for jobs that are over before numba could start."""

import ast
import inspect
from collections.abc import Callable
from functools import cache
from types import CodeType, FunctionType
from typing import Any

from gefx.jit.kernels import helpers_of
from gefx.jit.lanes import choose, lanes, widen_loops


@cache
def interpreted(function: Callable[..., Any]) -> Callable[..., Any]:
    """One of gefx's own functions, with its loops across cases widened, and those of its helpers."""
    tree = ast.parse(inspect.getsource(function))
    widen_loops(tree)
    module = compile(ast.fix_missing_locations(tree), function.__code__.co_filename, "exec")
    code = next(
        one for one in module.co_consts if isinstance(one, CodeType) and one.co_name == function.__name__
    )
    helpers = {helper.__name__: interpreted(helper) for helper in helpers_of(function)}
    names = function.__globals__ | helpers | {"lanes": lanes, "choose": choose}
    return FunctionType(code, names, argdefs=function.__defaults__)
