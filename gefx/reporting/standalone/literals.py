"""Values as Python source. Text goes through `repr`, so it can never become code."""

import base64
import math
import textwrap
import zlib
from typing import Any

import numpy as np

WIDTH = 110
MOST_LISTED = 200  # a larger array is packed into one line


class Uncarriable(Exception):
    """Something that cannot be written as source. The message says what."""


def unpack(packed: str, kind: str, shape: tuple[int, ...]) -> np.ndarray:
    """An array from its compressed bytes."""
    return np.frombuffer(zlib.decompress(base64.b64decode(packed)), kind).reshape(shape)


def _array(values: np.ndarray) -> str:
    if values.dtype.kind not in "biufcU":
        raise Uncarriable(f"an array of {values.dtype}")
    if values.size > MOST_LISTED and values.dtype.kind != "U":
        packed = base64.b64encode(zlib.compress(values.tobytes())).decode()
        return f"unpack({packed!r}, {values.dtype.str!r}, {values.shape})"
    if not values.size:
        return f"np.zeros({values.shape}, {values.dtype.str!r})"
    listed = values.tolist()
    kind = "" if np.array(listed).dtype == values.dtype else f", {values.dtype.str!r}"
    return f"np.array({literal(listed)}{kind})"


def literal(value: Any) -> str:
    """An expression that gives this value again, exactly."""
    kind = type(value)
    if kind is np.ndarray:
        return _array(value)
    if isinstance(value, np.generic):
        return f"{_array(np.asarray(value))}[()]"
    if kind is float and not math.isfinite(value):
        return f"float('{value}')"
    if value is None or kind in (bool, int, float, complex, str, bytes, range):
        return repr(value)
    if kind is dict:
        return f"{{{', '.join(f'{literal(key)}: {literal(item)}' for key, item in value.items())}}}"
    if kind in (list, tuple):
        items = ", ".join(map(literal, value))
        return f"[{items}]" if kind is list else f"({items}{',' * (len(value) == 1)})"
    raise Uncarriable(f"a {kind.__name__}")


def wrapped(head: str, expression: str, indent: str = "") -> str:
    """`head` and an expression, over several lines if it is long and has no text that a break could split."""
    if len(line := f"{indent}{head}{expression}") <= WIDTH or "'" in expression or '"' in expression:
        return line
    lines = textwrap.wrap(expression, WIDTH - len(indent) - 4, break_long_words=False, break_on_hyphens=False)
    return "\n".join([f"{indent}{head}(", *(f"{indent}    {each}" for each in lines), f"{indent})"])


def docstring(text: str, indent: str = "") -> str:
    """Any text as a docstring."""
    lines = textwrap.wrap(text, WIDTH - len(indent) - 6, break_long_words=False, break_on_hyphens=False)
    safe = [repr(line)[1:-1].replace('"', '\\"') for line in lines]
    closing = f"\n{indent}" * (len(safe) > 1)
    return f'{indent}"""' + f"\n{indent}".join(safe) + f'{closing}"""'
