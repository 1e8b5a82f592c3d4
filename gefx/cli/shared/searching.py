"""The options that set up a search, from the command line and from a TOML file."""

import tomllib
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from gefx.cli.shared.groups import option_maker
from gefx.cli.shared.options import PluginOption, load_plugins
from gefx.errors import SettingsError

if TYPE_CHECKING:
    from gefx.search import Settings

_option = option_maker("The search")
Texts = list[str] | None


@dataclass(frozen=True)
class Searching:
    normal: Annotated[Texts, _option("--normal", "LABEL", "The label that is normal; repeatable.")] = None
    n_features: Annotated[str | None, _option("-n --features", "K", "How many features, or auto.")] = None
    preset: Annotated[str | None, _option("--preset", "NAME", "default, paper or windows.")] = None
    grammar: Annotated[str | None, _option("--grammar", "G", "A built-in name, or a .lark file.")] = None
    fitness: Annotated[str | None, _option("--fitness", "NAME", "See: gefx plugins list")] = None
    classifier: Annotated[str | None, _option("--classifier", "NAME", "See: gefx plugins list")] = None
    packs: Annotated[Texts, _option("--pack", "NAME", "Add a pack of primitives; repeatable.")] = None
    keep: Annotated[Texts, _option("--keep", "FORMULA", "A feature to build around; repeatable.")] = None
    start_from: Annotated[Texts, _option("--start-from", "FORMULA", "Seed the search; repeatable.")] = None
    window_length: Annotated[int | None, _option("--window-length", "N", "For --preset windows.")] = None
    window_step: Annotated[int | None, _option("--window-step", "N", "For --preset windows.")] = None
    statistics: Annotated[Texts, _option("--statistics", "S", "basic, extended, evolved or a formula.")] = (
        None
    )
    config: Annotated[Path | None, _option("--config", "FILE.toml", "Settings, as from gefx tune.")] = None
    seed: Annotated[int | None, _option("--seed", "N", "Default: 0.")] = None
    jobs: Annotated[int | None, _option("-j --jobs", "N", "Default: all cores.")] = None
    scheduler: Annotated[str | None, _option("--scheduler", "ADDRESS", "Work on a Dask cluster.")] = None
    plugin: PluginOption = None

    def settings(self, **more: Any) -> "Settings":
        """Those of --config, overridden by the options and by `more`, where not None. Loads the plugins."""
        from gefx.search import Settings

        load_plugins(self.plugin)
        stored = {} if self.config is None else read_config(self.config)
        count = self.n_features
        windows = _given(
            length=self.window_length, stride=self.window_step, statistics=self.statistics or None
        )
        given = _given(
            normal=self.normal[0] if self.normal and len(self.normal) == 1 else self.normal or None,
            n_features=int(count) if count and count.isdecimal() else count,
            preset=self.preset,
            grammar=self.grammar,
            fitness=self.fitness,
            classifier=self.classifier,
            packs=self.packs or None,
            keep=self.keep or None,
            start_from=self.start_from or None,
            windows=stored.get("windows", {}) | windows or None,
            seed=self.seed,
            n_jobs=self.jobs,
        )
        return Settings.from_dict({"seed": 0, "n_jobs": -1} | stored | given | _given(**more))

    def cluster(self) -> AbstractContextManager[Any]:
        """Within this, joblib's work goes to --scheduler, if that was given."""
        if self.scheduler is None:
            return nullcontext()
        from gefx.search.cluster import on_cluster

        return on_cluster(self.scheduler)

    def files(self) -> list[Path]:
        """Every file that these options name, for `check_output`."""
        named = (Path(path) for path in (self.config, self.grammar, *(self.plugin or ())) if path)
        return [path for path in named if path.suffix in (".toml", ".lark", ".py") or path == self.config]


def read_config(path: Path) -> dict[str, Any]:
    """The fields of `Settings`, with [search] and [windows] as tables."""
    from gefx.search import Settings

    try:
        stored = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        Settings.from_dict(stored)
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}.") from error
    except SettingsError as error:
        raise SettingsError(f"{path}: {error}") from error
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{path} is not TOML in UTF-8: {error}.") from error
    for name in stored.keys() & {"grammar", "fitness", "classifier"}:
        if not isinstance(stored[name], str):
            raise SettingsError(f"{path}: {name} must be text; got {stored[name]!r}.")
    if stored.get("grammar", "").endswith(".lark") and (beside := path.parent / stored["grammar"]).is_file():
        stored["grammar"] = str(beside)
    return stored


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
