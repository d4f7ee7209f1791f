"""The rules that no ranking may overrule. Each says which candidates cannot be the answer."""

import numpy as np

from geolinker.arrays import BYTE_VALUES, Mask, among, is_first, ranges, take
from geolinker.gazetteer.records import Trait, has_trait, population_level
from geolinker.kinds import Kind, kinds
from geolinker.linking.areas import within_all
from geolinker.linking.candidates import Candidates
from geolinker.linking.fields import INNER_QUALIFIER, QUALIFIER_SLOTS
from geolinker.linking.geometry import in_country
from geolinker.linking.kind_fit import (
    CLASS_NUMBERS,
    HAS_PARTS,
    IS_CONTAINER,
    IS_DIVISION,
    IS_DIVISION_OF_NOTE,
    IS_LARGE_DIVISION,
    IS_LINE,
    IS_LOC,
    IS_NAMED_AFTER,
    IS_STREET,
    SENSE_FIT,
    Fit,
)
from geolinker.linking.qualifiers import Qualifiers, Verdict
from geolinker.linking.queries import Queries
from geolinker.linking.rivalry import beside
from geolinker.names.cells import is_ordinary_word
from geolinker.names.folding import fold
from geolinker.names.indexing import CODE_ROLES, DERIVED_ROLES, USUAL_ROLES
from geolinker.names.readings import LOOSE_FORMS, PIECE_CUTS, WHOLE_NAME_CUTS, Cut, Form
from geolinker.names.word_comparison import MEANING_WEIGHT

_BUSINESSES = kinds("restaurant shop")
_KNOWN_ABROAD = 1  # `log_interest`: about that of a town of 15,000
_WORLD_FAMOUS = population_level(500_000)

# By what was cut from a name and then by kind: whether the rest can name such a place.
_KINDS_BY_CUT = np.ones((len(Cut), BYTE_VALUES), bool)
_KINDS_BY_CUT[[Cut.MODIFIER, Cut.DIRECTION]] = IS_LOC
_KINDS_BY_CUT[[Cut.POSTCODE, Cut.STREET]] = IS_DIVISION
_KINDS_BY_CUT[[Cut.PART, Cut.EVERYTHING]] = HAS_PARTS
_KINDS_BY_CUT[Cut.CONTENTS] = IS_CONTAINER
_KINDS_BY_CUT[[Cut.NUMBER, Cut.HOUSE]] = IS_STREET
_KINDS_BY_CUT[Cut.HOUSE, [Kind.HAMLET, Kind.SUBURB, Kind.NEIGHBOURHOOD]] = True
_NAMES_A_SIGHT = (SENSE_FIT[:, IS_CONTAINER] == Fit.NAMED).any(axis=1)


def admit(found: Candidates, queries: Queries, qualifiers: Qualifiers | None = None) -> Candidates:
    """The candidates that rules and limits allow, with their verdicts. They must be sorted by query."""
    if not len(found):
        return found
    if qualifiers:
        for slot in QUALIFIER_SLOTS:
            found.matches["verdicts"][:, slot] = qualifiers.judge(
                found.entries, found.matches["qualifiers"][:, slot]
            )
    refused = _of_another_kind(found) | _too_loosely_named(found) | _only_in_the_name(found, queries)
    refused |= _named_after_a_famous_place(found, queries) | _only_a_word(found, queries)
    refused |= _only_a_noun(found, queries) | _outside_its_country(found, queries)
    refused |= _only_a_word_of_a_country(found, queries)
    refused |= (found.matches["verdicts"] == Verdict.ELSEWHERE).any(axis=1)
    return found[~(refused | _out_of_bounds(found, queries))]


def _of_another_kind(found: Candidates) -> Mask:
    entries, matches = found.entries, found.matches
    kind, is_core = entries["kind"], matches["is_core"]
    fit = SENSE_FIT[matches["sense"], kind]
    is_misfit = fit == Fit.WRONG
    has_other_word = (entries["generic"] > 0) & (entries["generic"] != matches["sense"])
    is_akin = np.where(IS_DIVISION[kind], (fit == Fit.NAMED) | ~IS_LARGE_DIVISION[kind], fit == Fit.LOOSE)

    refused = is_misfit & (is_core | (matches["form"] == Form.ALIAS))  # "Vaduz station" is not the town
    refused |= is_misfit & has_other_word & ~IS_LOC[kind]  # "Vaduz Castle" is not Vaduz Castle Hotel
    refused |= is_misfit & IS_NAMED_AFTER[kind]  # the stop at a temple is not the temple
    refused |= is_misfit & (kind == Kind.STATION) & _NAMES_A_SIGHT[matches["sense"]]  # nor is its station
    refused |= is_core & has_other_word & ~is_akin  # Mill Road is not Mill Lane
    # "Vaduz Cathedral" is not whatever else there is called Vaduz.
    refused |= beside(found, is_core & (fit == Fit.VAGUE), is_core & IS_DIVISION_OF_NOTE[kind])
    refused |= (matches["form"] == Form.DEMONYM) & ~IS_DIVISION[kind]
    return np.asarray(refused | ~_KINDS_BY_CUT[matches["cut"], kind])


def _too_loosely_named(found: Candidates) -> Mask:
    """Codes and bare generic words are weak names, and two loosenings of a name are one too many."""
    entries, matches = found.entries, found.matches
    is_cored = entries["generic"] > 0
    is_verbatim = (
        (matches["form"] == Form.EXACT)
        & among(matches["cut"], WHOLE_NAME_CUTS)
        & ~matches["is_core"]
        & ~is_cored
    )
    is_obscure = has_trait(entries, Trait.WORLD) & (found.log_interest < _KNOWN_ABROAD)
    is_known = (IS_DIVISION_OF_NOTE[entries["kind"]] & ~is_obscure) | has_trait(entries, Trait.WIKI)

    refused = among(entries["role"], CODE_ROLES) & ~is_verbatim
    refused |= matches["is_generic"] & ~(is_verbatim & is_known)  # Bath is a city, but Hotel is no hotel
    refused |= is_cored & among(matches["form"], LOOSE_FORMS | {Form.REORDERED})
    # Somewhere in the world, any one describing word is in some name.
    is_described = (matches["form"] == Form.WORDS) & (matches["rarity"] <= MEANING_WEIGHT)
    refused |= is_described & has_trait(entries, Trait.WORLD)
    refused |= is_cored & (matches["cut"] == Cut.CONTENTS) & ~matches["is_core"]
    return np.asarray(refused)


def _only_a_word(found: Candidates, queries: Queries) -> Mask:
    """Alone in a cell, "Phone" is not the village that was once called so. "Hope" may still be the town."""
    entries = found.entries
    is_own_name = among(entries["role"], USUAL_ROLES) & (entries["generic"] == 0)
    is_known = np.where(
        has_trait(entries, Trait.WORLD),
        found.log_interest >= _KNOWN_ABROAD,
        IS_DIVISION_OF_NOTE[entries["kind"]],
    )
    is_meant = (
        is_own_name & (found.matches["form"] == Form.EXACT) & (is_known | has_trait(entries, Trait.NOTED))
    )
    is_meant |= queries.traits["is_upper"][found.queries] & (entries["kind"] == Kind.COUNTRY)  # "CAN"
    return np.asarray(queries.traits["is_bare_word"][found.queries] & ~is_meant)


def _only_a_noun(found: Candidates, queries: Queries) -> Mask:
    """In a text, "the prison" is not the world's Insein Prison, nor "the coast" the Coast Mountains."""
    matches, traits = found.matches, take(queries.traits, found.queries)
    is_whole = (matches["form"] == Form.EXACT) & (matches["cut"] == Cut.NOTHING) & ~matches["is_core"]
    is_taken_for_a_name = (matches["form"] == Form.TRIMMED) | is_whole
    is_noun = traits["is_nominal"] & traits["is_lower"]
    return np.asarray(is_noun & is_taken_for_a_name & has_trait(found.entries, Trait.WORLD))


def _only_a_word_of_a_country(found: Candidates, queries: Queries) -> Mask:
    """The Cayman Islands may be "Cayman", but "United" is not the United Kingdom."""
    entries = found.entries
    refused: Mask = (
        (entries["generic"] > 0) & (found.matches["sense"] == 0) & (entries["kind"] == Kind.COUNTRY)
    )
    refused[refused] = [is_ordinary_word(fold(queries.items[query].cell)) for query in found.queries[refused]]
    return refused


def _only_in_the_name(found: Candidates, queries: Queries) -> Mask:
    """A name that merely contains a town's name is not that town, unless its other words say where it is."""
    kind, matches = found.entries["kind"], found.matches
    cut, verdict = matches["cut"], matches["verdicts"][:, INNER_QUALIFIER]
    is_placed = (verdict == Verdict.INSIDE) | ((verdict == Verdict.NEAR) & ~IS_DIVISION[kind])
    bears_a_towns_name = (kind == Kind.STATION) | IS_NAMED_AFTER[kind]
    is_piece = among(cut, PIECE_CUTS) | among(matches["form"], frozenset({Form.LENGTHENED, Form.WORDS}))

    refused = ~is_placed & ((cut == Cut.END) | ((cut == Cut.START) & IS_LOC[kind]))
    refused |= is_piece & bears_a_towns_name & (SENSE_FIT[matches["sense"], kind] != Fit.NAMED)
    # A temple's gate is not the café that is called Gate.
    refused |= (cut == Cut.START) & queries.traits["is_part"][found.queries] & among(kind, _BUSINESSES)
    # The other way round: "Turku" is not the railway "Helsinki - Turku".
    is_borne_out = (verdict == Verdict.INSIDE) | (verdict == Verdict.NEAR)
    refused |= (matches["form"] == Form.TRIMMED) & (matches["sense"] == 0) & (~is_borne_out | IS_LINE[kind])
    return np.asarray(refused)


def _named_after_a_famous_place(found: Candidates, queries: Queries) -> Mask:
    """Unless a type says so, "Canada" is neither the restaurant of that name nor the Canada Line."""
    entries, matches = found.entries, found.matches
    traits = take(queries.traits, found.queries)
    wanted = traits["place_class"]
    may_be_a_town = (
        (wanted != CLASS_NUMBERS["FAC"]) & (wanted != CLASS_NUMBERS["LINE"]) & (traits["cue"] == 0)
    )
    is_plain = (matches["name"] == 0) & (matches["sense"] == 0) & (matches["cut"] == Cut.NOTHING)
    is_exact = (entries["generic"] == 0) & (matches["form"] == Form.EXACT)
    is_bearer = (entries["population"] >= _WORLD_FAMOUS) | (entries["kind"] == Kind.COUNTRY)
    is_famous = np.isin(
        found.queries, found.queries[is_bearer & is_plain & is_exact & ~among(entries["role"], DERIVED_ROLES)]
    )
    is_famous |= traits["is_household_name"]
    has_own_fame = has_trait(entries, Trait.WIKI) & is_exact
    return np.asarray(is_famous & may_be_a_town & is_plain & ~has_own_fame & ~IS_LOC[entries["kind"]])


def _outside_its_country(found: Candidates, queries: Queries) -> Mask:
    """Malta International Airport is not the Malta Airport of a village in Montana."""
    entries, is_core = found.entries, found.matches["is_core"] & (found.matches["cut"] == Cut.NOTHING)
    is_country = is_core & (entries["kind"] == Kind.COUNTRY) & among(entries["role"], USUAL_ROLES)
    countries = np.zeros(len(queries), entries.dtype["country"])
    countries[found.queries[is_country]] = entries["country"][is_country]
    said = countries[found.queries]
    is_facility = is_core & has_trait(entries, Trait.WORLD) & ~IS_LOC[entries["kind"]]
    is_facility &= ~queries.traits["is_limited"][found.queries]
    return np.asarray(is_facility & (said != b"") & ~in_country(entries, said))


def _out_of_bounds(found: Candidates, queries: Queries) -> Mask:
    with_same_areas: dict[int, list[int]] = {}
    is_asked = is_first(found.queries) & queries.traits["is_limited"][found.queries]
    for number in found.queries[is_asked].tolist():
        with_same_areas.setdefault(id(queries.items[number].areas), []).append(number)
    outside = np.zeros(len(found), bool)
    for numbers in with_same_areas.values():
        starts = found.queries.searchsorted(numbers)
        rows = ranges(starts, found.queries.searchsorted(numbers, "right") - starts)
        outside[rows] = ~within_all(queries.items[numbers[0]].areas, take(found.entries, rows))
    return outside
