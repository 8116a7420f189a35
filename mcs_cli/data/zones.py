"""Time zones: the one that a training column is in, and other times on its clock.

A zone is named as a region, such as Europe/Berlin, or as a fixed offset, such as +09:00. Times are
seconds since 1970, and an offset is the seconds by which a clock is ahead of UTC.
"""

import datetime
import math
import re
import zoneinfo
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mcs_cli.core.arrays import Array
from mcs_cli.core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

HOUR = 3600
SAMPLE_ROWS = 2000  # enough to tell one rule of summer time from another
_RULED_TIMES = (-2e9, 4e9)  # 1906 to 2096; pandas fails on a placeholder such as the year 9999
_SOME_INSTANT = 1e9
# Hours ahead of UTC, which pandas does not know. IST and others with several meanings are left out.
_ABBREVIATIONS = {
    "z": 0, "utc": 0, "gmt": 0,
    "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3,
    "est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7,
    "akst": -9, "akdt": -8, "hst": -10, "brt": -3, "sast": 2, "hkt": 8, "sgt": 8, "jst": 9,
    "kst": 9, "awst": 8, "acst": 9.5, "acdt": 10.5, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13,
}  # fmt: skip
# A region for each common rule of summer time. Text shows its offsets, but does not name it.
_SUMMER_TIME_REGIONS = (
    "Europe/London", "Europe/Berlin", "Europe/Athens", "America/Halifax", "America/New_York",
    "America/Chicago", "America/Denver", "America/Los_Angeles", "America/Anchorage",
    "America/Santiago", "Asia/Jerusalem", "Australia/Adelaide", "Australia/Sydney",
    "Pacific/Auckland",
)  # fmt: skip
_REGION = re.compile(r"[A-Z]\w+(/[\w+-]+)+")
_OFFSET = re.compile(r"([-+])(\d\d?):?(\d\d)?$")


class Zoning(NamedTuple):
    """What a column of times says of their zone."""

    offsets: Array  # of each row; NaN where it has none
    region: str | None = None  # if the column's type names one


def zoning_of(times: "pd.Series") -> Zoning:
    """The offsets and the region of pandas' times, whose type has a zone."""
    offsets = times.dt.tz_localize(None) - times.dt.tz_convert(None)
    name = str(times.dt.tz)
    region = name if _REGION.fullmatch(name) else None
    return Zoning(offsets.dt.total_seconds().to_numpy(float, na_value=np.nan), region)


def offset_of(zone: str) -> float:
    """The offset of a zone as a cell writes it, in lower case. An unknown one gives NaN."""
    written = _OFFSET.search(zone)
    if written is None:
        return _ABBREVIATIONS.get(zone, math.nan) * HOUR
    sign, hours, minutes = written.groups("0")
    seconds = int(hours) * HOUR + int(minutes) * 60
    if seconds >= 24 * HOUR:
        return math.nan
    return -seconds if sign == "-" else seconds


def settle_zone(clocks: Array, zoning: Zoning) -> str | None:
    """A training column's zone: its region, or else its commonest offset. None if it has none."""
    is_zoned = ~np.isnan(clocks + zoning.offsets)
    if zoning.region or not is_zoned.any():
        return zoning.region
    offsets = zoning.offsets[is_zoned]
    distinct, counts = np.unique(offsets, return_counts=True)
    if len(distinct) == 2:  # winter and summer, if some region's rule explains them
        instants = clocks[is_zoned] - offsets
        sample = slice(None, None, len(offsets) // SAMPLE_ROWS + 1)
        for region in _SUMMER_TIME_REGIONS:
            if (_offsets_at(instants[sample], region) == offsets[sample]).all():
                return region
    return _name_of_offset(distinct[counts.argmax()])


def on_clock_of(zone: str, clocks: Array, offsets: Array) -> Array:
    """Times as a zone's clock shows them. One without an offset is taken to be in that zone."""
    is_zoned = ~np.isnan(clocks + offsets)
    if not is_zoned.any():
        return clocks
    instants = clocks[is_zoned] - offsets[is_zoned]
    converted = clocks.copy()
    converted[is_zoned] = instants + _offsets_at(instants, zone)
    return converted


def without_summer_time(zone: str) -> str:
    """The zone's offset on one day, as a zone whose clock is never put back."""
    (offset,) = _offsets_at(np.array([_SOME_INSTANT]), zone)
    return _name_of_offset(offset)


def _offsets_at(instants: Array, zone: str) -> Array:
    """A zone's offset at each instant."""
    import pandas as pd

    in_utc = pd.DatetimeIndex(instants.clip(*_RULED_TIMES).astype("datetime64[s]"))
    local = in_utc.tz_localize("UTC").tz_convert(_rules_of(zone)).tz_localize(None)
    return (local - in_utc).total_seconds().to_numpy()


def _rules_of(zone: str) -> datetime.tzinfo:
    try:
        if _OFFSET.fullmatch(zone):
            return datetime.timezone(datetime.timedelta(seconds=offset_of(zone)))
        return zoneinfo.ZoneInfo(zone)
    except (LookupError, OSError, ValueError):
        raise InputError(f"the time zone {zone!r:.40} is unknown; upgrade tzdata") from None


def _name_of_offset(seconds: float) -> str:
    hours, minutes = divmod(round(abs(seconds) / 60), 60)
    sign = "-" if seconds < 0 else "+"
    return f"{sign}{hours:02}:{minutes:02}"
