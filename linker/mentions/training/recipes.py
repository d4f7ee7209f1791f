"""What each shipped tagger is trained on."""

from collections.abc import Mapping, Sequence

from geolinker.documents.model import Document
from geolinker.mentions.training import invented
from geolinker.mentions.training.examples import ALL_BUT_NAMES, PLACES, Corpus, Example, Teacher, examples_of
from geolinker.mentions.training.fitting import Settings

TEACHER = "dslim/bert-base-NER"
SETTINGS = {"en": Settings(epochs=20), "ja": Settings(epochs=14), "ja-script": Settings(epochs=12)}

Corpora = Mapping[Corpus, Sequence[Document]]


def english_examples(corpora: Corpora, names: invented.Slots, teacher: Teacher) -> list[Example]:
    real = [example for item in corpora.items() for example in examples_of(*item, teacher)]
    patterns = invented.Patterns("en", names, seed=0)
    written = [Example(*patterns.fill("sentence"), ALL_BUT_NAMES, 0, 0.1) for _ in range(25_000)]

    def some(*slots: str) -> list[str]:
        return [patterns.fill(slot)[0] for slot in slots for _ in range(1000)]

    others = {
        ("LOC",): some("town", "town", "area", "feature"),
        ("FAC",): some("facility"),
        ("LINE",): some("street", "river"),
        PLACES: some("town", "town", "area", "feature", "facility", "street"),
    }
    swapped = [example for seed in range(4) for example in invented.with_other_names(real, others, 0.12, seed)]
    return [*real, *written, *swapped, *invented.recased([*real, *written[:8000]], 0.08)]


def japanese_examples(corpora: Corpora, names: invented.Slots) -> list[Example]:
    real = [example for item in corpora.items() for example in examples_of(*item)]
    patterns = invented.Patterns("ja", names, seed=0)
    written = [Example(*patterns.fill("sentence"), (), 0, 0.15) for _ in range(12_000)]
    others: dict[tuple[str, ...], list[str]] = {}
    for example in (*real, *written[:1500]):
        for mark in example.marks:
            if mark.label and len(mark.classes) == 1:
                others.setdefault(mark.classes, []).append(example.text[mark.start : mark.end])
    swapped = [example for seed in range(3) for example in invented.with_other_names(real, others, 0.15, seed)]
    # Most sentences name no place, and teach little.
    return [*(e if e.marks else e._replace(weight=e.weight / 2) for e in real), *written, *swapped]
