import math
import random

import numpy as np
import pytest

import gefx
from gefx.errors import GrammarError
from gefx.grammar import Vocabulary, bind, load_grammar
from gefx.grammar.analysis import expected_size
from gefx.registry import lookup
from gefx.search import Settings
from gefx.search.grammar_check import check_grammar
from gefx.syntax import Name, Slice, walk

DATA = gefx.Dataset(np.random.default_rng(0).normal(size=(6, 3, 60)), channels=("p", "q", "r"))


def bound(text, ragged=False):
    functions = tuple(lookup("primitive", name) for name in ("mean", "std", "diff"))
    return bind(load_grammar(text + "\n"), Vocabulary(("p", "q"), functions, None, ragged))


def drawn(text, count=300):
    return check_grammar(Settings(grammar=text + "\n", seed=0), DATA, count).samples


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ('start: name "(p)"\nname: low | "max"\nlow: "min"', {"min(p)", "max(p)"}),
        ('start: "max(p)" op "min(q)"\nop: "+" | "-"', {"max(p) + min(q)", "max(p) - min(q)"}),
        ('start: "max(p" window ")"\nwindow: "[2:9]" |', {"max(p[2:9])", "max(p)"}),
        ('start: "max(p[" ends "])"\nends: "2" ":" ("5" | "7")', {"max(p[2:5])", "max(p[2:7])"}),
        ('start: "max(smooth(p," w "))"\nw: "2" | "5"', {"max(smooth(p, 2))", "max(smooth(p, 5))"}),
        ('start: "max(part(q, 0.1, 0.5))"', {"max(q[6:30])"}),
        ('start: sum "*" "max(r)"\nsum: "max(p) + max(q)"', {"(max(p) + max(q)) * max(r)"}),
        (
            'start: "max(" shared_c ") * min(" shared_c ")"\nshared_c: "p" | "q"',
            {"max(p) * min(p)", "max(q) * min(q)"},
        ),
        ('start: "ends(p," shape ")"\nshape: "[1, 2]" | "[3, -4]"', {"ends(p, [1, 2])", "ends(p, [3, -4])"}),
    ],
)
def test_a_grammar_gives_exactly_its_language(text, formulas):
    gefx.primitive(lambda x, shape: x[[0, -1]] @ shape, name="ends", parameters={"shape": gefx.Pattern(2)})
    assert set(map(str, drawn(text, 20))) == formulas


def test_overrides_narrow_an_imported_grammar():
    formulas = drawn(
        """%import paper (start)
        %override PRIMITIVE: "max" | "min"
        %override CHANNEL: "p" | "r"
        %override INDEX: "10" | "30"
        """
    )
    nodes = [node for formula in formulas for node in walk(formula.tree)]
    assert {name for formula in formulas for name in formula.primitives} == {"max", "min"}
    assert {node.name for node in nodes if isinstance(node, Name)} == {"p", "r"}
    assert {end for node in nodes if isinstance(node, Slice) for end in (node.start, node.stop)} == {
        0,
        10,
        30,
        60,
    }


def test_windows_can_be_fixed_and_primitives_added():
    formulas = drawn('%import default (start)\n%override WINDOW: "[5:25]"\n%extend PRIMITIVE: "rms"')
    windows = {
        (node.start, node.stop) for one in formulas for node in walk(one.tree) if isinstance(node, Slice)
    }
    assert windows == {(5, 25)}
    assert {"rms", "mean"} < {name for formula in formulas for name in formula.primitives}


def test_samples_follow_the_weights():
    formulas = drawn(
        'start: name "(" CHANNEL "[" INDEX ":" INDEX "])"\nname: "max" -> w2 | "max" | "min"', 2000
    )
    assert np.mean([formula.primitives == ["max"] for formula in formulas]) == pytest.approx(0.75, abs=0.03)


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ('start: "mean(p)" -> w2 | start "+" start', 2),  # s = 2/3 + 2 s / 3
        ('start: "mean(p)" ("+" "std(p)")~0..2', 2),
        ('start: "mean(p)" | start "+" start', math.inf),
        ('start: "mean(" s ")"\ns: "p" | "magnitude(" s "," s "," s ")"', 1),
    ],
)
def test_expected_size(text, size):
    assert expected_size(bound(text)) == pytest.approx(size)


@pytest.mark.parametrize(
    ("text", "message", "under_caret"),
    [
        (
            'start: name "(p)"\nname: "mean" | "kurtossis"',
            'line 2: No primitive.*mean "kurtosis"',
            '"kurtossis"',
        ),
        ('start: "mean(" "pp" ")"', 'No channel "pp"', '"pp"'),
        ('start: "mean(p)" | a\na: a "+" a', 'line 2.*"a" never ends', 'a "+"'),
        ('start: "mean(p)" "/" "2"', "no formula.*aq", '"/"'),
        ('start: "mean(" CHANNEL CHANNEL ")"', "did not expect CHANNEL", 'CHANNEL ")"'),
        ('start: "mean(" CHANNEL', "ends too soon", "CHANNEL"),
        ("start: CHANNEL WINDOW", "this is a series", "CHANNEL"),
        ('start: "mean(" a ")"\na: "p" | "std(p)"', 'line 2.*other choices of "a"', '"std'),
        ('start: CHANNEL "(p)"', "CHANNEL is no function", "CHANNEL"),
        ('start: WEIGHT "*" "mean(p)"', "between two terms", "WEIGHT"),
        ('start: "mean(smooth(p," w "))"\nw: "2" | "999"', "not 999", '"mean'),
        ('start: "mean(p[0.5:])"', "whole numbers", '"mean'),
        ('start: "tone(p)"', "sampling rate", '"tone'),
        ('start: "mean(p)" more\nmore: | "+" "std(p)" more', "cannot contain itself", ""),
        ('start: "mean(p" shared_w ")"\nshared_w: WINDOW', "whole series", "shared_w"),
        ('start: "mean(" shared_s ")"\nshared_s: "p" | "diff(" shared_s ")"', "uses itself", ""),
    ],
)
def test_a_mistake_gets_its_line_and_a_caret(text, message, under_caret):
    with pytest.raises(GrammarError, match=message) as caught:
        bound(text)
    *_, shown, caret = str(caught.value).split("\n")
    assert shown[caret.index("^") :].startswith(under_caret)


def test_what_the_data_cannot_fill():
    with pytest.raises(GrammarError, match="write a fixed window as part"):
        bound('start: "mean(p[2:9])"', ragged=True)
    with pytest.raises(GrammarError, match="gives no formula for this data"):
        bound('start: PRIMITIVE2 "(p, q)"')
    with pytest.raises(GrammarError, match="past the end"):
        drawn('start: "mean(p[100:200])"')


def chain(length, last, link="r{0}"):
    rules = "".join(f"r{n}: {link.format(n + 1)}\n" for n in range(length))
    return f'start: r0 "(p)" | "mean(p)"\n{rules}r{length}: {last}'


def test_long_chains_of_rules_are_bound_or_refused():
    assert expected_size(bound(chain(195, '"std"'))) == pytest.approx(1)
    assert expected_size(bound(chain(195, "PRIMITIVE2", "r{0} | r{0}"))) == pytest.approx(1)
    for text in (
        chain(5000, '"std"'),
        chain(195, '"std"', "r{0} | r{0}"),
        f'start: "{"diff(" * 500}p{")" * 500}"',
    ):
        with pytest.raises(GrammarError):
            bound(text)


GOOD = """start : a | a "+" WEIGHT "*" a | "aq(" a "," c ")" -> w2
a : n "(" s w ")" | PRIMITIVE "(" shared_s ")"
n : "mean" | "std"
s : CHANNEL | VIEW "(" s ")" | "smooth(" s "," c ")"
w : WINDOW | "[" INDEX ":" c "]" |
c : "2" | "4"
shared_s : "p" WINDOW ?"""
TOKENS = [
    *GOOD.split(), *"()[]*+~\n\\\0", "SAME_WINDOW", "PRIMITIVE2", '"-"', '"part("', '"[1, 2]"', '""',
    '"_hole_a"', "~ 0", "\n%extend", "\n%override", "\n%import", "default", ".2", "/a/", "!a",
]  # fmt: skip


def test_a_mutated_grammar_is_refused_clearly_or_gives_true_formulas():
    rng, accepted = random.Random(0), 0
    for _ in range(1500):
        words = GOOD.replace("\n", " \n ").split(" ")
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(words))
            words[at : at + rng.randint(0, 2)] = rng.choices(TOKENS, k=rng.randint(0, 2))
        try:
            expected_size(bound(text := " ".join(words)))
            formulas = drawn(text, 5)
        except GrammarError as error:
            assert "_hole_" not in str(error) or "_hole_" in text
            continue
        accepted += 1
        for formula in formulas:
            assert np.isfinite(gefx.Formula(str(formula))(DATA)).all()
    assert accepted > 50
