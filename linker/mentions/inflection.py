"""The gazetteer's form of a name that a language has inflected: Helsingissä is Helsinki."""

from collections.abc import Iterable, Iterator

from geolinker.mentions.evidence import Evidence, Known, Renown
from geolinker.mentions.vocabulary import DATA
from geolinker.names import rules

_LANGUAGES = rules.read_data(DATA / "inflections.toml")
_ENDINGS = {language: rules.split_list(table["endings"]) for language, table in _LANGUAGES.items()}
_SHORTEST_STEM = 4


def base_forms(
    names: Iterable[str], language: str | None, evidence: Evidence
) -> dict[str, tuple[str, Known]]:
    """For each name that is no place's as it stands, the best known place's name that it may be a form of."""
    if language not in _LANGUAGES:
        return {}
    guesses = {name: list(_guesses(name, language)) for name in names}
    known = evidence.look_up(form for name, forms in guesses.items() for form in (name, *forms))
    places = {form: place for form, place in known.items() if place.renown > Renown.BUSINESS}
    bases = {}
    for name, forms in guesses.items():
        if name not in places and (listed := [form for form in forms if form in places]):
            best = max(listed, key=lambda form: places[form].renown)
            bases[name] = best, places[best]
    return bases


def _guesses(name: str, language: str) -> Iterator[str]:
    for ending in _ENDINGS[language]:
        stem = name.removesuffix(ending)
        if stem != name and len(stem) >= _SHORTEST_STEM and stem[-1].isalpha():
            yield stem
            for inflected, plain in _LANGUAGES[language].get("stems", ()):
                if stem.endswith(inflected):
                    yield stem.removesuffix(inflected) + plain
