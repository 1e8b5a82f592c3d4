"""Every error that gefx raises on purpose. The command line prints these as one message."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType


class GefxError(ValueError):
    """A mistake that the user can put right. A ValueError, as scikit-learn expects of bad input."""


class DataError(GefxError):
    """The data cannot be read, or does not suit the model."""


class FormulaError(GefxError):
    """Text that is no formula, or a formula that does not suit the data."""


class GrammarError(GefxError):
    """A grammar that cannot drive a search."""


class PluginError(GefxError):
    """A plugin is missing, clashes with another, or failed."""


class ModelError(GefxError):
    """A model file is damaged, or a model cannot do what was asked."""


class SettingsError(GefxError):
    """An option has a value that is not allowed."""


class GefxWarning(UserWarning):
    """The result is right, but is not quite what was asked for."""


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the closest known name, with a leading space; empty if none is close."""
    close = difflib.get_close_matches(name, list(known), n=1)
    return f' Did you mean "{close[0]}"?' if close else ""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise SettingsError(
            f'This needs {module}, from the "{extra}" extra. In the gefx folder, run: '
            f'pip install ".[{extra}]"'
        ) from error
