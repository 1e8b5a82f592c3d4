"""Plain functions that are compiled on first use, with the plain functions that they call."""

import hashlib
import inspect
import sys
import threading
import types
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

_LOCK = threading.RLock()


def _globals_used(function: Callable[..., Any]) -> Iterator[tuple[str, Any]]:
    codes = [function.__code__]
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, types.CodeType)]
        yield from (
            (name, function.__globals__[name]) for name in code.co_names if name in function.__globals__
        )


def helpers_of(function: Callable[..., Any]) -> list[Callable[..., Any]]:
    """The plain Python functions that `function` calls by their global names, directly or not."""
    found = [function]
    for caller in found:
        for _, value in _globals_used(caller):
            from_library = str(getattr(value, "__module__", "")).split(".")[0] in ("numpy", "numba")
            if inspect.isfunction(value) and not from_library and value not in found:
                found.append(value)
    return found[1:]


@cache
def _file_digest(path: str) -> bytes:
    return hashlib.sha256(Path(path).read_bytes()).digest()


def _digest(functions: list[Callable[..., Any]], bounds_checked: bool) -> str:
    """Changes with anything that goes into the machine code. numba itself watches only one file."""
    digest = hashlib.sha256(
        bytes([bounds_checked]) + _file_digest(str(Path(__file__).with_name("pointers.py")))
    )
    for function in functions:
        digest.update(_file_digest(function.__code__.co_filename))
        digest.update(
            repr([item for item in _globals_used(function) if isinstance(item[1], int | float)]).encode()
        )
    return digest.hexdigest()[:10]


@cache
def _allow_calls_to(helper: Callable[..., Any]) -> None:
    from numba.extending import register_jitable

    register_jitable(error_model="numpy")(helper)


@cache
def _announce_compiling() -> None:
    """Say once that the wait is for the compiler. A load from the cache raises no such event."""
    from numba.core import event

    class Announcer(event.Listener):
        said = False

        def on_start(self, started: Any) -> None:
            if not self.said and started.data["dispatcher"].py_func.__module__.startswith("gefx."):
                self.said = True
                print(
                    "gefx: compiling for this machine. This is done once, in half a minute.", file=sys.stderr
                )

        def on_end(self, ended: Any) -> None:
            pass

    event.register("numba:compile", Announcer())


class Kernel:
    """A function and its compiled form, which releases the GIL and gives inf or NaN where Python raises."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any] | None = None) -> None:
        self.function = function
        self._options = options or {}
        self._compiled: Any = None
        self._addresses: dict[tuple[Any, ...], int] = {}

    def __call__(self, *arguments: Any) -> Any:
        return (self._compiled or self.compiled)(*arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return Kernel, (self.function, self._options)

    @property
    def compiled(self) -> Any:
        """The numba dispatcher."""
        with _LOCK:
            if self._compiled is None:
                self._compiled = self._wrap()
            return self._compiled

    def address(self, result: Any, *arguments: Any) -> int:
        """Where the code for these numba types starts, for `gefx.jit.pointers`."""
        if (result, arguments) not in self._addresses:
            self.compiled.compile(arguments)
            code = self.compiled.overloads[arguments]
            if code.signature.return_type != result:
                raise TypeError(f"it returns {code.signature.return_type}, where {result} is needed")
            self._addresses[result, arguments] = code.library.get_pointer_to_function(
                code.fndesc.llvm_func_name
            )
        return self._addresses[result, arguments]

    def _wrap(self) -> Any:
        import numba

        function, helpers = self.function, helpers_of(self.function)
        for helper in helpers:
            _allow_calls_to(helper)
        options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **self._options}
        if not function.__module__.startswith("gefx."):  # a user's code may depend on anything: never cached
            return numba.njit(**options)(function)
        _announce_compiling()
        stamped = types.FunctionType(function.__code__, function.__globals__, argdefs=function.__defaults__)
        # The name of the cache file follows the qualified name.
        stamped.__qualname__ += "_" + _digest([function, *helpers], bool(numba.config.BOUNDSCHECK))
        try:
            return numba.njit(cache=True, **options)(stamped)
        except RuntimeError:  # no folder can be written
            return numba.njit(**options)(stamped)


def kernel(function: Callable[..., Any]) -> Kernel:
    """Compile `function` when it is first called from Python. Its helpers stay undecorated."""
    return Kernel(function)


def scratch_free_kernel(function: Callable[..., Any]) -> Kernel:
    """As `kernel`, for code that makes and returns no arrays, and so need not count references."""
    return Kernel(function, {"_nrt": False})


def summing_kernel(function: Callable[..., Any]) -> Kernel:
    """As `kernel`, but sums may be reordered to vectorise, so their last digits depend on the processor."""
    return Kernel(function, {"fastmath": {"reassoc", "contract", "arcp", "nsz"}})
