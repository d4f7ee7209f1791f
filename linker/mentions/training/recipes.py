"""What each shipped tagger is trained on."""

from collections.abc import Mapping, Sequence

from geolinker.documents.model import Document
from geolinker.mentions.training import invented
from geolinker.mentions.training.examples import PLACES, Corpus, Example, Teacher, examples_of
from geolinker.mentions.training.fitting import Settings

TEACHER = "dslim/bert-base-NER"
SETTINGS = {
    "en": Settings(epochs=18),
    "ja": Settings(epochs=22, dropout=0.25, word_dropout=0.45, learning_rate=0.005, weight_decay=0.2),
    "ja-script": Settings(epochs=11, word_dropout=0.4, learning_rate=0.005, weight_decay=0.2),
}

Corpora = Mapping[Corpus, Sequence[Document]]


def english_examples(corpora: Corpora, names: invented.Slots, teacher: Teacher) -> list[Example]:
    real = [example for item in corpora.items() for example in examples_of(*item, teacher)]
    patterns = invented.Patterns("en", names, seed=0)
    written = [Example(*patterns.fill("sentence"), ("NOM", "TRANS_NOM"), 0, 0.1) for _ in range(30_000)]

    def some(*slots: str) -> list[str]:
        return [patterns.fill(slot)[0] for slot in slots for _ in range(1000)]

    others = {
        ("LOC",): some("town", "town", "area", "feature"),
        ("FAC",): some("facility"),
        ("LINE",): some("street", "river"),
        ("PERSON",): some("person", "surname"),
        PLACES: some("town", "town", "area", "feature", "facility", "street"),
    }
    swapped = [
        example for seed in range(4) for example in invented.with_other_names(real, others, 0.12, seed)
    ]
    return [*real, *written, *swapped, *invented.recased([*real, *written[:8000]], 0.08)]


def japanese_examples(corpora: Corpora, names: invented.Slots) -> list[Example]:
    real = [example for item in corpora.items() for example in examples_of(*item)]
    patterns = invented.Patterns("ja", names, seed=0)
    return real + [Example(*patterns.fill("sentence"), (), 0, 0.06) for _ in range(12_000)]
