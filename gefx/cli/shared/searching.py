"""The options that set up a search, from the command line and from a TOML file."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

import gefx
from gefx.cli.shared.options import PluginOption, load_plugins
from gefx.errors import SettingsError, suggest

_CONFIG_KEYS = (
    "n_features",
    "normal",
    "preset",
    "grammar",
    "fitness",
    "classifier",
    "random_state",
    "search",
)


def _option(*flags: str, metavar: str, help: str) -> Any:
    return typer.Option(*flags, metavar=metavar, help=help, rich_help_panel="The search", show_default=False)


@dataclass(frozen=True)
class Searching:
    normal: Annotated[
        list[str] | None, _option("--normal", metavar="LABEL", help="The normal label; repeatable.")
    ] = None
    n_features: Annotated[str | None, _option("--features", "-n", metavar="K", help="How many, or auto.")] = (
        None
    )
    preset: Annotated[str | None, _option("--preset", metavar="NAME", help="default, paper or windows.")] = (
        None
    )
    grammar: Annotated[str | None, _option("--grammar", metavar="G", help="A name or a .lark file.")] = None
    fitness: Annotated[str | None, _option("--fitness", metavar="NAME", help="See gefx plugins list.")] = None
    classifier: Annotated[
        str | None, _option("--classifier", metavar="NAME", help="See gefx plugins list.")
    ] = None
    config: Annotated[
        Path | None, _option("--config", metavar="FILE.toml", help="Settings, as from gefx tune.")
    ] = None
    seed: Annotated[int, _option("--seed", metavar="N", help="Default: 0.")] = 0
    jobs: Annotated[int, _option("--jobs", "-j", metavar="N", help="Default: all cores.")] = -1
    plugin: PluginOption = None

    def parameters(self) -> dict[str, Any]:
        """The estimator's keywords: those of --config, overridden by the options. Loads the plugins."""
        load_plugins(self.plugin)
        count = self.n_features
        given = {
            "normal": self.normal[0] if self.normal and len(self.normal) == 1 else self.normal or None,
            "n_features": int(count) if count and count.isdecimal() else count,
            "preset": self.preset,
            "grammar": self.grammar,
            "fitness": self.fitness,
            "classifier": self.classifier,
            "random_state": self.seed,
            "n_jobs": self.jobs,
        }
        stored = {} if self.config is None else read_config(self.config)
        return stored | {name: value for name, value in given.items() if value is not None}

    def estimator(self, data: "gefx.Dataset") -> Any:
        """Unfitted: a Classifier for several labels of which none is called normal, and else a Detector."""
        parameters = self.parameters()
        several = data.y is not None and len(set(data.y.tolist())) > 1
        kind = gefx.Classifier if several and "normal" not in parameters else gefx.Detector
        return kind(**parameters)

    def files(self) -> list[Path]:
        """Every path that these options name, for `check_output`."""
        return [Path(path) for path in (self.config, self.grammar, *(self.plugin or ())) if path]


def read_config(path: Path) -> dict[str, Any]:
    """The estimator's keywords at the top level, and those of `gefx.Search` under [search]."""
    try:
        stored = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{path} is not TOML in UTF-8: {error}.") from error
    for name in stored.keys() - set(_CONFIG_KEYS):
        raise SettingsError(f'{path}: there is no setting "{name}".{suggest(name, _CONFIG_KEYS)}')
    if "search" in stored:
        stored["search"] = gefx.Search.from_dict(stored["search"])
    return stored
