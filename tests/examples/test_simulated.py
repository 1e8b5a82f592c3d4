import runpy
from pathlib import Path

import pytest

from gefx.syntax import Call, to_text, walk

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_vibration_grammar_finds_the_planted_frequency():
    example = runpy.run_path(str(EXAMPLES / "bearing_fault.py"))
    formula, auroc = example["main"]()
    tones = [node.arguments for node in walk(formula.tree) if isinstance(node, Call) and node.name == "tone"]
    lines = [hertz.value for series, hertz in tones if "envelope" in to_text(series)]
    assert pytest.approx(example["FAULT_HZ"], rel=0.03) in lines
    assert auroc > 0.95


def test_features_evolved_against_some_subjects_reject_strangers():
    known, strangers, _ = runpy.run_path(str(EXAMPLES / "authentication.py"))["main"](owners=3)
    assert known > 0.8
    assert strangers > 0.75
