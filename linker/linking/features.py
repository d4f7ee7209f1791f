"""What the ranker sees of a candidate, apart from its context: its name, its kind and its standing.

Nothing here depends on an id, an area or a count of tags, which say more about an extract than about a place.
The divisor or cap beside a feature only brings it to about the range from 0 to 1.
"""

import numpy as np
import numpy.typing as npt

from geolinker.arrays import BYTE_VALUES, Floats, Indexes, Mask, among, reduce_runs, take
from geolinker.gazetteer.records import Trait, has_trait, population_level
from geolinker.kinds import kinds
from geolinker.linking.articles import Article
from geolinker.linking.candidates import Candidates
from geolinker.linking.fields import COUNTRY_NUMBERS, INNER_QUALIFIER, OUTER_QUALIFIER, country_numbers
from geolinker.linking.kind_fit import CLASS_NUMBERS, CLASS_OF_KIND, MAIN_KIND, SENSE_FIT, Fit
from geolinker.linking.plain_odds import nearness
from geolinker.linking.qualifiers import NO_QUALIFIER, Verdict
from geolinker.linking.queries import ENGLISH, SPEAKERS, Queries
from geolinker.linking.rivalry import rivalry_features
from geolinker.names.indexing import Role
from geolinker.names.readings import LOOSE_FORMS, Cut, Form

Features = dict[str, Floats | Mask]

_KIND_GROUPS = {
    "country": "continent country",
    "state": "state",
    "county": "county",
    "municipality": "municipality",
    "city": "city",
    "town": "town",
    "village": "village",
    "quarter": "suburb neighbourhood",
    "hamlet": "hamlet locality",
    "region": "region island sea",
    "nature": "bay lake mountain pass valley cape beach waterfall spring forest nature_reserve landform",
    "station": "station",
    "terminal": "airport port bus_station",
    "named after": "stop parking entrance sign junction",
    "worship": "shrine temple church worship",
    "sight": "castle historic museum zoo attraction park square tower dam theatre sport bath",
    "business": "hotel restaurant shop office industry",
    "institution": "school university library hospital government market",
    "river": "river",
    "street": "street highway path bridge tunnel",
    "route": "railway bus_route ferry_route cableway",
}
_GROUP_OF_KIND = np.full(BYTE_VALUES, len(_KIND_GROUPS), np.uint8)
for _number, _labels in enumerate(_KIND_GROUPS.values()):
    _GROUP_OF_KIND[list(kinds(_labels))] = _number

_QUERY_TRAITS = (
    "is_nominal",
    "is_deictic",
    "is_generic",
    "is_part",
    "is_definite",
    "is_owned",
    "is_upper",
    "is_lower",
    "is_limited",
)
_PLACE_TRAITS = (
    Trait.WIKI,
    Trait.CAPITAL,
    Trait.FORMER,
    Trait.CHAIN,
    Trait.NOTED,
    Trait.WORLD,
    Trait.NATIONAL_CAPITAL,
)
_FEWEST_PEOPLE = population_level(100)
_KNOWN_EVERYWHERE = 1.8  # `log_interest`: about that of a town of 60,000
_DOUBTED_LOG_ODDS = 7  # about those of a city of 150,000 with nothing for or against it
_SURE_LOG_ODDS = 12  # beyond this, only the lead over rivals matters
_HOPELESS_LOG_ODDS = -6  # below this, all are alike
BEHIND_UNIT = 3  # log odds, of "behind on the odds"
_MOST_SUPPORT = 20  # log odds
_LEAST_PRIOR, _LEAST_ODDS = 1e-5, 1e-4  # these keep the logarithms finite
_LETTERS_PER_IDEOGRAPH = 2.5
_ORDINARY_LANGUAGES = 4  # up to this many says only how diligently an area is mapped

# By a query's language, and then by a country's code as a number.
_IS_SPOKEN = np.zeros((len(SPEAKERS) + 1, COUNTRY_NUMBERS), bool)
for _number, _codes in enumerate(SPEAKERS.values(), 1):
    _IS_SPOKEN[_number, country_numbers(np.array(_codes.split(), "S2"))] = True


def candidate_features(queries: Queries, candidates: Candidates) -> Features:
    """The candidates must be in the order of their queries."""
    counts = np.bincount(candidates.queries, minlength=len(queries))
    return (
        _name_features(candidates)
        | _place_features(candidates)
        | _query_features(queries, candidates)
        | _setting_features(queries, candidates)
        | _support_features(candidates, counts)
        | rivalry_features(candidates, counts)
    )


def _one_hot(prefix: str, names: dict[int, str], values: npt.NDArray[np.integer]) -> Features:
    rows = np.array(list(names), values.dtype)[:, None] == values.copy()
    return {f"{prefix} {name.lower()}": row for name, row in zip(names.values(), rows, strict=True)}


# The names of one-hot features, by value. The value 0 is the usual one, and has no feature.
_FORMS, _CUTS, _ROLES, _FITS = ({m.value: m.name for m in enum if m.value} for enum in (Form, Cut, Role, Fit))
_CLASSES = {number: str(name) for name, number in CLASS_NUMBERS.items()}
_VERDICTS = {verdict.value: verdict.name for verdict in (Verdict.DOUBTFUL, Verdict.NEAR, Verdict.INSIDE)}


def _name_features(candidates: Candidates) -> Features:
    entries, matches = candidates.entries, candidates.matches
    is_cored = entries["generic"] > 0
    verdict = matches["verdicts"][:, INNER_QUALIFIER]
    has_qualifier = matches["qualifiers"][:, INNER_QUALIFIER] != NO_QUALIFIER
    letters = np.where(matches["is_unspaced"], _LETTERS_PER_IDEOGRAPH, 1) * matches["length"]
    return {
        **_one_hot("form", _FORMS, matches["form"]),
        **_one_hot("cut", _CUTS, matches["cut"]),
        **_one_hot("role", _ROLES, entries["role"]),
        **_one_hot("sense", _FITS, SENSE_FIT[matches["sense"], entries["kind"]]),
        **_one_hot("qualifier", _VERDICTS, verdict),
        "qualifier unknown": has_qualifier & (verdict == Verdict.UNKNOWN),
        "outer qualifier": matches["verdicts"][:, OUTER_QUALIFIER] / 2,
        "part of": candidates.is_part_of,
        "query without its generic": matches["is_core"],
        "name without its generic": is_cored,
        "same generic": is_cored & (entries["generic"] == matches["sense"]),
        "same spelling": (entries["spelling"] == matches["spelling"]) & (matches["spelling"] > 0),
        "inexact": among(matches["form"], LOOSE_FORMS),
        "edits": np.minimum(matches["edits"], 4) / 2,
        "unlikeness": 3 * (1 - matches["similarity"]),
        "left out": 2 * (1 - matches["coverage"]),
        "shortness": 4 / (1 + letters),
        "unspaced": matches["is_unspaced"],
        "later name": matches["name"] > 0,
        "nearness": matches["nearness"],
        "rarity": np.minimum(matches["rarity"], 20) / 10,
        "a part that it has": matches["part_fit"] > 0,
        "a part that it lacks": matches["part_fit"] < 0,
        "visits since": matches["visits_since"] / 2,
        "host's mentions": np.log1p(matches["host_mentions"], dtype=np.float32) / 2,
        "named again later": matches["is_revisited"],
    }


def _place_features(candidates: Candidates) -> Features:
    entries = candidates.entries
    flags = entries["flags"].copy()
    return {
        **_one_hot("kind", dict(enumerate(_KIND_GROUPS)), _GROUP_OF_KIND[entries["kind"]]),
        **_one_hot("class", _CLASSES, CLASS_OF_KIND[entries["kind"]]),
        **{f"has {str(trait.name).lower()}": flags & trait.value > 0 for trait in _PLACE_TRAITS},
        "population": np.maximum(entries["population"] - float(_FEWEST_PEOPLE), 0) / _FEWEST_PEOPLE,
        "interest": candidates.log_interest / 2,
        "languages": np.log(np.clip(entries["languages"] / _ORDINARY_LANGUAGES, 1, 4)),
    }


def _query_features(queries: Queries, candidates: Candidates) -> Features:
    traits = take(queries.traits, candidates.queries)
    entries = candidates.entries
    kind, wanted_class = entries["kind"], traits["place_class"]
    is_said = SENSE_FIT[candidates.matches["sense"], kind] == Fit.NAMED  # a generic word outweighs a type
    return {
        **{name.replace("_", " "): traits[name] for name in _QUERY_TRAITS},
        **_one_hot("wanted", _CLASSES, wanted_class),
        **_one_hot("cue", _FITS, SENSE_FIT[traits["cue"], kind]),
        "the very kind": (MAIN_KIND[traits["cue"]] == kind)
        | (MAIN_KIND[candidates.matches["sense"]] == kind),
        "with an article": traits["article"] == Article.WITH,
        "in a text": traits["mentions"] > 0,
        "right class": wanted_class == CLASS_OF_KIND[kind],
        "wrong class": (wanted_class != 0) & (wanted_class != CLASS_OF_KIND[kind]) & ~is_said,
    }


def _setting_features(queries: Queries, candidates: Candidates) -> Features:
    """What the text's language and the choice of layers say about where a place is likely to be."""
    entries, language = candidates.entries, queries.traits["language"][candidates.queries]
    is_spoken = _IS_SPOKEN[language, country_numbers(entries["country"])]
    is_abroad = has_trait(entries, Trait.WORLD | Trait.OUTSIDE)
    return {
        "speaks the language": is_spoken,
        "speaks another language": (language > 0) & (entries["country"] != b"") & ~is_spoken,
        "in English": language == ENGLISH,
        "in another language": (language > 0) & (language != ENGLISH),
        "beyond the extracts": is_abroad * _obscurity(queries, candidates) * queries.has_own_layers,
        "near the extracts": is_abroad * nearness(entries, queries.extent),
        "no world": np.full(len(entries), not queries.has_world),
    }


def _obscurity(queries: Queries, candidates: Candidates) -> Floats:
    """0 for a place that is well known or that its query points to, which no extract makes less likely."""
    is_pointed_to = candidates.matches["verdicts"][:, INNER_QUALIFIER] == Verdict.INSIDE
    is_pointed_to |= queries.traits["is_limited"][candidates.queries]
    known = candidates.log_interest - among(candidates.matches["form"], LOOSE_FORMS)
    return np.asarray(np.clip(_KNOWN_EVERYWHERE - known, 0, 1) * ~is_pointed_to, np.float32)


def _support_features(candidates: Candidates, counts: Indexes) -> Features:
    """See coincidence.py. Their sum with the prior is the log odds of a plain Bayesian guess."""
    matches = candidates.matches
    is_weighed = matches["prior"] > 0
    log_prior = np.log(matches["prior"] + _LEAST_PRIOR)
    supports = {name: matches[f"{name}_support"] for name in ("local", "state", "country")}
    log_odds = np.log(matches["odds"] + _LEAST_ODDS) + np.log1p(
        sum(np.expm1(np.minimum(support, _MOST_SUPPORT)) for support in supports.values())
    )
    lead = reduce_runs(np.maximum, log_odds, counts)[candidates.queries]
    behind = lead - log_odds
    beyond_doubt = np.clip(lead, _DOUBTED_LOG_ODDS, _SURE_LOG_ODDS) - _DOUBTED_LOG_ODDS
    return {
        "log odds": np.maximum(np.minimum(lead, _SURE_LOG_ODDS) - behind, _HOPELESS_LOG_ODDS)
        / 4
        * is_weighed,
        "lead beyond doubt": beyond_doubt / 4 * is_weighed,
        "prior": matches["prior"],
        "log prior": log_prior / 5,
        **{f"{name} support": np.log1p(support) for name, support in supports.items()},
        "behind on the odds": np.minimum(behind, 10) / BEHIND_UNIT * is_weighed,
        "found by its setting": ~is_weighed,
    }
