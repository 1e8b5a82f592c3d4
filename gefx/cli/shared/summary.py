"""What `gefx extract` says about a fit."""

import textwrap
from collections import Counter
from pathlib import Path
from typing import Any

from gefx.cli.shared.models import MEASURES, figures_text, threshold_facts, threshold_text
from gefx.cli.shared.output import show, show_json, show_table, tell
from gefx.cli.shared.reading import counted
from gefx.data.names import listing
from gefx.model import Model
from gefx.registry import MULTI_CLASS

_SLOW_SECONDS, _SLOW_SHARE = 2.0, 0.4


def show_summary(model: Model, results: dict[str, Any], path: Path | None, as_json: bool) -> None:
    """`results` may hold "test", "cv" and "interrupted"."""
    chosen = dict(Counter(name for formula in model.formulas for name in formula.primitives).most_common())
    if as_json:
        facts = {
            "formulas": [str(formula) for formula in model.formulas],
            "task": model.task,
            "labels": model.labels,
            "seed": model.settings["seed"],
            **{name: model.run.get(name) for name in ("cases", "gaps", "candidates", "added")},
            "windows": model.features.sliding,
            "primitives": chosen,
            "seconds": model.seconds,
            "model": path,
        }
        show_json(facts | ({} if model.task == MULTI_CLASS else threshold_facts(model)) | results)
    else:
        show_table((f"f{number}", formula) for number, formula in enumerate(model.formulas, 1))
        show()
        rows = _rows(model, results, chosen).items()
        show_table(
            (name * (not row), line)
            for name, text in rows
            for row, line in enumerate(textwrap.wrap(text, 88))
        )
    if results.get("interrupted"):
        tell(f"Interrupted: kept the {counted(len(model.formulas), 'feature')} finished so far.")
    tell(f"Wrote {path}" if path else "To keep the model, add -o MODEL.json")


def _rows(model: Model, results: dict[str, Any], chosen: dict[str, int]) -> dict[str, str]:
    """An empty text leaves its row out."""
    detects = model.task != MULTI_CLASS
    labels = f"; {'normal is' if detects else 'labels'} {listing(model.labels)}" if len(model.labels) else ""
    test = results.get("test")
    return {
        "task": f"{model.task}{labels}",
        "search": f"{counted(model.run['candidates'], 'candidate')}, seed {model.settings['seed']}",
        "windows": "{} points, every {}".format(*model.features.sliding) if model.features.sliding else "",
        "primitives": ", ".join(f"{name} {count}" for name, count in chosen.items()),
        "slowest": _slowest(model.seconds),
        "added": _added(model.run.get("added")),
        "threshold": threshold_text(model) if detects and model.classifier else "",
        "cv": _cross_validated(results["cv"]) if "cv" in results else "",
        "test": f"{figures_text(test)} on {counted(test['cases'], 'case')}" if test else "",
    }


def _slowest(seconds: dict[str, float]) -> str:
    name, spent = next(iter(seconds.items()), ("", 0.0))
    if spent < max(_SLOW_SECONDS, _SLOW_SHARE * sum(seconds.values())):
        return ""
    return f"{name} took {spent:.1f} s of the {sum(seconds.values()):.1f} s spent in primitives"


def _added(added: dict[str, Any] | None) -> str:
    if not added:
        return ""
    values = " ".join(f"{value:.3f}" for value in added["values"])
    measure = MEASURES.get(added["measure"], added["measure"])
    basis = "on held-out cases" if added["held_out"] else "on the training cases: no estimate of accuracy"
    return f"{values} ({measure}, feature by feature, {basis})"


def _cross_validated(result: dict[str, Any]) -> str:
    text = f"{figures_text(result)} over {len(result['folds'])} folds, standard error {result['error']:.3f}"
    return text if result["better_than_chance"] else f"{text}: no better than chance"
