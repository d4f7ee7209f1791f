"""Whether a new extract is added to those of a gazetteer, replaces one, or is older than what is there."""

from enum import Enum, auto

from msgspec.structs import replace

from geolinker.errors import InputError
from geolinker.gazetteer.manifest import SourceInfo
from geolinker.ingest.sources import Extract, unique_name
from geolinker.ingest.storing.overlap import have_clashing_nodes, overlap

_NEIGHBOURS_SHARE = 0.5  # two extracts with less of each other's elements are different regions


class _Bearing(Enum):
    """What a new extract is to one that is there."""

    OTHER_DATA = auto()
    NEWER_CUT = auto()
    OLDER_CUT = auto()
    UNCLEAR = auto()


def admit(
    new: Extract, extracts: list[Extract], taken: list[SourceInfo], *, add: bool, keep_name: bool
) -> list[str]:
    """Put it among the extracts, and return what to tell.

    `taken` are other sources, whose names it avoids. Without `keep_name`, it is called as the one it
    replaces.
    """
    bearings = [_Bearing.OTHER_DATA if add else _bearing(new, old) for old in extracts]
    with_bearing = {
        wanted: [old for old, bearing in zip(extracts, bearings, strict=True) if bearing is wanted]
        for wanted in _Bearing
    }
    for old in with_bearing[_Bearing.OLDER_CUT]:
        return [
            f"{new.name} is left out: the gazetteer has newer data of it, in the source {old.info.name}."
            f" To take it all the same, give --replace {old.info.name}."
        ]
    for old in with_bearing[_Bearing.UNCLEAR]:
        raise InputError(
            f"it has much of the source {old.info.name}'s data, but is not clearly a newer cut of that."
            f" Give --replace {old.info.name} to put it in that one's place, or --add to keep both",
            new.name,
        )
    replaced, kept = with_bearing[_Bearing.NEWER_CUT], with_bearing[_Bearing.OTHER_DATA]
    for old in kept:
        if have_clashing_nodes(new.copy, old.copy):
            cause = f"it and the source {old.info.name} give the same negative ids to different nodes"
            raise InputError(
                f"{cause}. Merge the two in an editor, or give each a gazetteer of its own", new.name
            )
    notes = [
        f"{new.name} replaces the source {old.info.name}, which came from {old.info.location}."
        for old in replaced
    ]
    name = (
        replaced[0].info.name
        if replaced and not keep_name
        else unique_name(new.info.name, [*taken, *(old.info for old in kept)])
    )
    if not replaced and name != new.info.name:
        notes.append(f"{new.name} is added as {name}, since another source is called {new.info.name}.")
    extracts[:] = [*kept, new._replace(info=replace(new.info, name=name))]
    return notes


def _bearing(new: Extract, old: Extract) -> _Bearing:
    new_in_old, old_in_new = overlap(new.copy, old.copy), overlap(old.copy, new.copy)
    if max(new_in_old.share, old_in_new.share) < _NEIGHBOURS_SHARE:
        return _Bearing.OTHER_DATA
    date, old_date = new.info.replication.timestamp, old.info.replication.timestamp
    lead = new_in_old.lead - old_in_new.lead
    is_newer, is_older = (date > old_date, date < old_date) if date and old_date else (lead > 0, lead < 0)
    if not _have_one_origin(new.info, old.info):
        # Keeping both is harmless, unless one has what the other may know to be deleted.
        is_old_outdated = old_in_new.is_covered and old_in_new.lacking and not is_older
        is_new_outdated = new_in_old.is_covered and new_in_old.lacking and not is_newer
        return _Bearing.UNCLEAR if is_old_outdated or is_new_outdated else _Bearing.OTHER_DATA
    if is_older:
        return _Bearing.OLDER_CUT if new_in_old.is_covered else _Bearing.UNCLEAR
    is_saved_again = not (date or old_date)  # as a file from an editor is
    return _Bearing.NEWER_CUT if old_in_new.is_covered and (is_newer or is_saved_again) else _Bearing.UNCLEAR


def _have_one_origin(one: SourceInfo, other: SourceInfo) -> bool:
    """A path or a feed may serve several regions and filters, so this alone settles nothing."""
    feed, other_feed = ((info.replication.url or "").partition("://")[2].rstrip("/") for info in (one, other))
    return one.location == other.location or (feed == other_feed and bool(feed))
