"""gefx grammar list, show and check"""

import math
from dataclasses import asdict
from typing import Annotated

import typer

from gefx.cli.shared.options import JsonOption, PluginOption, load_plugins
from gefx.cli.shared.output import show, show_json, show_table, tell
from gefx.cli.shared.reading import Reading
from gefx.errors import GrammarError, suggest
from gefx.grammar import built_in_grammars, load_grammar

app = typer.Typer(help="List, show and check grammars.")


@app.command("list")
def list_grammars(as_json: JsonOption = False) -> None:
    """Show the built-in grammars."""
    summaries = {
        name: path.read_text(encoding="utf-8").partition("\n")[0].removeprefix("//").strip()
        for name, path in built_in_grammars().items()
    }
    if as_json:
        show_json({"grammars": summaries})
    else:
        show_table(summaries.items())


@app.command("show")
def show_grammar(name: Annotated[str, typer.Argument(metavar="NAME", help="A built-in grammar.")]) -> None:
    """Print a built-in grammar, to copy and edit: gefx grammar show default > mine.lark"""
    if name not in (known := built_in_grammars()):
        raise GrammarError(f'No built-in grammar "{name}".{suggest(name, known)} See: gefx grammar list')
    show(known[name].read_text(encoding="utf-8").rstrip())


@app.command()
def check(
    grammar: Annotated[str, typer.Argument(metavar="GRAMMAR", help="A built-in name, or a .lark file.")],
    reading: Reading,
    data: Annotated[
        str | None, typer.Argument(metavar="[DATA]", help="Check against this data's channels and length.")
    ] = None,
    preset: Annotated[
        str, typer.Option(metavar="NAME", help="Whose primitives PRIMITIVE means.")
    ] = "default",
    pack: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Add a pack; repeatable.")] = None,
    samples: Annotated[int, typer.Option(metavar="N", min=0, max=10_000, help="Formulas to draw.")] = 8,
    seed: Annotated[int, typer.Option(metavar="N", help="For the samples.")] = 0,
    plugin: PluginOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find a grammar's errors, and show each choice's odds, the expected size and sample formulas."""
    from gefx.search import Settings
    from gefx.search.grammar_check import check_grammar, noise_for

    load_plugins(plugin)
    loaded = load_grammar(grammar)
    dataset = noise_for(loaded, reading.rate) if data is None else reading.read(data)
    result = check_grammar(
        Settings(grammar=loaded, preset=preset, packs=pack or (), seed=seed), dataset, samples
    )
    if data is None:
        channels = ", ".join(dataset.channels or ())
        tell(f"No DATA given: checked on noise with channels {channels}, at {dataset.rate:g} Hz.")
    if as_json:
        show_json(asdict(result) | {"samples": list(map(str, result.samples))})
        return
    show_table(
        [
            (rule * (not row), f"{chance:.1%}" if chance else "never", choice or "(nothing)")
            for rule, choices in result.odds.items()
            for row, (choice, chance) in enumerate(choices.items())
        ],
        right=[1],
    )
    if math.isfinite(result.expected_size):
        show(f"\nExpected size: {result.expected_size:.3g} primitive call(s) a formula.")
    else:
        show("\nExpected size: unbounded, but for the depth limit. Give the choices that end more weight.")
    if result.unused:
        show(f"Unused rules: {', '.join(result.unused)}")
    if result.samples:
        show("\nSamples:\n" + "\n".join(f"  {formula}" for formula in result.samples))
