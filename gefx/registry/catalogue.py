"""The plugins that this process knows: built in, installed, or the user's own."""

import importlib
import pkgutil
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

from gefx.errors import PluginError, suggest
from gefx.registry.contracts import CORE, Plugin

ENTRY_POINTS = "gefx.plugins"
FUNCTION = "function"  # primitives and views share their names

_plugins: dict[tuple[str, str], Plugin] = {}
_loading: list[str] = []  # the pack whose module is being imported
_loaded: set[str] = set()  # CORE, and each entry point that has been tried
_broken: dict[str, str] = {}
_lock = threading.RLock()


def _key(kind: str, name: str) -> tuple[str, str]:
    return FUNCTION if kind in ("primitive", "view") else kind, name


def _load_built_ins() -> None:
    with _lock:
        if CORE not in _loaded:
            _loaded.add(CORE)
            try:
                for module in pkgutil.iter_modules(importlib.import_module("gefx.plugins").__path__):
                    importlib.import_module(f"gefx.plugins.{module.name}")
            except BaseException:  # after Ctrl-C in a notebook, the next call must carry on
                _loaded.remove(CORE)
                raise


@cache
def _entry_points(search_path: tuple[str, ...]) -> list[Any]:
    """Reading every package's metadata is slow, so it is done once for each import path."""
    from importlib.metadata import entry_points

    return sorted(entry_points(group=ENTRY_POINTS), key=lambda point: (point.name, point.value))


def _load_installed() -> None:
    _load_built_ins()
    with _lock:
        _entry_points.cache_clear()  # a notebook may have installed something since
        for point in _entry_points(tuple(sys.path)):
            if (tried := f"{point.name} = {point.value}") not in _loaded:
                _load_entry_point(point)
                _loaded.add(tried)


def _load_entry_point(point: Any) -> None:
    before = dict(_plugins)
    _loading.append(point.name)
    try:
        point.load()
    except (Exception, SystemExit) as error:
        _broken[point.name] = f"{type(error).__name__}: {error}"
        for key in _plugins.keys() - before.keys():
            if _plugins[key].pack == point.name:
                del _plugins[key]
    finally:
        _loading.pop()


def _pack_of(plugin: Plugin) -> str | None:
    """An installed package's plugins are in its pack however they are imported, as by a worker process."""
    module = sys.modules.get(plugin.module)
    if plugin.built_in:  # a built-in module is a pack if it says so
        return getattr(module, "PACK", CORE)
    if getattr(module, "__spec__", None) is None:  # a script, a notebook or a --plugin file
        return _loading[-1] if _loading else None
    points, package = _entry_points(tuple(sys.path)), plugin.module.partition(".")[0]
    packs = [point.name for point in points if f"{plugin.module}.".startswith(f"{point.module}.")]
    packs += _loading[-1:] + [point.name for point in points if point.module.partition(".")[0] == package]
    return packs[0] if packs else None


def _origin(plugin: Plugin) -> str:
    return f"{plugin.module}.{getattr(plugin.definition, '__qualname__', plugin.name)}"


def register(plugin: Plugin) -> None:
    """Add a plugin. The same definition run again replaces itself; another of the same name is an error."""
    with _lock:
        if not plugin.built_in:
            _load_built_ins()
        plugin.pack = _pack_of(plugin)
        other = _plugins.get(key := _key(plugin.kind, plugin.name))
        if other is not None and _origin(other) != _origin(plugin):
            owner = (
                "gefx" if other.pack == CORE else f'the pack "{other.pack}"' if other.pack else _origin(other)
            )
            raise PluginError(
                f'There is already a {other.kind} named "{plugin.name}", from {owner}. '
                f'Rename this one, or register it with @gefx.{plugin.kind}(name="...").'
            )
        _plugins[key] = plugin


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
        f' The installed plugin "{pack}" failed to load: {why.rstrip(".")}.' for pack, why in _broken.items()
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
    members = [plugin for plugin in _plugins.values() if plugin.built_in and plugin.pack == name]
    if not members:
        members = [plugin for plugin in everything() if plugin.pack == name]
        if name in _broken:
            raise PluginError(f'The installed plugin "{name}" failed to load: {_broken[name]}')
    if not members:
        known = sorted({plugin.pack for plugin in _plugins.values() if plugin.pack} - {CORE})
        raise PluginError(f'No pack "{name}".{suggest(name, known)} There are: {", ".join(known)}.')
    return sorted(members, key=lambda plugin: plugin.name)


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
