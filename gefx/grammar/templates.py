"""An alternative as a piece of formula with holes, and which rules can ever be completed."""

from dataclasses import dataclass
from functools import cached_property

from gefx.errors import GrammarError
from gefx.grammar.rules import HOLE, RUN_TIME, START, Alternative, Grammar, written_name
from gefx.syntax import Name, Node, walk


def hole(name: str) -> str:
    """The name under which a rule or terminal stands in the text of a template."""
    return HOLE + name


def hole_in(node: Node) -> str | None:
    """The rule or terminal that this node stands for, if any."""
    return node.name.removeprefix(HOLE) if isinstance(node, Name) and node.name.startswith(HOLE) else None


@dataclass(frozen=True)
class Template:
    outline: Node
    source: Alternative

    @cached_property
    def rules(self) -> set[str]:
        """The rules that it uses."""
        return {name for node in walk(self.outline) if (name := hole_in(node)) and name not in RUN_TIME}


def completable(uses: dict[str, list[set[str]]]) -> list[str]:
    """The rules with a derivation that ends, each after the rules that such a derivation needs."""
    done: dict[str, None] = {}
    while ready := [
        name for name, ways in uses.items() if name not in done and any(way <= done.keys() for way in ways)
    ]:
        done |= dict.fromkeys(ready)
    return list(done)


def refuse_endless_rules(grammar: Grammar) -> None:
    rules = grammar.reachable()
    written = {
        name: [{s.text for s in way.symbols if not s.literal} - set(RUN_TIME) for way in grammar.rules[name]]
        for name in rules
    }
    ending = completable(written)
    if endless := [name for name in rules if name not in ending]:
        name = next((name for name in endless if all(name in way for way in written[name])), endless[-1])
        raise grammar.rules[name][0].place.error(
            f'the rule "{written_name(name)}" never ends: each of its alternatives leads back into a loop. '
            "Add one that does not."
        )


def usable_templates(grammar: Grammar, templates: dict[str, list[Template]]) -> dict[str, list[Template]]:
    """Drop what this data cannot fill, such as a pair of channels."""
    order = completable({name: [template.rules for template in ways] for name, ways in templates.items()})
    if START not in order:
        raise GrammarError(
            f"{grammar.rules[START][0].place}: this grammar gives no formula for this data. "
            "PRIMITIVE2 needs two channels, and PRIMITIVE and VIEW need plugins in the search's set."
        )
    usable = set(order)
    return {name: [template for template in templates[name] if template.rules <= usable] for name in order}
