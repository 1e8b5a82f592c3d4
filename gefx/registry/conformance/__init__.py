"""Checks that a plugin keeps its contract: behind `gefx plugins check`, and for its author's own tests."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gefx.errors import PluginError, suggest
from gefx.registry.catalogue import broken_packages, everything, pack
from gefx.registry.conformance.functions import FunctionProbes
from gefx.registry.conformance.learners import ClassifierProbes, FitnessProbes
from gefx.registry.contracts import Plugin
from gefx.registry.user_files import load_file

__all__ = ["Report", "assert_conforms", "check", "plugins_of"]

_PROBES: dict[str, Any] = {
    "primitive": FunctionProbes,
    "view": FunctionProbes,
    "fitness": FitnessProbes,
    "classifier": ClassifierProbes,
}


@dataclass(frozen=True)
class Report:
    """`failures` says what is wrong, by probe. `speed` is in words, and is empty if nothing could be run."""

    plugin: Plugin
    passed: list[str]
    failures: dict[str, str]
    speed: str


def plugins_of(target: Any) -> list[Plugin]:
    """The plugins of a .py file or a pack; or one plugin, by its name or its definition."""
    if isinstance(target, Plugin):
        return [target]
    if isinstance(target, Path) or (isinstance(target, str) and target.endswith(".py")):
        return load_file(target)
    known = everything()
    packs = {plugin.pack for plugin in known if plugin.pack} | broken_packages().keys()
    if isinstance(target, str) and target in packs:
        return pack(target)
    if found := [plugin for plugin in known if plugin.definition is target or plugin.name == target]:
        return found
    hint = suggest(str(target), [*packs, *(plugin.name for plugin in known)])
    raise PluginError(f'No .py file, pack or plugin "{target}".{hint} See: gefx plugins list')


def _report(plugin: Plugin) -> Report:
    probes = _PROBES[plugin.kind](plugin)
    passed: list[str] = []
    failures: dict[str, str] = {}
    for name, probe in probes.by_name().items():
        try:
            with plugin.blamed():
                problem = probe()
        except PluginError as error:
            problem = str(error)
        if problem and not passed:  # the first probe runs it on ordinary input, which the others rely on
            return Report(plugin, [], {name: problem}, "")
        if problem:
            failures[name] = problem
        else:
            passed.append(name)
    return Report(plugin, passed, failures, "" if failures else probes.speed())


def check(target: Any) -> list[Report]:
    """Probe each plugin of `target`, which is anything that `plugins_of` takes."""
    plugins = plugins_of(target)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # a division by zero shows in the results
        return [_report(plugin) for plugin in plugins]


def assert_conforms(target: Any) -> None:
    """For a test: raise an AssertionError that lists every failure of `check`."""
    reports = check(target)
    failures = [
        f"{report.plugin.name}, {probe}: {problem}"
        for report in reports
        for probe, problem in report.failures.items()
    ]
    if failures or not reports:
        raise AssertionError("\n".join(failures) or f"{target} holds no plugin.")
