"""The examples in the docs run: each page in a process and an empty folder of its own."""

import contextlib
import os
import re
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def run_command(line):
    from gefx.cli import main
    from gefx.registry.catalogue import scratch

    command, _, target = line.partition(" > ")
    sys.argv = shlex.split(command, comments=True)
    with contextlib.ExitStack() as stack:
        stack.enter_context(scratch())
        if target:
            stack.enter_context(
                contextlib.redirect_stdout(stack.enter_context(Path(target.split()[0]).open("w")))
            )
        try:
            main()
        except SystemExit as stop:
            assert not stop.code, line


def run_page(page):
    """A block that starts with "# file: NAME" is written there. Of a shell block, the gefx commands run."""
    namespace = {"__name__": "__main__"}
    for language, code in blocks(page):
        if named := re.match(r"(?:#|//) file: (\S+)", code):
            Path(named[1]).write_text(code, encoding="utf-8")
        elif language == "python":
            source = Path(
                f"example_{len(list(Path().glob('example_*')))}.py"
            )  # export reads a plugin's source
            source.write_text(code, encoding="utf-8")
            exec(compile(code, source.resolve(), "exec"), namespace)
        elif language == "sh":
            for line in code.replace("\\\n", " ").splitlines():
                if line.startswith("gefx "):
                    run_command(line)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.stem)
def test_the_examples_run(page, tmp_path):
    if page.stem == "windows" and not find_spec("torch"):
        pytest.skip("needs the deep extra")
    environment = os.environ | {"MPLBACKEND": "agg", "PYTHONSAFEPATH": "1", "PYTHONPATH": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, __file__, page], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-3000:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(
        r"\]\((?!https?:)([^)#\s]+)[^)]*\)", re.sub(r"`[^`]*`", "", page.read_text(encoding="utf-8"))
    )
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_quickstart_example():
    printed = subprocess.check_output([sys.executable, ROOT / "examples" / "quickstart.py"], text=True)
    assert float(re.search(r"AUROC: (\S+)", printed)[1]) > 0.95


if __name__ == "__main__":
    run_page(Path(sys.argv[1]))
