"""Build the lexicons from openly licensed word statistics. linker/mentions/data/NOTICE.md has the credits."""

import gzip
import json
import math
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import cache
from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

from geolinker.mentions.languages.language import described_languages, language_of
from geolinker.mentions.ranks import (
    TOWN_RANK,
)
from geolinker.mentions.tagging.lexicon import WORD_START, Arrays, Table, hash_of
from geolinker.mentions.tagging.phrases import STRONGEST, Phrase, spelling_of
from geolinker.mentions.tagging.tokens import ANY_LANGUAGE, brown_ancestor
from geolinker.names.characters import HAN, KANA
from recipes.mentions import likeness, places
from recipes.mentions.corpora import multilingual_corpora
from recipes.mentions.likeness import Scored

ENCODER = "FacebookAI/xlm-roberta-base"
VECTOR_STEPS = 2  # to one standard deviation; coarse numbers compress well

_DIMENSIONS = 112
_MAIN_SCRIPTS = re.compile(f"[\0-\u04ff\u1e00-\u206f{WORD_START}\u3000-\u303f{HAN}{KANA}가-힣\uff00-\uffef]+")
_SYLLABLES = re.compile(f"[{HAN}가-힣]{{2,8}}")
_OTHER_PIECES = 15_000  # the commonest, of the other scripts
_COMMON_WORDS = 25_000  # of each language, with a frequency
_OWN_WORDS = 60_000  # of each language, with a likeness of their own
_LEAST_NAME_PROBABILITY = 0.3  # of a rarer word that is kept
_LIKENESS_STEPS = (0.02, 0.06, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95)
_SHARED_VECTOR_WEIGHT = 0.3  # in a small pipeline, a rare word has the vector of a common one
_ENGLISH_WORDS = 130_000
_BROWN_DEPTH = 15
_UNSEEN = -20  # the log probability of an English word that is not listed
_JAPANESE_WORDS = 300_000
_CHINESE_WORDS = 150_000


def multilingual_lexicon(data: Path, pipelines: Path, without: Container[str] = ()) -> Arrays:
    """Word pieces with their vectors, and four tables.

    - phrases: a Phrase for each place name, and for each Chinese and Korean word
    - likeness: how like a place, a person and a firm a word is, in its own language and in any
    - frequency: how common a word is in each language, from 1 up
    - english: an English word's Brown cluster, and how often it has a capital

    The languages in `without` give no labels and no vectors, as Italian gives none.
    """
    languages = list(described_languages())
    japan = places.named_elements(data / "japan/japan.osm.pbf")
    names = [*places.world_names(languages), *places.japanese_divisions(japan)]
    towns = {name for name, rank in names if rank >= TOWN_RANK}
    labels = likeness.word_labels(multilingual_corpora(without), data)
    scores = {
        code: likeness.scored(code, pipelines, labels, sorted(towns))
        for code in likeness.PIPELINES
        if code not in without
    }
    unspaced = [scores.pop(code) for code in list(scores) if not language_of(code).is_spaced]
    return {
        **_pieces(),
        **_phrases(names, unspaced).arrays("phrases"),
        **_table(_likenesses(scores)).arrays("likeness"),
        **_table(_frequencies(languages)).arrays("frequency"),
        **_table(_english()).arrays("english"),
    }


def _table(rows: Iterable[tuple[str, list[int]]]) -> Table:
    return Table.of({hash_of(key): row for key, row in rows})


def _pieces() -> Arrays:
    from huggingface_hub import hf_hub_download
    from safetensors import safe_open

    tokenizer = json.loads(Path(hf_hub_download(ENCODER, "tokenizer.json")).read_text(encoding="utf-8"))
    pieces = {piece: (row, score) for row, (piece, score) in enumerate(tokenizer["model"]["vocab"]) if score}
    others = islice((piece for piece in pieces if not _MAIN_SCRIPTS.fullmatch(piece)), _OTHER_PIECES)
    kept = sorted([*filter(_MAIN_SCRIPTS.fullmatch, pieces), *others])
    with safe_open(hf_hub_download(ENCODER, "model.safetensors"), "np") as weights:
        vectors = weights.get_tensor("roberta.embeddings.word_embeddings.weight")
    return {
        "pieces": np.frombuffer("\0".join(kept).encode(), np.uint8),
        "piece_vectors": _reduced(vectors[[pieces[piece][0] for piece in kept]]),
        "piece_rarity": np.array([0, *(round(-pieces[piece][1]) for piece in kept)], np.uint8),
    }


def _reduced(vectors: npt.NDArray[np.float32]) -> npt.NDArray[np.int8]:
    """The principal components in whole steps, after a row of zeros."""
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)
    unit -= unit.mean(0)
    reduced = unit @ np.linalg.eigh(unit.T @ unit)[1][:, : -_DIMENSIONS - 1 : -1]
    reduced /= np.sqrt(reduced.std(0))  # or the first few, which mostly tell scripts apart, would dominate
    steps = np.round(reduced * (VECTOR_STEPS / reduced.std())).clip(-127, 127).astype(np.int8)
    return np.vstack([np.zeros_like(steps[:1]), steps])


def _phrases(names: Iterable[places.Named], unspaced: Iterable[Scored]) -> Table:
    phrases: dict[int, Phrase] = {}

    def add(words: str, phrase: Phrase) -> None:
        if hashed := spelling_of(words).hash:
            phrases[hashed] = Phrase(*map(max, phrase, phrases.get(hashed, phrase)))

    for name, rank in names:
        if len(name) > 1 and _MAIN_SCRIPTS.fullmatch(name):
            add(name, Phrase(place_rank=rank))
    for words, probabilities in unspaced:
        for word, (place, person, _) in islice(
            zip(words, probabilities.tolist(), strict=True), _CHINESE_WORDS
        ):
            if _SYLLABLES.fullmatch(word):
                add(
                    word,
                    Phrase(
                        like_place=int(place * STRONGEST), like_person=int(person * STRONGEST), frequency=1
                    ),
                )
    for line in (files("jieba") / "dict.txt").read_text(encoding="utf-8").splitlines():
        word, count, tag = line.split()
        is_place, is_person = tag == "ns", tag in ("nr", "nrfg")
        frequency = min(STRONGEST, int(1.5 * math.log10(int(count))))
        if _SYLLABLES.fullmatch(word) and (frequency or is_place):
            add(
                word,
                Phrase(
                    like_place=STRONGEST * is_place,
                    like_person=is_person * (STRONGEST // 2),
                    frequency=frequency,
                ),
            )
    return Table.of(phrases)


def _likenesses(scores: Mapping[str, Scored]) -> Iterator[tuple[str, list[int]]]:
    def steps(probabilities: npt.NDArray[Any]) -> list[list[int]]:
        return (np.digitize(probabilities, _LIKENESS_STEPS) + 1).tolist()

    row_of: dict[str, int] = defaultdict(lambda: len(row_of))
    rows, weighted = [], []
    for code, (words, probabilities) in scores.items():
        own = zip(words, steps(probabilities[:_OWN_WORDS]), strict=False)
        yield from ((f"{code} {word}", row) for word, row in own)
        capitalised = [position for position, word in enumerate(words) if word.istitle()]
        weight = _SHARED_VECTOR_WEIGHT if likeness.PIPELINES[code].endswith("md") else 1.0
        rows += [row_of[words[position]] for position in capitalised]
        weighted.append(weight * np.column_stack([probabilities[capitalised], np.ones(len(capitalised))]))
    totals = np.zeros((len(row_of), len(likeness.KINDS)))
    np.add.at(totals, rows, np.vstack(weighted))
    means = totals[:, :-1] / totals[:, -1:]
    for word, row, probability in zip(row_of, steps(means), means.sum(1).tolist(), strict=True):
        if probability >= _LEAST_NAME_PROBABILITY:
            yield f"{ANY_LANGUAGE} {word}", row


def _frequencies(languages: Iterable[str]) -> Iterator[tuple[str, list[int]]]:
    from wordfreq import top_n_list

    for code in languages:
        if language_of(code).is_spaced:
            common = top_n_list({"no": "nb"}.get(code, code), _COMMON_WORDS)
            for rank, word in enumerate(common, 1):  # one step for each doubling of the rank
                yield f"{code} {word}", [min(10, 1 + int(math.log2(_COMMON_WORDS / rank)))]


@cache
def english_statistics(table: str) -> dict[str, Any]:
    """spaCy's "prob" (log probability) or "cluster" (Brown cluster) of each word."""
    packed = files("spacy_lookups_data") / "data" / f"en_lexeme_{table}.json.gz"
    return dict(json.loads(gzip.decompress(packed.read_bytes())))


def _english() -> Iterator[tuple[str, list[int]]]:
    log_probability, clusters = english_statistics("prob"), english_statistics("cluster")
    common = sorted(filter(str.isalpha, log_probability), key=lambda word: -log_probability[word])
    common = common[:_ENGLISH_WORDS]
    for word in {*common, *map(str.lower, common)}:
        capitalised = log_probability.get(word.title(), _UNSEEN) - log_probability.get(word, _UNSEEN)
        habit = round(min(max(capitalised, -4), 3)) + 5 if word.islower() else 0
        if (cluster := brown_ancestor(clusters.get(word, 0), _BROWN_DEPTH)) or habit:
            yield word, [cluster, habit]


def japanese_lexicon() -> Arrays:
    """The chiVe vectors, as the GiNZA package holds them: a rare word shares its nearest common word's."""
    from spacy.vocab import Vocab

    package = next(path for path in files("ja_ginza").iterdir() if path.name.startswith("ja_ginza-"))
    vocabulary = Vocab().from_disk(str(package / "vocab"))
    rows = islice(vocabulary.vectors.key2row.items(), _JAPANESE_WORDS)
    table = _table((vocabulary.strings[key], [row + 1]) for key, row in rows)
    return {**table.arrays("rows"), "vectors": _reduced(np.asarray(vocabulary.vectors.data))}
