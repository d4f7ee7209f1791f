"""What each shipped tagger is trained on."""

from collections.abc import Container, Iterable, Sequence
from pathlib import Path

from geolinker.mentions.tagging.lexicon import Arrays, Lexicon
from geolinker.mentions.tagging.network import NAME, ORGANISATION, PERSON
from geolinker.mentions.tagging.tagger import MULTILINGUAL, WITH_SUDACHI, WITHOUT_SUDACHI, tokenizer_of
from recipes.mentions import invented
from recipes.mentions.corpora import JAPANESE, Corpus, Style, multilingual_corpora
from recipes.mentions.encoding import encode
from recipes.mentions.examples import Example, examples_of
from recipes.mentions.fitting import Settings, fit
from recipes.mentions.places import named_elements
from recipes.mentions.variation import Sort, names_by_sort, recased, with_other_names

_JAPANESE = Settings(
    epochs=16, width=128, dilations=(1, 2, 4, 1), feature_width=32, batch=1024,
    dropout=0.3, word_dropout=0.8, feature_dropout=0.25, learning_rate=0.007,
)  # fmt: skip
SETTINGS = {
    MULTILINGUAL: Settings(epochs=8),
    WITH_SUDACHI: _JAPANESE,
    WITHOUT_SUDACHI: _JAPANESE._replace(epochs=10),
}

_INVENTED = {"en": 40_000, "de": 4_000, "fr": 1_000, "es": 1_000, "zh": 2_000, "ja": 20_000}  # sentences
_TOWNS_AMONG_NAMES = ("da", "de", "en", "es", "fr", "nl", "pt", "sv")  # where a name seldom changes its form


def train_tagger(name: str, data: Path, lexicon: Lexicon, without: Container[str] = ()) -> Arrays:
    """`without` are languages to leave out, to measure what transfers to them."""
    tokenizer = tokenizer_of(name, lexicon)
    examples = (
        multilingual_examples(data, lexicon, without)
        if name == MULTILINGUAL
        else japanese_examples(data, lexicon)
    )
    return fit(encode(examples, tokenizer, lexicon), tokenizer.vectors, SETTINGS[name])


def multilingual_examples(data: Path, lexicon: Lexicon, without: Container[str] = ()) -> list[Example]:
    real = _real(multilingual_corpora(without), data, lexicon)
    patterns = {
        code: invented.Patterns(code, invented.world_slots(code), seed=0)
        for code in ("en", "de", "fr", "es", "zh")
    }
    written = [
        Example(
            *own.fill("sentence"),
            code,
            ("NOM", "TRANS_NOM", ORGANISATION) if code == "en" else (),
            weight=0.12,
        )
        for code, own in patterns.items()
        for _ in range(_INVENTED[code])
    ]
    names = _swappable(real)
    for (language, label, classes), own in names.items():
        if language in _TOWNS_AMONG_NAMES and (label == PERSON or "LOC" in classes):
            slot, count = ("namesake", len(own) // 8) if label == PERSON else ("town", len(own))
            own += [patterns["en"].fill(slot)[0] for _ in range(count)]
    clean = [e for e in real if e.style != Style.NOISY and any(mark.label == NAME for mark in e.marks)]
    swapped = [
        example for seed in range(2) for example in with_other_names(clean, names, weight=0.15, seed=seed)
    ]
    cased = [*recased(real, share=0.2, weight=0.25), *recased(written, share=0.25, weight=0.6)]
    return [*real, *written, *swapped, *cased]


def japanese_examples(data: Path, lexicon: Lexicon) -> list[Example]:
    real = _real(JAPANESE, data, lexicon)
    japan = named_elements(data / "japan/japan.osm.pbf")
    patterns = invented.Patterns("ja", invented.japanese_names(japan), seed=0)
    written = [Example(*patterns.fill("sentence"), "ja", weight=0.05) for _ in range(_INVENTED["ja"])]
    gold = [example for example in real if example.style == Style.WANTED]
    names = _swappable(gold)
    facilities, locations = names[Sort("ja", NAME, ("FAC",))], names[Sort("ja", NAME, ("LOC",))]
    facilities += [patterns.fill("site")[0] for _ in range(2 * len(facilities))]
    locations += [patterns.fill(slot)[0] for slot in ("town", "foreign") for _ in range(len(locations) // 2)]
    swapped = [
        example for seed in range(8) for example in with_other_names(gold, names, weight=0.05, seed=seed)
    ]
    return [*real, *written, *swapped]


def _real(corpora: Iterable[Corpus], data: Path, lexicon: Lexicon) -> list[Example]:
    return [example for corpus in corpora for example in examples_of(corpus, corpus.taught(data), lexicon)]


def _swappable(examples: Sequence[Example]) -> dict[Sort, list[str]]:
    names = names_by_sort([example for example in examples if example.style == Style.WANTED])
    return {sort: own for sort, own in names.items() if sort.label in (NAME, PERSON)}
