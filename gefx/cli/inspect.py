"""gefx inspect"""

from typing import Any

import numpy as np

from gefx.cli.shared.options import DataArgument, JsonOption
from gefx.cli.shared.output import show_json, show_table
from gefx.cli.shared.reading import Reading, describe
from gefx.data import as_cases
from gefx.data.names import listing


def command(data: DataArgument, reading: Reading, as_json: JsonOption = False) -> None:
    """Show what was read from DATA, and what each column was taken for."""
    dataset = reading.read_quietly(data)
    cases = as_cases(dataset)
    facts: dict[str, Any] = describe(dataset) | {"channels": cases.channels, "read_as": dataset.notes}
    if as_json:
        show_json(facts | {"layout": dataset.layout})
        return
    shortest, longest = facts["min_length"], facts["max_length"]
    length = f"{longest} points" if shortest == longest else f"{shortest} to {longest} points"
    channels = [
        safe if safe == name else f'{safe} ("{name}")'
        for safe, name in zip(cases.channels, dataset.channels or cases.channels, strict=True)
    ]
    labels = [f"{label} ({count})" for label, count in facts["labels"].items()]
    first = np.atleast_2d(dataset.X[0])[0]
    rows = {
        "read as": dataset.notes,
        "cases": [len(dataset)],
        "windows": [f"every {dataset.layout['stride']} points"] if dataset.spans is not None else [],
        "length": [
            length + (f" ({longest / dataset.rate:.4g} s)" if dataset.rate and shortest == longest else "")
        ],
        "rate": [f"{dataset.rate:g} Hz"] if dataset.rate else [],
        "channels": [", ".join(channels)],
        "labels": [", ".join(labels[:30]) + ", ..." * (len(labels) > 30) or "none"],
        "ids": [] if dataset.ids is None else [listing(dataset.ids, 3)],
        "groups": [facts["groups"]] if facts["groups"] else [],
        "gaps": [f"{cases.gaps} point(s), filled by interpolation" if cases.gaps else "none"],
        "first case": [" ".join(f"{value:.6g}" for value in first[:6]) + " ..." * (len(first) > 6)],
        "test split": [] if dataset.test is None else [f"{len(dataset.test)} cases"],
    }
    show_table((name * (not row), line) for name, lines in rows.items() for row, line in enumerate(lines))
