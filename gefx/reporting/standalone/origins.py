"""Where a function came from: its source, or the library to import it from."""

import ast
import copy
import linecache
import sys
import sysconfig
from functools import lru_cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from gefx.jit import Kernel
from gefx.reporting.standalone.literals import Uncarriable


def package_of(value: Any) -> str:
    """The top-level package that defines a module, function or class."""
    name = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    return str(name).partition(".")[0]


def is_library(package: str) -> bool:
    """Whether a package is installed, and so can be imported wherever it is installed again."""
    if package in sys.stdlib_module_names:
        return True
    file = getattr(sys.modules.get(package), "__file__", None)
    if package in ("gefx", "__main__") or file is None:
        return False
    installed = Path(file).is_relative_to(sysconfig.get_path("purelib"))
    return installed or not {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts)


def public_home(value: Any) -> str | None:
    """The shortest public module that offers a library's function or class under its own name."""
    name, package = getattr(value, "__name__", ""), package_of(value)
    homes = [
        home
        for home, module in list(sys.modules.items())
        if package in ("None", home.partition(".")[0]) and getattr(module, "__dict__", {}).get(name) is value
    ]
    homes = [home for home in homes if is_library(home.partition(".")[0])]
    return min(homes, key=lambda home: ("._" in f".{home}", home.count("."), home), default=None)


def undecorated(value: Any) -> Any:
    """The plain function inside a compiled or cached one."""
    if isinstance(value, Kernel):
        return value.function
    if type(value).__module__.startswith("numba.") and hasattr(value, "py_func"):
        return value.py_func
    return value.__wrapped__ if hasattr(value, "cache_info") else value


@lru_cache(maxsize=16)
def _parsed(source: str) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError:
        return ast.Module([], [])


def definition_of(code: CodeType) -> ast.FunctionDef:
    """A function's syntax tree, the caller's to change. A lambda is given a `def`."""
    linecache.checkcache(code.co_filename)
    found: list[ast.FunctionDef] = []
    for node in ast.walk(_parsed("".join(linecache.getlines(code.co_filename)))):
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            if code.co_firstlineno in [node.lineno, *(each.lineno for each in node.decorator_list)]:
                found.append(node)
        elif isinstance(node, ast.Lambda) and (code.co_name, code.co_firstlineno) == (
            "<lambda>",
            node.lineno,
        ):
            made = ast.parse("def anonymous(): pass").body[0]
            assert isinstance(made, ast.FunctionDef)
            made.args, made.body = node.args, [ast.Return(node.body)]
            found.append(made)
    if len(found) != 1:
        raise Uncarriable(
            f"the function {code.co_name}, whose source cannot be found. Define it with def, in a file"
        )
    return copy.deepcopy(found[0])
