"""The rules that no ranking may overrule. Each says which candidates cannot be the answer."""

import numpy as np

from geolinker.documents.kinds import Kind
from geolinker.gazetteer.records import Trait
from geolinker.linking.areas import within_all
from geolinker.linking.candidates import Candidates, take
from geolinker.linking.kind_fit import (
    CLASS_NUMBERS,
    HAS_PARTS,
    IS_CONTAINER,
    IS_DIVISION,
    IS_LOC,
    IS_NAMED_AFTER,
    IS_STREET,
    SENSE_FIT,
    Fit,
)
from geolinker.linking.qualifiers import Qualifiers, Verdict
from geolinker.linking.queries import Queries
from geolinker.linking.ragged import Mask, ranges
from geolinker.names.indexing import Role
from geolinker.names.readings import Cut, Form

_WORLD_FAMOUS = 57  # half a million people, on the scale of an entry's population

_KINDS_BY_CUT = np.ones((len(Cut), 256), bool)
_KINDS_BY_CUT[[Cut.MODIFIER, Cut.DIRECTION]] = IS_LOC
_KINDS_BY_CUT[[Cut.POSTCODE, Cut.STREET]] = IS_DIVISION
_KINDS_BY_CUT[Cut.PART] = HAS_PARTS
_KINDS_BY_CUT[[Cut.CONTENTS, Cut.EVERYTHING]] = IS_CONTAINER
_KINDS_BY_CUT[[Cut.NUMBER, Cut.HOUSE]] = IS_STREET
_KINDS_BY_CUT[Cut.HOUSE, [Kind.HAMLET, Kind.SUBURB, Kind.NEIGHBOURHOOD]] = True


def admit(found: Candidates, queries: Queries, qualifiers: Qualifiers | None = None) -> Candidates:
    """The candidates that rules and limits allow, with their verdicts. They must be sorted by query."""
    if not len(found):
        return found
    if qualifiers:
        for slot in range(2):
            found.matches["verdicts"][:, slot] = qualifiers.judge(
                found.entries, found.matches["qualifiers"][:, slot]
            )
    refused = _of_another_kind(found) | _too_loosely_named(found) | _only_in_the_name(found)
    refused |= _named_after_a_famous_place(found, queries)
    refused |= (found.matches["verdicts"] == Verdict.ELSEWHERE).any(axis=1)
    return found[~(refused | _out_of_bounds(found, queries))]


def _of_another_kind(found: Candidates) -> Mask:
    entries, matches = found.entries, found.matches
    kind, is_core = entries["kind"], matches["is_core"]
    fit = SENSE_FIT[matches["sense"], kind]
    is_misfit = fit == Fit.WRONG
    has_other_word = (entries["generic"] > 0) & (entries["generic"] != matches["sense"])
    is_akin = np.where(IS_DIVISION[kind], (fit == Fit.NAMED) | (kind > Kind.COUNTY), fit == Fit.LOOSE)

    refused = is_misfit & (is_core | (matches["form"] == Form.ALIAS))  # "Vaduz station" is not the town
    refused |= is_misfit & has_other_word & ~IS_LOC[kind]  # "Vaduz Castle" is not Vaduz Castle Hotel
    refused |= is_misfit & IS_NAMED_AFTER[kind]  # the stop at a temple is not the temple
    refused |= is_core & has_other_word & ~is_akin  # Mill Road is not Mill Lane
    refused |= (matches["form"] == Form.DEMONYM) & ~IS_DIVISION[kind]
    return np.asarray(refused | ~_KINDS_BY_CUT[matches["cut"], kind])


def _too_loosely_named(found: Candidates) -> Mask:
    """Codes and bare generic words are weak names, and two loosenings of a name are one too many."""
    entries, matches = found.entries, found.matches
    is_cored = entries["generic"] > 0
    is_verbatim = (
        (matches["form"] == Form.EXACT) & (matches["cut"] <= Cut.QUALIFIER) & ~matches["is_core"] & ~is_cored
    )
    is_known = (entries["kind"] <= Kind.VILLAGE) | (entries["flags"] & Trait.WIKI > 0)

    refused = (entries["role"] >= Role.CODE) & ~is_verbatim
    refused |= matches["is_generic"] & ~(is_verbatim & is_known)  # Bath is a city, but Hotel is no hotel
    refused |= is_cored & (matches["form"] >= Form.REORDERED)
    refused |= is_cored & (matches["cut"] == Cut.CONTENTS) & ~matches["is_core"]
    return np.asarray(refused)


def _only_in_the_name(found: Candidates) -> Mask:
    """A name that merely contains a town's name is not that town, unless its other words say where it is."""
    kind, matches = found.entries["kind"], found.matches
    cut, verdict = matches["cut"], matches["verdicts"][:, 0]
    is_placed = (verdict == Verdict.INSIDE) | ((verdict == Verdict.NEAR) & ~IS_DIVISION[kind])
    bears_a_towns_name = (kind == Kind.STATION) | IS_NAMED_AFTER[kind]
    is_piece = (cut > Cut.OPERATOR) & (cut != Cut.EVERYTHING)

    refused = ~is_placed & ((cut == Cut.END) | ((cut == Cut.START) & IS_LOC[kind]))
    refused |= is_piece & bears_a_towns_name & (SENSE_FIT[matches["sense"], kind] != Fit.NAMED)
    # The other way round: "Turku" is not the railway "Helsinki - Turku".
    refused |= (
        (matches["form"] == Form.TRIMMED) & (matches["sense"] == 0) & ((verdict <= 0) | (kind >= Kind.RIVER))
    )
    return np.asarray(refused)


def _named_after_a_famous_place(found: Candidates, queries: Queries) -> Mask:
    """Unless a type says so, "Canada" is neither the restaurant of that name nor the Canada Line."""
    entries, matches = found.entries, found.matches
    traits, fame = take(queries.traits, found.queries), take(queries.fame, found.queries)
    is_famous = (fame["population"] >= _WORLD_FAMOUS) | (fame["kind"] == Kind.COUNTRY)
    may_be_a_town = (traits["place_class"] <= CLASS_NUMBERS["LOC"]) & (traits["cue"] == 0)
    is_plain = (matches["name"] == 0) & (matches["sense"] == 0) & (matches["cut"] == Cut.NOTHING)
    has_own_fame = (
        (entries["flags"] & Trait.WIKI > 0) & (entries["generic"] == 0) & (matches["form"] == Form.EXACT)
    )
    return np.asarray(is_famous & may_be_a_town & is_plain & ~has_own_fame & ~IS_LOC[entries["kind"]])


def _out_of_bounds(found: Candidates, queries: Queries) -> Mask:
    with_same_areas: dict[int, list[int]] = {}
    for number in np.unique(found.queries).tolist():
        if areas := queries.items[number].areas:
            with_same_areas.setdefault(id(areas), []).append(number)
    outside = np.zeros(len(found), bool)
    for numbers in with_same_areas.values():
        starts = found.queries.searchsorted(numbers)
        rows = ranges(starts, found.queries.searchsorted(numbers, "right") - starts)
        outside[rows] = ~within_all(queries.items[numbers[0]].areas, take(found.entries, rows))
    return outside
