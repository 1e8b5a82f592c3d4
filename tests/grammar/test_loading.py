import pytest
from lark import Lark

from gefx.errors import GrammarError
from gefx.grammar import Vocabulary, built_in_grammars, load_grammar
from gefx.grammar.analysis import odds, unused_rules


def start_odds(text):
    return odds(load_grammar(text), Vocabulary(("x",), ()))["start"]


@pytest.mark.parametrize("name", built_in_grammars())
def test_a_shipped_grammar_is_real_lark(name):
    path = built_in_grammars()[name]
    lark = Lark(path.read_text(), import_paths=[str(path.parent)])
    theirs = {rule.origin.name for rule in lark.rules if not rule.origin.name.startswith("__")}
    assert theirs == set(load_grammar(name).reachable())


@pytest.mark.parametrize(
    ("rule", "chances"),
    [
        ('"a" | "a" | "b"', {'"a"': 2 / 3, '"b"': 1 / 3}),
        ('"a" -> w3 // a remark\n  # another\n\n  | "b" | "c" -> w0', {'"a"': 0.75, '"b"': 0.25}),
        ('("a" | "b" | "b" | "b") | "c"', {'"a"': 1 / 8, '"b"': 3 / 8, '"c"': 0.5}),
        ('"a" ["//"] | "c"', {'"a" "//"': 0.25, '"a"': 0.25, '"c"': 0.5}),
        ('"a"+', {'"a"': 4 / 7, '"a" "a"': 2 / 7, '"a" "a" "a"': 1 / 7}),
        ('"a"~1..2', {'"a"': 0.5, '"a" "a"': 0.5}),
        ('"a" | pair\npair: PRIMITIVE2', {'"a"': 1, "pair": 0}),
    ],
)
def test_odds(rule, chances):
    assert start_odds(f"start: {rule}") == pytest.approx(chances)


def test_import_extend_and_override(tmp_path):
    (tmp_path / "base.lark").write_text('start: a | b\na: "1"\nb: "2" c\nc: "3"\nspare: "4"\n')
    mine = tmp_path / "mine.lark"
    mine.write_bytes(
        b'\xef\xbb\xbf%import .base (start, a, b)\r\n%extend a: "5" -> w3\r\n%override b: c\r\nc: "6"\r\nd: c'
    )
    grammar = load_grammar(mine)
    found = odds(grammar, Vocabulary(("x",), ()))
    assert (found["a"], found["b"], found["c"]) == ({'"1"': 0.25, '"5"': 0.75}, {"c": 1}, {'"6"': 1})
    assert unused_rules(grammar) == ["d"]


@pytest.mark.parametrize(
    ("text", "message", "under_caret"),
    [
        ('start: "a"\nb "c"', "line 2: syntax error", '"c"'),
        ('start: "a" | ("b"', "ends too soon", ""),
        ("start: trem\nterm: x", 'mean "term"', "trem"),
        ("start: mean", "double quotes", "mean"),
        ("start: /a+/", "regular expression", "/a+/"),
        ('start: "a" -> heavy', "-> w3", "heavy"),
        ('start: ("a" -> w2 | "b")', "no weight in brackets", "w2"),
        ('start: "a" -> w0', "weight 0", "start"),
        ('start.2: "a"', "priority", "start"),
        ('start: "a"\nstart: "b"', "line 2.*twice", "start"),
        ('start: "a"~99', "at most 16", '"a"'),
        ('start: CHANNEL\nCHANNEL: "x"', "%override CHANNEL", "CHANNEL"),
        ('%import default (start)\n%extend term: "a"', "List it in the %import", "term"),
        ("%import default (term)\nstart: series", "List it in the %import", "series"),
        ("%import defualt (start)", 'mean "default"', "start"),
        ("%import default (strat)", 'mean "start"', "strat"),
    ],
)
def test_a_mistake_gets_its_line_and_a_caret(text, message, under_caret):
    with pytest.raises(GrammarError, match=message) as caught:
        load_grammar(text + "\n")
    *_, shown, caret = str(caught.value).split("\n")
    assert shown[caret.index("^") :].startswith(under_caret)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", 'no rule "start"'),
        (bytes(range(256)), "UTF-8"),
        ('start: "a"'.encode("utf-16"), "UTF-8"),
        (b"%import .mine (start)", "loop"),
        (b"start: " + b"(" * 5000 + b'"a"' + b")" * 5000, "nested"),
        (b"start: " + b'("a" | "b") ' * 60, "multiplies out"),
        (b"start: " + b"(" * 9 + b'"a"' + b")~16" * 9, "too long"),
        (b"start: " + b'("a" | "b")~14 | ' * 5000, "too long"),
        (b"//" * 10**6, "characters"),
    ],
    ids=range(9),
)
def test_a_damaged_or_huge_file_is_refused(tmp_path, content, message):
    (tmp_path / "mine.lark").write_bytes(content)
    with pytest.raises(GrammarError, match=message):
        load_grammar(tmp_path / "mine.lark")


@pytest.mark.parametrize("source", ["vibraton", "a" * 5000, "a\0", ".", 7, ["default"]], ids=range(6))
def test_what_names_no_grammar(source):
    with pytest.raises(GrammarError):
        load_grammar(source)
