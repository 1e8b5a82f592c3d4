"""The model file: versioned JSON that a person can read. Loading it runs no code."""

import base64
import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from gefx import __version__
from gefx.compute import Formula
from gefx.errors import ModelError, PluginError
from gefx.files import PathLike, write_text
from gefx.model.features import Features
from gefx.model.model import Model
from gefx.model.needs import check_present, check_unchanged, plugins_needed
from gefx.model.reference import Reference
from gefx.model.threshold import Calibration
from gefx.registry import find, lookup

FORMAT, VERSION = "gefx model", 1
MAX_BYTES = 200 << 20
_LISTED = 2_000  # a larger array is written as base64


def _array(values: np.ndarray) -> Any:
    if values.dtype.kind not in "biuf":
        raise ModelError(
            f"A classifier's state must be arrays of numbers to be saved; one holds {values.dtype}."
        )
    head = {"type": values.dtype.name, "shape": list(values.shape)}
    if values.size <= _LISTED and np.isfinite(values).all():
        return head | {"values": values.ravel().tolist()}
    return head | {
        "base64": base64.b64encode(values.astype(values.dtype.newbyteorder("<")).tobytes()).decode()
    }


def _from_array(entry: dict[str, Any]) -> np.ndarray:
    kind = np.dtype(entry["type"])
    if kind.kind not in "biuf":
        raise ValueError(f"an array of {kind}")
    stored = (
        entry["values"]
        if "values" in entry
        else np.frombuffer(base64.b64decode(entry["base64"]), kind.newbyteorder("<"))
    )
    return np.array(stored, dtype=kind).reshape(entry["shape"])


def _checksum(document: dict[str, Any]) -> str:
    """Over the content alone, so that other spacing or line ends do no harm."""
    content = {key: value for key, value in document.items() if key != "checksum"}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)


def _document(model: Model) -> dict[str, Any]:
    features, classifier, calibration, reference = (
        model.features,
        model.classifier,
        model.calibration,
        model.reference,
    )
    if classifier is not None and find("classifier", classifier.name) is None:
        raise ModelError(
            f"{classifier.name} is no classifier plugin, so a model that uses it cannot be saved."
        )
    rows = zip(model.formulas, features.centre, features.scale, strict=True)
    document = {
        "format": FORMAT,
        "version": VERSION,
        "gefx": __version__,
        "task": model.task,
        "labels": model.labels,
        "features": [
            {"formula": str(formula), "centre": centre, "scale": scale} for formula, centre, scale in rows
        ],
        "input": {
            name: getattr(features, name) for name in ("channels", "named", "length", "rate", "sliding")
        },
        "layout": model.layout,
        "false_alarm_rate": model.false_alarm_rate,
        "threshold": model.threshold,
        "settings": model.settings,
        "plugins": plugins_needed(model),
        "classifier": classifier and classifier.name,
        "state": {name: _array(values) for name, values in model.state.items()},
        "calibration": calibration and vars(calibration),
        "reference": reference and vars(reference) | {"features": _array(reference.features)},
        "run": model.run,
    }
    document = json.loads(json.dumps(document, default=_plain))
    return document | {"checksum": _checksum(document)}


def _text(document: dict[str, Any]) -> str:
    """A line for each field, and for each item of a field that holds several."""

    def one(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    def spread(value: Any) -> str:
        if isinstance(value, dict) and value:
            return "{\n" + ",\n".join(f"    {one(key)}: {one(item)}" for key, item in value.items()) + "\n  }"
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return "[\n" + ",\n".join(f"    {one(item)}" for item in value) + "\n  ]"
        return one(value)

    return "{\n" + ",\n".join(f"  {one(key)}: {spread(value)}" for key, value in document.items()) + "\n}\n"


def save_model(model: Model, path: PathLike) -> None:
    """Write the file atomically."""
    write_text(path, _text(_document(model)))


def _model(document: dict[str, Any]) -> Model:
    given, entries = document["input"], document["features"]
    calibration, reference, classifier = (
        document["calibration"],
        document["reference"],
        document["classifier"],
    )
    channels = tuple(given["channels"])
    features = Features(
        [Formula(entry["formula"], channels, given["rate"]) for entry in entries],
        channels,
        given["named"],
        given["length"],
        given["rate"],
        np.array([entry["centre"] for entry in entries], dtype=np.float64),
        np.array([entry["scale"] for entry in entries], dtype=np.float64),
        given["sliding"] and tuple(given["sliding"]),
    )
    if calibration is not None:
        calibration = Calibration(
            calibration["count"], np.array(calibration["ranks"]), np.array(calibration["distances"])
        )
    if reference is not None:
        columns = {name: np.array(reference[name]) for name in ("ids", "labels", "checksums")}
        reference = Reference(features=_from_array(reference["features"]), **columns)
    return Model(
        document["task"],
        features,
        np.array(document["labels"]),
        classifier and lookup("classifier", classifier),
        {name: _from_array(entry) for name, entry in document["state"].items()},
        calibration,
        document["false_alarm_rate"],
        reference,
        document["settings"],
        document["layout"],
        document["run"],
    )


def load_model(path: PathLike) -> Model:
    """Read a model file, or say what is wrong with it."""
    try:
        if Path(path).stat().st_size > MAX_BYTES:
            raise ModelError(f"{path} is not a gefx model: it is over {MAX_BYTES >> 20} MB.")
        document = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise ModelError(f"Cannot read the model {path}: {error.strerror}.") from error
    except ModelError:
        raise
    except (ValueError, RecursionError) as error:
        raise ModelError(f"{path} is damaged, or is not a gefx model: it is not JSON ({error}).") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise ModelError(f'{path} is damaged, or is not a gefx model: it does not say "format": "{FORMAT}".')
    if isinstance(version := document.get("version"), int) and version > VERSION:
        raise ModelError(
            f"{path} is from a newer gefx: its format is version {version}, and this reads {VERSION}. "
            "Upgrade gefx."
        )
    intact = document.get("checksum") == _checksum(document)
    damaged = f"{path} is damaged: it was changed after it was saved"
    try:
        check_present(document["plugins"])
        model = _model(document)
    except PluginError as error:
        raise (error if intact else ModelError(f"{damaged}. {error}")) from None
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        cause = f"the field {error} is missing" if isinstance(error, KeyError) else error
        raise ModelError(f"{damaged if not intact else f'{path} cannot be used'}: {cause}") from None
    if not intact:
        raise ModelError(f"{damaged}. Restore it from a copy, or fit it again.")
    check_unchanged(model, document["plugins"])
    return model
