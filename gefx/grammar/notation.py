"""Reading lark's notation. lark's own loader would merge repeated alternatives and lose their weight."""

import re
from functools import cache, lru_cache
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput

from gefx.errors import GrammarError
from gefx.grammar.rules import HOLE, Alternative, Multiplier, Place, Symbol

MAX_CHARACTERS = 200_000
MAX_NESTING = 30
MAX_REPEATS = 16
_OPEN_REPEATS = 3  # how far * and + go; each further repeat is half as likely

_NOTATION = r"""
start: _NL? (_statement _NL)*
_statement: rule | extend | override | imports | declare | ignore
rule: NAME [PRIORITY] ":" choices
extend: "%extend" NAME [PRIORITY] ":" choices
override: "%override" NAME [PRIORITY] ":" choices
imports: "%import" PATH ("(" NAME ("," NAME)* ")")?
declare: "%declare" NAME+
ignore: "%ignore" choices
choices: sequence (_BAR sequence)*
sequence: _item* ("->" ALIAS)?
_item: _atom | repeat
repeat: _atom (OPERATOR | "~" COUNT (".." COUNT)?)
_atom: NAME | STRING | REGEXP | "(" choices ")" | optional
optional: "[" choices "]"
NAME: /!?\??[A-Za-z_][A-Za-z0-9_]*/
ALIAS: /[a-z_][a-z0-9_]*/
PATH: /\.?[A-Za-z_][A-Za-z0-9_.]*/
PRIORITY: /\.-?[0-9]+/
COUNT: /[0-9]{1,6}/
OPERATOR.2: /[+*?]/
STRING: /"[^"\n]*"/
REGEXP: /\/(?!\/)(\\.|[^\/\\\n])+\/[a-z]*/
_BAR.2: /\s*\|/
_NL: /\n\s*/
%ignore /[^\S\n]+/
"""
_COMMENT = re.compile(r'("[^"\n]*")|(//|#)[^\n]*')


@cache
def _parser() -> Lark:
    return Lark(_NOTATION, parser="lalr", propagate_positions=True)


@lru_cache(maxsize=32)
def _parsed(text: str) -> Tree[Token]:
    """Every fit loads its grammar, and on small data parsing it again would show."""
    return _parser().parse(text)


class Source:
    """The text of one grammar file."""

    def __init__(self, name: str, text: str, multiplier: Multiplier) -> None:
        if len(text) > MAX_CHARACTERS:
            raise GrammarError(f"{name}: a grammar may have {MAX_CHARACTERS:,} characters.")
        self.name, self._concatenate = name, multiplier.concatenate
        self.lines = text.split("\n")

    def place(self, where: Any) -> Place:
        """The place of a token, or of anything else with a line and a column."""
        line = min(max(where.line, 1), len(self.lines))
        return Place(self.name, line, max(where.column, 1), self.lines[line - 1])

    def statements(self) -> list[Any]:
        """A lark tree for each rule or directive."""
        text = _COMMENT.sub(lambda found: found[1] or "", "\n".join(self.lines))
        try:
            return _parsed(text + "\n").children
        except UnexpectedInput as error:
            found = str(getattr(error, "token", None) or getattr(error, "char", "")).strip()
            cause = f"did not expect {found[:30]}" if found else "the line ends too soon"
            raise self.place(error).error(f"syntax error: {cause}.") from None

    def alternatives(self, choices: Tree[Token], outer: Place, depth: int = 0) -> list[Alternative]:
        """The alternatives of a rule or a group, each as a plain row of symbols."""
        if depth > MAX_NESTING:
            raise outer.error(f"brackets may be nested {MAX_NESTING} deep.")
        found: list[Alternative] = []
        sequence: Any
        for sequence in choices.children:
            place = outer if sequence.meta.empty else self.place(sequence.meta)
            items, weight = list(sequence.children), 1
            if items and getattr(items[-1], "type", "") == "ALIAS":
                if depth:
                    raise self.place(items[-1]).error("lark allows no weight in brackets. Repeat the choice.")
                weight = self._weight(items.pop())
            if weight:
                found += self._concatenate([self._item(item, place, depth) for item in items], weight, place)
        if not found:
            raise outer.error("every alternative here has weight 0.")
        return found

    def _weight(self, alias: Token) -> int:
        if not re.fullmatch(r"w[0-9]{1,9}", alias):
            raise self.place(alias).error('an alias gives a weight, and is written like "-> w3".')
        return int(alias[1:])

    def _item(self, item: Any, place: Place, depth: int) -> list[Alternative]:
        if isinstance(item, Token):
            if item.type == "STRING" and HOLE in item:
                raise self.place(item).error(f'a name in a grammar cannot contain "{HOLE}".')
            text = item[1:-1] if item.type == "STRING" else str(item)
            return [Alternative((Symbol(text, item.type == "STRING", self.place(item)),), 1, place)]
        if item.data == "choices":
            return self.alternatives(item, place, depth + 1)
        inner, *counts = item.children
        once = self._item(inner, place, depth)
        if not counts or counts[0] == "?":
            odds = {1: 1.0, 0: 1.0}
        elif counts[0] in "*+":
            odds = {count: 0.5**count for count in range(counts[0] == "+", _OPEN_REPEATS + 1)}
        elif int(counts[0]) <= int(counts[-1]) <= MAX_REPEATS:
            odds = dict.fromkeys(range(int(counts[0]), int(counts[-1]) + 1), 1.0)
        else:
            raise place.error(f"a repeat runs from a smaller count to a larger, at most {MAX_REPEATS}.")
        return [
            way for count, weight in odds.items() for way in self._concatenate([once] * count, weight, place)
        ]
