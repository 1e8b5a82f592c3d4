import json
import shlex
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from gefx.cli import app
from gefx.grammar import built_in_grammars
from gefx.registry.catalogue import adopt

PLUGIN = '''import gefx

@gefx.primitive
def swing(x):
    """Range over spread."""
    return (x.max() - x.min()) / ({})
'''


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("good.py").write_text(PLUGIN.format("x.std() or 1"))
    Path("bad.py").write_text(PLUGIN.format("x.std()"))


def gefx(line, status=0):
    adopt([])  # each command is a process of its own
    result = CliRunner().invoke(app, shlex.split(line))
    assert result.exit_code == status, result.output
    return result.stderr if status == 2 else result.stdout


def test_plugins_list():
    listing = gefx("plugins list --plugin good.py")
    for text in "your own", "swing(x)  Range over spread.", "--pack vibration", "tone(x, frequency)":
        assert text in listing
    names = [plugin["name"] for plugin in json.loads(gefx("plugins list elastic mean --json"))["plugins"]]
    assert names == ["mean", "dtw_distance", "dtw_shape"]


def test_plugins_check():
    assert "for 100 cases" in gefx("plugins check good.py")
    assert "constant windows" in gefx("plugins check --plugin bad.py", 1)
    assert list(json.loads(gefx("plugins check bad.py --json", 1))["plugins"][0]["failures"]) == [
        "constant windows"
    ]
    assert 'mean "vibration"' in gefx("plugins check vibrations", 2)


def test_plugins_new_never_overwrites():
    assert "--pack my_pack" in gefx("plugins new my-pack")
    source = Path("my-pack/src/my_pack/__init__.py")
    assert "ok" in gefx(f"plugins check {source.as_posix()}")
    source.write_text("mine")
    assert "exists already" in gefx("plugins new my-pack", 2)
    assert source.read_text() == "mine"


@pytest.mark.parametrize("name", ["'my pack'", "2fast", "class", "numpy", "vibration", "good.py/inner", ".."])
def test_plugins_new_refuses_a_name_that_would_not_work(name):
    gefx(f"plugins new {name}", 2)
    assert len(list(Path().iterdir())) == 2


def test_a_plugin_file_from_search_to_prediction():
    Path("mine.lark").write_text('%import paper (start)\n%override PRIMITIVE: "swing"\n')
    Path("small.toml").write_text('fitness = "residual"\n[search]\npopulation = 10\ngenerations = 1\n')
    line = "extract demo:trace --normal 1 -n 1 --grammar mine.lark --config small.toml -o m.json --json"
    assert "mine.lark, line 2" in gefx(line, 2)
    assert list(json.loads(gefx(f"{line} --plugin good.py"))["primitives"]) == ["swing"]
    assert len(gefx("predict m.json demo:trace --plugin good.py").splitlines()) == 101
    assert 'needs the primitive "swing"' in gefx("predict m.json demo:trace", 2)
    Path("good.py").write_text(PLUGIN.format("1 + x.std()"))
    assert "has changed" in gefx("predict m.json demo:trace --plugin good.py", 2)


def test_a_shown_grammar_can_be_copied_edited_and_checked():
    assert json.loads(gefx("grammar list --json"))["grammars"].keys() == built_in_grammars().keys()
    Path("mine.lark").write_text(
        gefx("grammar show paper").replace("call -> w2", "call -> w3") + 'spare: "1"\n'
    )
    found = json.loads(gefx("grammar check mine.lark demo:trace --samples 5 --json"))
    assert found["odds"]["function"] == {"call": 0.75, "operation": 0.25}
    assert (found["expected_size"], found["unused"], len(found["samples"])) == (1.5, ["spare"], 5)
    assert "75.0%  call" in gefx("grammar check mine.lark")
    assert 'mean "paper"' in gefx("grammar show papers", 2)


def test_a_grammar_is_checked_without_data_or_against_it():
    Path("mine.lark").write_text('start: "tone(" axis "[1000:3000], 1.5e2)"\naxis: "left" | "right"\n')
    samples = json.loads(gefx("grammar check mine.lark --json"))["samples"]
    assert set(samples) == {"tone(left[1000:3000], 150)", "tone(right[1000:3000], 150)"}
    assert 'line 2: No channel "left"' in gefx("grammar check mine.lark demo:trace --rate 500", 2)


def test_score():
    found = json.loads(
        gefx("score 'swing(x)' 'std(x[20:150])' demo:trace --normal 1 --plugin good.py --json")
    )
    assert [entry["formula"] for entry in found["formulas"]] == ["swing(x)", "std(x[20:150])"]
    assert found["together"]["test"]["auroc"] > 0.8
    assert "cross-validated  accuracy" in gefx("score -- '-max(x)' demo:trace")
    assert "275 points" in gefx("score 'max(x[:999])' demo:trace", 2)
    assert "^" in gefx("score 'max(x' demo:trace", 2)
