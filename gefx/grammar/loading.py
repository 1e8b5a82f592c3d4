"""Finding a grammar's file, and following its %import, %extend and %override."""

import os
import re
from importlib import resources
from pathlib import Path
from typing import Any

from gefx.errors import GrammarError, suggest
from gefx.files import PathLike
from gefx.grammar.notation import MAX_CHARACTERS, Source
from gefx.grammar.rules import (
    RUN_TIME,
    START,
    Alternative,
    Grammar,
    Multiplier,
    Symbol,
    renamed,
    written_name,
)

Rules = dict[str, list[Alternative]]
MAX_IMPORT_DEPTH = 8
MAX_FILES = 32


def built_in_grammars() -> dict[str, Path]:
    """The file of each built-in grammar, by name."""
    return {path.stem: path for path in sorted(Path(str(resources.files("gefx.grammars"))).glob("*.lark"))}


def load_grammar(grammar: "PathLike | Grammar") -> Grammar:
    """A built-in grammar by its name, a .lark file by its path, or the text of a grammar."""
    if isinstance(grammar, Grammar):
        return grammar
    if not isinstance(grammar, str | os.PathLike):
        raise GrammarError(f"A grammar is a name, a path or text; got {type(grammar).__name__}.")
    if isinstance(grammar, str) and re.search(r"\n|^\s*start\s*:", grammar):
        return _checked("grammar text", _Loader().text("grammar text", grammar, Path(), 0))
    known = built_in_grammars()
    if isinstance(grammar, str) and grammar in known:
        return _checked(grammar, _Loader().file(known[grammar], 0))
    if not _is_file(Path(grammar)):
        raise GrammarError(
            f'No grammar or file "{grammar}".{suggest(Path(grammar).stem, known)} See: gefx grammar list'
        )
    return _checked(Path(grammar).name, _Loader().file(Path(grammar), 0))


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises for a name that is too long)


class _Loader:
    """Reads one grammar and all that it imports."""

    def __init__(self) -> None:
        self._multiplier, self._files = Multiplier(), 0

    def file(self, path: Path, depth: int) -> Rules:
        try:
            with path.open(encoding="utf-8-sig") as stream:
                text = stream.read(MAX_CHARACTERS + 1)
        except OSError as error:
            raise GrammarError(f"Cannot read {path}: {error.strerror}.") from error
        except UnicodeError:
            raise GrammarError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None
        return self.text(path.name, text, path.parent, depth)

    def text(self, name: str, text: str, folder: Path, depth: int) -> Rules:
        source = Source(name, text, self._multiplier)
        statements = source.statements()
        rules = self._imported(source, [item for item in statements if item.data == "imports"], folder, depth)
        definitions = [item for item in statements if item.data in ("rule", "extend", "override")]
        redefined: Rules = {}
        for statement in sorted(definitions, key=lambda item: item.data != "rule"):
            _define(source, statement, rules, redefined)
        # A redefined terminal becomes a rule, and the imported rules use it too.
        names = {name: f"own{depth}__{name}" for name in redefined}
        return renamed(rules, names) | {
            names[name]: renamed({name: ways}, {other: names[other] for other in names if other != name})[
                name
            ]
            for name, ways in redefined.items()
        }

    def _imported(self, source: Source, statements: list[Any], folder: Path, depth: int) -> Rules:
        wanted: dict[str, list[Any]] = {}
        for statement in statements:
            path, *names = statement.children
            module, _, last = (str(path), "", "") if names else path.rpartition(".")
            wanted.setdefault(module, []).extend(names or [path.update(value=last)])
        wanted.pop("common", None)  # lark's own terminals, for %ignore
        rules: Rules = {}
        for module, names in wanted.items():
            place, known = source.place(names[0]), built_in_grammars()
            file = folder / f"{module[1:]}.lark" if module.startswith(".") else known.get(module)
            if file is None or not _is_file(file):
                usage = ' Write "%import default (start)", or ".name" for a file beside this.'
                raise place.error(
                    f'no grammar "{module or names[0]}" to import.{suggest(module, known) or usage}'
                )
            self._files += 1
            if depth >= MAX_IMPORT_DEPTH or self._files > MAX_FILES:
                raise place.error(
                    f"imports go over {MAX_IMPORT_DEPTH} deep or {MAX_FILES} files. Do they form a loop?"
                )
            theirs = self.file(file, depth + 1)
            for name in (name for name in names if name not in RUN_TIME):
                if name in rules:
                    raise source.place(name).error(f'"{name}" is imported twice.')
                if name not in theirs:
                    raise source.place(name).error(
                        f'{file.name} has no rule "{name}".{suggest(name, theirs)}'
                    )
            # As in lark, the rules that were not asked for come along under other names.
            prefix, asked = module.replace(".", "_"), set(names)
            rules |= renamed(theirs, {name: f"{prefix}__{name}" for name in theirs if name not in asked})
        return rules


def _define(source: Source, statement: Any, rules: Rules, redefined: Rules) -> None:
    """Enter a rule, an %extend or an %override: in `redefined` if it is of a run-time terminal."""
    token, priority, choices = statement.children
    name, place = token.lstrip("!?"), source.place(token)
    if priority:
        raise place.error('a priority is no weight. Write "-> w2" after an alternative, or repeat it.')
    if name in RUN_TIME:
        if statement.data == "rule":
            raise place.error(f"{name} is filled in at run time. To narrow it, write %override {name}: ...")
        rules = redefined
        rules.setdefault(name, [Alternative((Symbol(name, False, place),), 1, place)])
    elif "__" in name:
        raise place.error("a double underscore is kept for imported rules.")
    elif statement.data == "rule" and name in rules:
        raise place.error(f'"{name}" is defined twice. Use %extend to add to it, or %override to replace it.')
    elif statement.data != "rule" and name not in rules:
        raise place.error(f'there is no rule "{name}" to {statement.data}. List it in the %import.')
    kept = rules[name] if statement.data == "extend" else []
    rules[name] = kept + source.alternatives(choices, place)


def _checked(name: str, rules: Rules) -> Grammar:
    if START not in rules:
        raise GrammarError(f'{name}, line 1: there is no rule "start", which says what a formula is.')
    grammar = Grammar(name, rules)
    for rule in grammar.reachable():
        for symbol in (symbol for choice in rules[rule] for symbol in choice.symbols if not symbol.literal):
            if symbol.text.startswith("/"):
                raise symbol.place.error("a search cannot draw from a regular expression. List the choices.")
            if symbol.text not in rules and symbol.text not in RUN_TIME:
                hint = (
                    suggest(symbol.text, [*rules, *RUN_TIME]) or " Text of a formula goes in double quotes."
                )
                if any(written_name(other) == symbol.text for other in rules):
                    hint = " List it in the %import."
                raise symbol.place.error(f'no rule "{symbol.text}".{hint}')
    return grammar
