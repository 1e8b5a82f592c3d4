"""gefx plugins list, new and check"""

from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

import typer

from gefx.cli.shared.options import JsonOption, PluginOption, load_plugins
from gefx.cli.shared.output import show, show_json, show_table, tell
from gefx.errors import PluginError
from gefx.registry import Function, Plugin, broken_packages, conformance, everything
from gefx.registry.contracts import CORE
from gefx.registry.scaffold import new_package

app = typer.Typer(help="List, create and check plugins.")

_KINDS = ("primitive", "view", "fitness", "classifier")
Targets = Annotated[
    list[str] | None, typer.Argument(metavar="[WHAT]...", help="A .py file, a pack or a plugin's name.")
]


def _facts(plugin: Plugin) -> dict[str, Any]:
    facts = {"name": plugin.name, "kind": plugin.kind, "pack": plugin.pack, "description": plugin.description}
    if not isinstance(plugin, Function):
        return facts | {"tasks": getattr(plugin, "tasks", ())}
    series = ["x"] if plugin.channels == 1 else list("abc"[: plugin.channels])
    return facts | {
        "call": f"{plugin.name}({', '.join([*series, *plugin.parameters])})",
        "form": plugin.form,
        "min_length": plugin.min_length,
        "needs_rate": plugin.needs_rate,
    }


def _row(facts: dict[str, Any]) -> tuple[str, str, str]:
    remark = "needs the rate" if facts.get("needs_rate") else ", ".join(facts.get("tasks", ()))
    description = f"{facts['description']} [{remark}]" if remark else facts["description"]
    return f"  {facts['kind']}", facts.get("call", facts["name"]), description


def _named(targets: list[str]) -> list[Plugin]:
    return list(dict.fromkeys(plugin for target in targets for plugin in conformance.plugins_of(target)))


@app.command("list")
def list_plugins(targets: Targets = None, plugin: PluginOption = None, as_json: JsonOption = False) -> None:
    """Show every primitive, view, fitness and classifier, by pack; or only those of WHAT."""
    load_plugins(plugin)
    plugins = _named(targets) if targets else everything()
    plugins.sort(
        key=lambda one: (
            one.pack != CORE,
            not one.built_in,
            one.pack or "~",
            _KINDS.index(one.kind),
            one.name,
        )
    )
    if as_json:
        show_json({"plugins": list(map(_facts, plugins)), "broken": broken_packages()})
        return
    for pack, members in groupby(plugins, key=lambda one: one.pack):
        show({CORE: "core", None: "your own"}.get(pack, f"{pack} (--pack {pack})"))
        show_table(_row(_facts(one)) for one in members)
    for pack, why in broken_packages().items():
        tell(f'Warning: the installed plugin "{pack}" failed to load: {why}')


@app.command()
def new(
    name: Annotated[Path, typer.Argument(metavar="NAME", help="The folder, which names the pack.")],
) -> None:
    """Write an installable package with one primitive and its tests."""
    pack, files = new_package(name)
    for file in files:
        show(f"wrote {file}")
    folder = name if name.is_absolute() else f"./{name}"
    show(
        f"\nNext:\n  pip install -e {folder}\n  gefx plugins check {pack}\n  gefx extract DATA --pack {pack}"
    )


@app.command()
def check(targets: Targets = None, plugin: PluginOption = None, as_json: JsonOption = False) -> None:
    """Probe the plugins of WHAT, or else all that are not built in. Exits with 1 if one fails.

    The probes: shape, finiteness, determinism, mixing of cases, short and constant windows, writing into
    the input, and speed.
    """
    load_plugins(plugin)
    plugins = _named(targets) if targets else [one for one in everything() if not one.built_in]
    broken = {} if targets else broken_packages()
    if not plugins and not broken:
        raise PluginError("There is no plugin to check. Name a .py file, a pack or a plugin.")
    results, width = [], max((len(one.name) for one in plugins), default=0)
    for report in (report for one in plugins for report in conformance.check(one)):
        outcome = {"passed": report.passed, "failures": report.failures, "speed": report.speed}
        results.append(_facts(report.plugin) | outcome)
        if not as_json:
            status = "FAIL" if report.failures else "ok  "
            show(f"{status}  {report.plugin.kind:10}  {report.plugin.name:{width}}  {report.speed}".rstrip())
            for probe, problem in report.failures.items():
                show(f"        {probe}: {problem}")
    if as_json:
        show_json({"plugins": results, "broken": broken})
    for pack, why in () if as_json else broken.items():
        show(f"FAIL  pack        {pack}\n        import: {why}")
    if broken or any(result["failures"] for result in results):
        raise typer.Exit(1)
