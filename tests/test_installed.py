"""The wheel, unpacked away from the checkout."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture
def site(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
        capture_output=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    return tmp_path / "site"


def start(site, code, **variables):
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("NUMBA_", "XDG_"))
    }
    code = f"import gefx; assert gefx.__file__.startswith({str(site)!r}); {code}"
    options = {"cwd": site.parent, "env": environment | {"PYTHONPATH": str(site)} | variables, "text": True}
    return subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options
    )


def test_two_first_runs_at_once_compile_and_a_third_does_not(site):
    job = (
        "import sys, gefx.cli; sys.argv = 'gefx extract demo:trace --normal 1 --json --report "
        "r.html'.split(); "
        "gefx.cli.main()"
    )
    firsts = [process.communicate() for process in [start(site, job), start(site, job)]]
    output, remarks = start(site, job).communicate()
    assert {path.name.split("-")[0] for path in site.iterdir()} == {"gefx"}
    assert any("compiling" in remarks for _, remarks in firsts)
    assert "compiling" not in remarks
    assert json.loads(output)["test"]["auroc"] > 0.95
    assert [json.loads(first)["formulas"] for first, _ in firsts] == [json.loads(output)["formulas"]] * 2


def test_it_runs_where_no_cache_can_be_written(site):
    for folder in [path for path in site.rglob("*") if path.is_dir()]:
        (folder / "__pycache__").touch()  # a file in the folder's place stops even root
    code = "import numba; print(gefx.Formula('std(x)')([[1, 3]]))"
    output, remarks = start(site, code, HOME=os.devnull).communicate()
    assert output.strip() == "[1.]", remarks
