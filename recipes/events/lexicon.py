"""Builds the shipped lexicon from WordNet's database files and a sentence encoder."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from geolinker.disk.files import read_text
from geolinker.disk.model_files import save_arrays
from geolinker.errors import needs_extra
from geolinker.events.english.lexicon import ENTRY, NOUN_FIELDS, PARTS_OF_SPEECH, SENSE_SLOTS, VECTOR_STEPS

DIMENSIONS = 128

_PART_OF_MARK = {"n": "noun", "v": "verb", "a": "adj", "s": "adj", "r": "adv"}
_PART_OF_DIGIT = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
_BATCH = 256
_LONGEST_GLOSS = 32  # tokens

SynsetId = tuple[str, str]  # part of speech, offset


class RelatedVerb(NamedTuple):
    source: int  # the number of the word that is related to it
    synset: SynsetId
    number: int  # among that synset's words


class Synset(NamedTuple):
    field: int  # the number of WordNet's lexicographer file
    gloss: str
    words: list[str]
    broader: list[SynsetId]
    verbs: list[RelatedVerb]


class WordNet:
    """The single words of WordNet, each with its senses from the commonest to the rarest."""

    def __init__(self, folder: Path) -> None:
        self.synsets: dict[SynsetId, Synset] = {}
        self.senses: dict[str, dict[str, list[SynsetId]]] = defaultdict(dict)
        self.counts: Counter[tuple[str, str, int]] = Counter()
        self.irregular: list[tuple[str, str, str]] = []
        for part in PARTS_OF_SPEECH:
            for row in _rows(folder / f"data.{part}"):
                self.synsets[part, row[0]] = _synset(row)
            for word, _, sense_count, *rest in _rows(folder / f"index.{part}"):
                if word.isalpha():
                    self.senses[word][part] = [(part, offset) for offset in rest[-int(sense_count) :]]
        for part in ("noun", "verb"):
            self.irregular += [(part, form, lemma) for form, lemma, *_ in _rows(folder / f"{part}.exc")]
        for key, number, count in _rows(folder / "cntlist.rev"):
            word, _, rest = key.partition("%")
            self.counts[word, _PART_OF_DIGIT[rest[0]], int(number) - 1] += int(count)

    def weighted(self, word: str, part: str) -> list[tuple[float, SynsetId]]:
        """The word's senses, each with its tagged count, smoothed so that earlier senses weigh more."""
        senses = self.senses[word].get(part, [])
        return [(self.counts[word, part, rank] + 1 / (rank + 1), sense) for rank, sense in enumerate(senses)]

    def root(self, word: str) -> str:
        """The verb that a noun or an adjective derives from: "die" for "death"."""
        if "verb" in self.senses[word]:
            return word
        verbs: dict[str, float] = defaultdict(float)
        for weight, sense in self.weighted(word, "noun") + self.weighted(word, "adj"):
            synset = self.synsets[sense]
            for source, target, number in synset.verbs:
                if synset.words[source] == word:
                    verbs[self.synsets[target].words[number]] += weight
        return max(filter(str.isalpha, verbs), key=verbs.__getitem__, default=word)

    def noun_shares(self, word: str) -> list[float]:
        """How the word's use as a noun divides among `NOUN_FIELDS`."""
        senses = self.weighted(word, "noun")
        total = sum(weight for weight, _ in senses) or 1
        return [
            sum(weight for weight, sense in senses if self.synsets[sense].field in fields) / total
            for fields in NOUN_FIELDS.values()
        ]

    def defined(self, word: str) -> str:
        """The word with the glosses of its two commonest senses."""
        senses = sorted(
            (sense for part in PARTS_OF_SPEECH for sense in self.weighted(word, part)), reverse=True
        )
        return f"{word}: " + "; ".join(self.synsets[sense].gloss for _, sense in senses[:2])

    def event_senses(self, word: str) -> list[SynsetId]:
        """The commonest senses of the word's root as a verb, and of the word as a noun."""
        nouns = self.senses[word].get("noun", [])[: SENSE_SLOTS // 3]
        return [*self.senses[self.root(word)].get("verb", [])[: SENSE_SLOTS - len(nouns)], *nouns]


def build_lexicon(wordnet_folder: Path, encoder: str, output: Path) -> None:
    """Write a lexicon of the words that are common, or that may name an event."""
    with needs_extra("neural", "Building the lexicon"):
        from transformers import AutoTokenizer

    wordnet = WordNet(wordnet_folder)
    # A WordPiece vocabulary lists its words from the commonest to the rarest.
    ranks: dict[str, int] = AutoTokenizer.from_pretrained(encoder).get_vocab()
    tagged = {word for word, _, _ in wordnet.counts}
    words = sorted(
        word
        for word, senses in wordnet.senses.items()
        if word in ranks or word in tagged or "verb" in senses or wordnet.noun_shares(word)[0] > 0.5
    )
    rows = {word: row for row, word in enumerate(words)}
    numbers = {synset: number for number, synset in enumerate(wordnet.synsets, 1)}
    entries = np.zeros(len(words), ENTRY)
    for entry, word in zip(entries, words, strict=True):
        entry["uses"] = [
            sum(weight for weight, _ in wordnet.weighted(word, part)) for part in PARTS_OF_SPEECH
        ]
        entry["noun_shares"] = wordnet.noun_shares(word)
        entry["root"] = rows[wordnet.root(word)]
        entry["rank"] = ranks.get(word, len(ranks))
        for slot, sense in enumerate(wordnet.event_senses(word)):
            entry["senses"][slot] = numbers[sense]
            entry["broader"][slot] = numbers[next(iter(wordnet.synsets[sense].broader), sense)]
        if verbs := wordnet.senses[wordnet.root(word)].get("verb"):
            entry["verb_field"] = wordnet.synsets[verbs[0]].field
    irregular = [
        f"{part} {form} {lemma}"
        for part, form, lemma in wordnet.irregular
        if form.isalpha() and lemma in rows
    ]
    save_arrays(
        output,
        "lexicon",
        {
            "words": " ".join(words).encode(),
            "irregular": "\n".join(irregular).encode(),
            "entries": entries,
            "vectors": _compressed(
                _encoded(words, encoder) + _encoded(list(map(wordnet.defined, words)), encoder)
            ),
        },
    )


def _encoded(texts: list[str], encoder: str) -> NDArray[Any]:
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(encoder), AutoModel.from_pretrained(encoder).eval()
    batches = []
    for start in range(0, len(texts), _BATCH):
        inputs = tokenizer(
            texts[start : start + _BATCH],
            padding=True,
            truncation=True,
            max_length=_LONGEST_GLOSS,
            return_tensors="pt",
        )
        with torch.inference_mode():
            pooled = (model(**inputs).last_hidden_state * inputs["attention_mask"][..., None]).sum(1)
        batches.append(torch.nn.functional.normalize(pooled).numpy())
    return np.concatenate(batches)


def _compressed(vectors: NDArray[Any]) -> NDArray[Any]:
    """Cut to their principal components, at unit length and in one byte a number."""
    vectors = vectors - vectors.mean(0)
    vectors = vectors @ np.linalg.svd(vectors, full_matrices=False).Vh[:DIMENSIONS].T
    quantised: NDArray[Any] = np.round(
        VECTOR_STEPS * vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    )
    return quantised.astype(np.int8)


def _rows(path: Path) -> Iterator[list[str]]:
    """A database file's lines, without the indented licence and without example sentences."""
    return (line.partition('"')[0].split() for line in read_text(path).splitlines() if line[:1].strip())


def _synset(row: list[str]) -> Synset:
    _offset, field, _part, word_count = row[:4]
    pointers_at = 4 + 2 * int(word_count, 16)
    words = [word.partition("(")[0].lower() for word in row[4:pointers_at:2]]
    synset = Synset(int(field), " ".join(row[row.index("|") + 1 :]).strip(";"), words, [], [])
    for at in range(pointers_at + 1, pointers_at + 1 + 4 * int(row[pointers_at]), 4):
        symbol, offset, mark, ends = row[at : at + 4]
        target = (_PART_OF_MARK[mark], offset)
        if symbol == "@":
            synset.broader.append(target)
        elif symbol == "+" and mark == "v":
            synset.verbs.append(RelatedVerb(int(ends[:2], 16) - 1, target, int(ends[2:], 16) - 1))
    return synset
