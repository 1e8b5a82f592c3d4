"""The .ts and .arff files of the UCR and UEA archives."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gefx.data.classes import checked_labels, regression_error
from gefx.data.formats.text import open_text
from gefx.data.labels import tidy_text, typed
from gefx.data.options import NO_COLUMN, Options
from gefx.data.recordings import Recordings
from gefx.data.tables.cells import MISSING
from gefx.data.tables.clock import regular_step
from gefx.data.tables.roles import usual_role
from gefx.errors import DataError

Line = tuple[str, str]  # its place, for messages, and its text
_STAMPED = re.compile(r"\(([^()]*),([^(),]*)\)")
_ATTRIBUTE = re.compile(r"""@attribute\s+('[^']*'|"[^"]*"|\S+)\s*(\{|\w+)""", re.I)


def read_ts(path: Path, options: Options) -> Recordings:
    header, lines = _sections(path, options)
    tags = {words[0].lower(): words[1:] for _, line in header if (words := line.split())}

    def says(tag: str) -> bool:
        return [word.lower() for word in tags.get(tag, [])[:1]] == ["true"]

    if says("@targetlabel") and options.label != NO_COLUMN and not options.known:
        raise regression_error(f"{path} (@targetLabel true)")
    labelled = says("@classlabel") or says("@targetlabel")
    cases, labels, rate = [], [], None
    for place, line in lines:
        if labelled:
            line, colon, label = line.rpartition(":")
            if not colon or "," in label:
                raise DataError(f"{place}: no label ends the line. Is the file cut short?")
            labels.append(label)
        if says("@timestamps"):
            stamped = [_stamped(part, place) for part in re.split(r"(?<=\))\s*:", line)]
            cases.append(_case([values for values, _ in stamped], place))
            rate = rate or stamped[0][1]
        else:
            cases.append(_case([part.split(",") for part in line.split(":")], place))
    found = _recordings(cases, labels if says("@classlabel") else [], lines, ".ts file", options)
    found.rate = rate
    return found


def read_arff(path: Path, options: Options) -> Recordings:
    """Flat, with an attribute to a point, or relational, with a line to a channel inside the quotes."""
    header, lines = _sections(path, options)
    attributes = list(_attributes(header))
    kinds = [kind for _, kind in attributes]
    roles = {role[0]: place for place, (name, _) in enumerate(attributes) if (role := usual_role(name))}
    if "{" in kinds:
        roles.setdefault("label", len(kinds) - 1 - kinds[::-1].index("{"))
    signal = [
        place
        for place, kind in enumerate(kinds)
        if kind not in ("{", "string", "date") and place not in roles.values()
    ]
    rows = []
    for place, line in lines:
        if line.startswith("{"):
            raise DataError(f"{place}: sparse ARFF is not supported. Save it dense.")
        quote = '"' if '"' in line and "'" not in line.partition('"')[0] else "'"
        csv.field_size_limit(max(csv.field_size_limit(), len(line)))  # a relational value is a whole case
        rows.append(next(csv.reader([line], quotechar=quote, skipinitialspace=True)))
        if len(rows[-1]) != len(attributes):
            raise DataError(f"{place}: expected {len(attributes)} values, found {len(rows[-1])}.")
    if not signal:
        raise DataError(f"{path} has no numeric attributes.")
    cases = []
    for (place, _), row in zip(lines, rows, strict=True):
        if "relational" in kinds:
            cases.append(
                _case([part.split(",") for part in row[kinds.index("relational")].split("\\n")], place)
            )
        else:
            cases.append(_case([[row[column] for column in signal]], place))
    labels = [row[roles["label"]] for row in rows] if "label" in roles else []
    found = _recordings(cases, labels, lines, "ARFF file", options)
    for named in roles.keys() & {"id", "group"}:
        setattr(found, f"{named}s", typed(np.array([tidy_text(row[roles[named]]) for row in rows])))
    return found


def _sections(path: Path, options: Options) -> tuple[list[Line], list[Line]]:
    """The lines before and after @data, without comments."""
    with open_text(path, options.encoding) as stream:
        stripped = ((f"{path}, line {number}", line.strip()) for number, line in enumerate(stream, 1))
        lines = [(place, line) for place, line in stripped if line and line[0] not in "#%"]
    start = next((row for row, (_, line) in enumerate(lines) if line.lower() == "@data"), None)
    if start is None or start == len(lines) - 1:
        raise DataError(f'{path} has no cases: they should follow a line "@data".')
    return lines[:start], lines[start + 1 :]


def _attributes(header: list[Line]) -> Iterator[tuple[str, str]]:
    """The name and type of each attribute, but for those inside a relational one."""
    inside = False
    for _, line in header:
        if line.lower().startswith("@end"):
            inside = False
        elif not inside and (match := _ATTRIBUTE.match(line)):
            inside = match[2].lower() == "relational"
            yield match[1].strip("'\""), match[2].lower()


def _stamped(text: str, place: str) -> tuple[list[str], float | None]:
    """The values of (time,value),(time,value),... in order of time, and the rate if the times are dates."""
    import pandas as pd

    if not (points := _STAMPED.findall(text)):
        raise DataError(f'{place}: expected (time,value) pairs, found "{text[:40]}".')
    stamps = [stamp.strip() for stamp, _ in points]
    counted = all(re.fullmatch(r"-?[\d.]+", stamp) for stamp in stamps)
    try:
        moments = (
            np.array(stamps, float)
            if counted
            else pd.to_datetime(stamps, format="ISO8601", utc=True).as_unit("us").asi8
        )
    except ValueError as error:
        raise DataError(f'{place}: expected numbers or ISO times, found "{stamps[0]}".') from error
    order = np.argsort(moments, kind="stable")
    steps = np.diff(moments[order])
    if (steps == 0).any():
        raise DataError(f"{place}: the time {stamps[order[steps.argmin()]]} stands twice.")
    step = None if counted else regular_step(steps)
    return [points[point][1] for point in order], 1e6 / step if step else None


def _case(channels: list[list[str]], place: str) -> np.ndarray:
    case = np.full((len(channels), max(map(len, channels))), np.nan)
    for values, cells in zip(case, channels, strict=True):
        for point, cell in enumerate(cells):
            try:
                values[point] = float(cell)
            except ValueError:
                if cell.strip() not in MISSING:
                    raise DataError(
                        f'{place}, point {point}: expected a number, found "{cell[:60]}".'
                    ) from None
    return case


def _recordings(
    cases: list[np.ndarray], labels: list[str], lines: list[Line], kind: str, options: Options
) -> Recordings:
    for case, (place, _) in zip(cases, lines, strict=True):
        if len(case) != len(cases[0]):
            raise DataError(f"{place}: expected {len(cases[0])} channel(s), found {len(case)}.")
    found = Recordings(cases, [kind])
    if labels and options.label != NO_COLUMN:
        texts, codes = np.unique([tidy_text(label) for label in labels], return_inverse=True)
        found.labels = checked_labels(texts, codes, lambda row: lines[row][0], strict=not options.known)
    return found
