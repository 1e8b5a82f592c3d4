"""A new plugin package, ready to install."""

import importlib.util
import keyword
import re
from pathlib import Path
from string import Template

from gefx.errors import PluginError
from gefx.files import PathLike, write_text
from gefx.registry.catalogue import ENTRY_POINTS, everything

_PYPROJECT = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "$name"
version = "0.1.0"
description = "Plugins for gefx."
requires-python = ">=3.11"
# gefx is left out: it is not on PyPI, and pip must not fetch something else of that name.
dependencies = ["numpy"]

# The pack's name, and the module that registers its plugins.
[project.entry-points."$group"]
$module = "$module"
"""

_MODULE = '''\
"""The gefx pack "$module"."""

import numpy as np

import gefx


@gefx.primitive(min_length=9, parameters={"lag": [1, 2, 4, 8]})
def ${module}_roughness(x: np.ndarray, lag: int) -> float:
    """The mean step over `lag` points, as a share of the range."""
    spread = x.max() - x.min()
    return np.abs(x[lag:] - x[:-lag]).mean() / spread if spread else 0.0
'''

_TEST = """\
import numpy as np
from gefx.registry.conformance import assert_conforms

from $module import ${module}_roughness


def test_every_plugin_keeps_its_contract():
    assert_conforms("$module")


def test_a_ramp_climbs_a_tenth_of_its_range_each_step():
    assert np.isclose(${module}_roughness(np.arange(11.0), 1), 0.1)
"""

_README = """\
# $name

A pack of plugins for gefx. Install it where gefx is installed:

    pip install -e .
    pytest
    gefx extract DATA --pack $module
"""


def new_package(folder: PathLike) -> tuple[str, list[Path]]:
    """Write a package named after the folder, which is new or empty. Gives the pack's name and the files."""
    root = Path(folder)
    name, module = root.name, root.name.lower().replace("-", "_")
    if not re.fullmatch(r"[A-Za-z]([_-]?[A-Za-z0-9]){0,60}", name) or keyword.iskeyword(module):
        raise PluginError(
            f'"{name}" cannot name a package. Use letters, digits, - and _, as in gearbox-pack.'
        )
    texts = {
        "pyproject.toml": _PYPROJECT,
        f"src/{module}/__init__.py": _MODULE,
        f"tests/test_{module}.py": _TEST,
        "README.md": _README,
    }
    try:
        if root.exists() and (not root.is_dir() or any(root.iterdir())):
            raise PluginError(f"{root} exists already. Choose another name.")
        spec = importlib.util.find_spec(module)
        if (spec and spec.origin) or module in {plugin.pack for plugin in everything()}:
            raise PluginError(
                f'There is already a pack or Python module named "{module}". Choose another name.'
            )
        for path, text in texts.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            write_text(root / path, Template(text).substitute(name=name, module=module, group=ENTRY_POINTS))
    except OSError as error:
        raise PluginError(f"Cannot write {root}: {error.strerror}.") from error
    return module, [root / path for path in texts]
