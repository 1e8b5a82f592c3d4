"""Finding a grammar's file, and following its %import, %extend and %override."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from gefx import grammars
from gefx.errors import GrammarError, suggest
from gefx.files import PathLike
from gefx.grammar.notation import MAX_CHARACTERS, Source
from gefx.grammar.rules import RUN_TIME, START, Alternative, Grammar, Symbol

Rules = dict[str, list[Alternative]]
MAX_IMPORT_DEPTH = 8


def built_in_grammars() -> dict[str, Path]:
    """The file of each built-in grammar, by name."""
    return {path.stem: path for path in sorted(Path(grammars.__file__).parent.glob("*.lark"))}


def load_grammar(grammar: "PathLike | Grammar") -> Grammar:
    """A built-in grammar by name, or a .lark file by path. Text with a line break is the grammar itself."""
    if isinstance(grammar, Grammar):
        return grammar
    if isinstance(grammar, str) and "\n" in grammar:
        return _checked("grammar text", _rules(Source("grammar text", grammar), Path(), 0))
    known = built_in_grammars()
    if grammar in known:
        return _built_in(str(grammar))
    if not Path(grammar).is_file():
        raise GrammarError(
            f'No grammar or file "{grammar}".{suggest(str(grammar), known)} See: gefx grammar list'
        )
    return _checked(Path(grammar).name, _file_rules(Path(grammar), 0))


@lru_cache
def _built_in(name: str) -> Grammar:
    return _checked(name, _file_rules(built_in_grammars()[name], 0))


def _file_rules(path: Path, depth: int) -> Rules:
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as stream:
            text = stream.read(MAX_CHARACTERS + 1)
    except OSError as error:
        raise GrammarError(f"Cannot read {path}: {error.strerror}.") from error
    if "\0" in text:
        raise GrammarError(f"{path.name} is not UTF-8 text. Save it as UTF-8.")
    return _rules(Source(path.name, text), path.parent, depth)


def _rules(source: Source, folder: Path, depth: int) -> Rules:
    statements = source.statements()
    rules = _imported(source, [item for item in statements if item.data == "imports"], folder, depth)
    definitions = [item for item in statements if item.data in ("rule", "extend", "override")]
    for statement in sorted(definitions, key=lambda item: item.data != "rule"):
        token, priority, choices = statement.children
        name, place = token.lstrip("!?"), source.place(token)
        if priority:
            raise place.error('a priority is no weight. Write "-> w2" after an alternative, or repeat it.')
        if name in RUN_TIME:
            raise place.error(f"{name} is filled in at run time. Use %declare {name}, or another name.")
        if statement.data == "rule" and name in rules:
            raise place.error(
                f'"{name}" is defined twice. Use %extend to add to it, or %override to replace it.'
            )
        if statement.data != "rule" and name not in rules:
            raise place.error(f'there is no rule "{name}" to {statement.data}. List it in the %import.')
        kept = rules[name] if statement.data == "extend" else []
        rules[name] = kept + source.alternatives(choices, place)
    return rules


def _imported(source: Source, statements: list[Any], folder: Path, depth: int) -> Rules:
    wanted: dict[str, list[Any]] = {}
    for statement in statements:
        path, *names = statement.children
        module, _, last = (str(path), "", "") if names else path.rpartition(".")
        wanted.setdefault(module, []).extend(names or [path.update(value=last)])
    rules: Rules = {}
    for module, names in wanted.items():
        place, known = source.place(names[0]), built_in_grammars()
        if module == "common":  # lark's own terminals, for %ignore
            continue
        file = folder / f"{module[1:]}.lark" if module.startswith(".") else known.get(module)
        if file is None or not file.is_file():
            hint = (
                suggest(module, known)
                or ' Write "%import default (start)", or ".name" for a file beside this.'
            )
            raise place.error(f'no grammar "{module}" to import.{hint}')
        if depth >= MAX_IMPORT_DEPTH:
            raise place.error(f"imports go over {MAX_IMPORT_DEPTH} deep. Does a file import itself?")
        theirs = _file_rules(file, depth + 1)
        for name in names:
            if name in rules:
                raise source.place(name).error(f'"{name}" is imported twice.')
            if name not in theirs and name not in RUN_TIME:
                raise source.place(name).error(f'{file.name} has no rule "{name}".{suggest(name, theirs)}')
        # As in lark, the rules that were not asked for come along under other names.
        rules |= _renamed(
            theirs, {name: name if name in names else f"{file.stem}__{name}" for name in theirs}
        )
    return rules


def _renamed(rules: Rules, names: dict[str, str]) -> Rules:
    def rename(symbol: Symbol) -> Symbol:
        return symbol if symbol.literal else replace(symbol, text=names.get(symbol.text, symbol.text))

    return {
        names[name]: [replace(choice, symbols=tuple(map(rename, choice.symbols))) for choice in choices]
        for name, choices in rules.items()
    }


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
                raise symbol.place.error(f'no rule "{symbol.text}".{hint}')
    return grammar
