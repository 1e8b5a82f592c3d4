"""The plugins that this process knows: built in, installed, or the user's own."""

import hashlib
import importlib
import pkgutil
import sys
import threading
import traceback
import types
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gefx.errors import GefxError, PluginError, suggest
from gefx.files import PathLike
from gefx.registry.contracts import CORE, Plugin

ENTRY_POINTS = "gefx.plugins"
FUNCTION = "function"  # primitives and views share their names

_plugins: dict[tuple[str, str], Plugin] = {}
_loading: list[str] = []  # the pack whose module is being imported
_loaded: set[str] = set()
_installed: dict[str, str] = {}  # pack -> module
_broken: dict[str, str] = {}
_lock = threading.RLock()


def _key(kind: str, name: str) -> tuple[str, str]:
    return FUNCTION if kind in ("primitive", "view") else kind, name


@contextmanager
def _importing(pack_name: str) -> Iterator[None]:
    _loading.append(pack_name)
    try:
        yield
    finally:
        _loading.pop()


def _load_built_ins() -> None:
    with _lock:
        if CORE not in _loaded:
            _loaded.add(CORE)
            for module in pkgutil.iter_modules(importlib.import_module("gefx.plugins").__path__):
                importlib.import_module(f"gefx.plugins.{module.name}")


def _load_installed() -> None:
    from importlib.metadata import entry_points

    _load_built_ins()
    with _lock:
        for point in sorted(entry_points(group=ENTRY_POINTS), key=lambda point: point.name):
            if point.name in _installed or point.name in _broken:
                continue
            before = dict(_plugins)
            try:
                with _importing(point.name):
                    point.load()
                _installed[point.name] = point.module
            except (Exception, SystemExit) as error:
                _broken[point.name] = f"{type(error).__name__}: {error}"
                for key in _plugins.keys() - before.keys():
                    del _plugins[key]


def register(plugin: Plugin) -> None:
    """Add a plugin. The same definition run again replaces itself; another of the same name is an error."""
    with _lock:
        if plugin.built_in:  # a built-in module is a pack if it says so
            module = importlib.import_module(plugin.definition.__module__)
            plugin.pack = getattr(module, "PACK", CORE)
        else:
            _load_built_ins()
            plugin.pack = plugin.pack or (_loading[-1] if _loading else None)
        key = _key(plugin.kind, plugin.name)
        if key in _plugins and _origin(_plugins[key]) != _origin(plugin):
            other = _plugins[key]
            owner = "gefx" if other.built_in else _origin(other)
            raise PluginError(
                f'There is already a {other.kind} named "{plugin.name}", from {owner}. '
                f'Rename this one, or register it with @gefx.{plugin.kind}(name="...").'
            )
        _plugins[key] = plugin


def _origin(plugin: Plugin) -> str:
    return f"{plugin.definition.__module__}.{getattr(plugin.definition, '__qualname__', plugin.name)}"


def find(kind: str, name: str) -> Any:
    """The plugin of this kind and name, or None. Installed packages are imported only if it takes that."""
    _load_built_ins()
    if _key(kind, name) not in _plugins:
        _load_installed()
    return _plugins.get(_key(kind, name))


def lookup(kind: str, name: str, place: str = "") -> Any:
    """As `find`, but a missing plugin is an error that offers the closest name."""
    if (plugin := find(kind, name)) is not None:
        return plugin
    known = [key[1] for key in _plugins if key[0] == _key(kind, name)[0]]
    failed = "".join(
        f' The installed plugin "{pack}" failed to load: {why}.' for pack, why in _broken.items()
    )
    where = f" ({place})" if place else ""
    raise PluginError(f'No {kind} "{name}"{where}.{suggest(name, known)}{failed} See: gefx plugins list')


def everything() -> list[Plugin]:
    """Every plugin, installed ones too."""
    _load_installed()
    return list(_plugins.values())


def broken_packages() -> dict[str, str]:
    """Why each installed plugin that could not be imported failed."""
    _load_installed()
    return dict(_broken)


def users_own() -> list[Plugin]:
    """What the user registered by decorator or by file, in order of name."""
    return sorted(
        (plugin for plugin in _plugins.values() if plugin.pack is None), key=lambda plugin: plugin.name
    )


def pack(name: str) -> list[Plugin]:
    """The plugins of a built-in pack or an installed package, in order of name."""
    _load_built_ins()
    if not any(plugin.built_in and plugin.pack == name for plugin in _plugins.values()):
        _load_installed()
    if name in _broken:
        raise PluginError(f'The installed plugin "{name}" failed to load: {_broken[name]}')
    home = f"{_installed.get(name)}."
    members = [
        p for p in _plugins.values() if p.pack == name or f"{p.definition.__module__}.".startswith(home)
    ]
    if not members:
        known = sorted({plugin.pack for plugin in _plugins.values() if plugin.pack} - {CORE})
        raise PluginError(f'No pack "{name}".{suggest(name, known)} There are: {", ".join(known)}.')
    return sorted(members, key=lambda plugin: plugin.name)


def load_file(path: PathLike) -> list[Plugin]:
    """Run a Python file that the user named, and return the plugins that it registers."""
    file = Path(path).resolve()
    # Left out of sys.modules, its functions travel to worker processes by value.
    module = types.ModuleType(f"{file.stem}_{hashlib.sha256(bytes(file)).hexdigest()[:6]}")
    module.__file__ = str(file)
    before = list(_plugins.values())
    try:
        source = file.read_bytes()
    except OSError as error:
        raise PluginError(f"Cannot read the plugin {path}: {error.strerror}.") from error
    try:
        with _listed(module):
            exec(compile(source, file, "exec"), vars(module))  # from source: stale bytecode would be wrong
    except Exception as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)
        ]
        cause = error if isinstance(error, GefxError) else f"{type(error).__name__}: {error}"
        raise PluginError(f"{path}{f', line {lines[-1]}' if lines else ''}: {cause}") from error
    return [plugin for plugin in users_own() if plugin not in before]


@contextmanager
def _listed(module: types.ModuleType) -> Iterator[None]:
    """dataclasses and the like look their module up while it runs."""
    sys.modules[module.__name__] = module
    try:
        yield
    finally:
        del sys.modules[module.__name__]


def adopt(plugins: Sequence[Plugin]) -> None:
    """In a worker process, make the user's own plugins exactly those that came with the work."""
    _load_built_ins()
    with _lock:
        for plugin in users_own():
            if plugin not in plugins:
                del _plugins[_key(plugin.kind, plugin.name)]
        _plugins.update({_key(plugin.kind, plugin.name): plugin for plugin in plugins})


@contextmanager
def scratch() -> Iterator[None]:
    """Forget, at the end of the block, the user's plugins that were registered in it. For tests."""
    before = users_own()
    try:
        yield
    finally:
        adopt(before)
