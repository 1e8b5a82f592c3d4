"""Choosing a file's channels by name, or naming them."""

from dataclasses import replace

import numpy as np

from gefx.data.names import listing, match_names
from gefx.data.options import Options
from gefx.data.recordings import Recordings
from gefx.errors import DataError


def choose_channels(found: Recordings, options: Options, source: str) -> Recordings:
    """Keep the wanted channels, in the wanted order. Channels without names are taken to be those."""
    wanted = options.wanted_channels
    count = len(found.series[0])
    if found.channels is not None and len(found.channels) != count:
        raise DataError(f"{source} has {len(found.channels)} channel names for {count} channel(s).")
    if not wanted or wanted == found.channels:
        return found
    if found.channels is None:
        if len(wanted) != count:
            raise DataError(
                f"{source} has {count} channel(s), not the {len(wanted)} wanted: {listing(wanted)}."
            )
        return replace(found, channels=wanted)
    places = match_names(wanted, found.channels)
    if missing := [name for name, place in zip(wanted, places, strict=True) if place is None]:
        raise DataError(
            f"{source} lacks the channel(s) {listing(missing)}. It has {listing(found.channels)}."
        )
    rows = np.array(places)
    series = (
        found.series[:, rows]
        if isinstance(found.series, np.ndarray)
        else [case[rows] for case in found.series]
    )
    return replace(found, series=series, channels=wanted)
