"""Plugins in a file that the user names, as with --plugin. Nothing else is ever run by its path."""

import hashlib
import linecache
import sys
import traceback
import types
import warnings
from pathlib import Path

from gefx.errors import GefxError, GefxWarning, PluginError
from gefx.files import PathLike
from gefx.registry.catalogue import adopt, users_own
from gefx.registry.contracts import Plugin


def _run(file: Path, source: bytes, name: str) -> None:
    """From source, since stale bytecode would be wrong."""
    module = types.ModuleType(name)
    module.__file__ = str(file)
    if str(file.parent) not in sys.path:  # for the modules beside it; last, so that they hide no others
        sys.path.append(str(file.parent))
    linecache.checkcache(str(file))
    sys.modules[name] = module  # dataclasses and the like look their module up while it runs
    try:
        exec(compile(source, file, "exec"), vars(module))
    finally:
        del sys.modules[name]  # so that its functions travel to worker processes by value


def load_file(path: PathLike) -> list[Plugin]:
    """Run a Python file, and return the plugins that it registers. They replace those of an earlier run."""
    try:
        file = Path(path).resolve()
        source = file.read_bytes()
    except OSError as error:
        raise PluginError(f"Cannot read the plugin {path}: {error.strerror}.") from error
    name = f"{file.stem.replace('.', '_')}_{hashlib.sha256(bytes(file)).hexdigest()[:6]}"
    before = users_own()
    adopt([plugin for plugin in before if plugin.module != name])
    try:
        _run(file, source, name)
    except (Exception, SystemExit) as error:
        adopt(before)
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(file)]
        cause = error if isinstance(error, GefxError) else f"{type(error).__name__}: {error}"
        raise PluginError(f"{path}{f', line {lines[-1]}' if lines else ''}: {cause}") from error
    if not (added := [plugin for plugin in users_own() if plugin not in before]):
        warnings.warn(f"{path} registers no plugin. Is @gefx.primitive missing?", GefxWarning, stacklevel=2)
    return added
