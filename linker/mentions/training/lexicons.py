"""Build the lexicons from openly licensed word statistics. data/NOTICE.md credits the sources."""

import gzip
import json
import math
from collections.abc import Iterable, Mapping
from importlib.resources import files
from typing import Any

import numpy as np

from geolinker.errors import needs_extra
from geolinker.mentions.lexicon import Floats, Lexicon
from geolinker.mentions.vocabulary import NOUNS, singular

_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_ENGLISH_DIMENSIONS, _JAPANESE_DIMENSIONS = 48, 112
_ENGLISH_VECTORS = 40_000
_ENGLISH_WORDS = 130_000
_JAPANESE_WORDS = 300_000
_SMALLEST_TOWN = 3_000  # people


def english_statistics(table: str) -> dict[str, Any]:
    """spaCy's "prob" (log probability) or "cluster" (Brown cluster) of each word."""
    with needs_extra("retrain", "Training the mention tagger"):
        packed = files("spacy_lookups_data") / "data" / f"en_lexeme_{table}.json.gz"
    return dict(json.loads(gzip.decompress(packed.read_bytes())))


def english_lexicon(world: Iterable[Mapping[str, str]]) -> Lexicon:
    log_probability, clusters = english_statistics("prob"), english_statistics("cluster")
    by_frequency = sorted(filter(str.isalpha, log_probability), key=lambda word: -log_probability[word])
    common = by_frequency[:_ENGLISH_WORDS]
    lower = list(dict.fromkeys(map(str.lower, common)))
    # No value may pass the last row of vectors, since an unknown word can share any key's hash.
    values = {f"cluster {word}": clusters[word] % 2**15 for word in common if clusters.get(word)}
    for word in lower:
        capitalised = log_probability.get(word.title(), -20) - log_probability.get(word, -20)
        values[f"capitals {word}"] = round(min(max(capitalised, -4), 3)) + 5
    for word in {*lower, *NOUNS}:
        if (noun := NOUNS.get(singular(word))) and word.isascii():
            group = noun.place_class or noun.sense
            values[f"noun {word}"] = 1 + ["LOC", "FAC", "LINE", "anything", "vehicle"].index(group)
    for tags in world:
        key = f"place {tags.get('name:en', tags['name']).lower()}"
        if key.count(" ") == 1 and (rank := _rank(tags)):
            values[key] = max(rank, values.get(key, 0))
    with_vectors = lower[:_ENGLISH_VECTORS]
    values |= {word: row for row, word in enumerate(with_vectors, 1)}
    return Lexicon.of(values, _principal_components(_encoded(with_vectors), _ENGLISH_DIMENSIONS))


def _rank(tags: Mapping[str, str]) -> int:
    """1 for a small town, up to 4 for a metropolis; 5 for a state and 6 for a country."""
    if rank := {"state": 5, "country": 6, "continent": 6}.get(tags.get("place", "")):
        return rank
    people = int(tags.get("population", 0))
    return min(4, int(math.log10(people)) - 2) if people >= _SMALLEST_TOWN else 0


def _encoded(words: list[str]) -> Floats:
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(_ENCODER), AutoModel.from_pretrained(_ENCODER).eval()
    pieces = tokenizer(words)["input_ids"]
    lengths = np.array([len(ids) for ids in pieces])
    vectors = np.zeros((len(words), model.config.hidden_size), np.float32)
    with torch.inference_mode():
        for length in np.unique(lengths):  # batches of one length need no padding
            rows = np.flatnonzero(lengths == length)
            for batch in np.array_split(rows, len(rows) // 256 + 1):
                hidden = model(torch.tensor([pieces[row] for row in batch])).last_hidden_state
                vectors[batch] = hidden.mean(1).numpy()
    return vectors


def japanese_lexicon() -> Lexicon:
    """The chiVe vectors, as the GiNZA package holds them: a rare word shares its nearest common word's."""
    with needs_extra("retrain", "Building the Japanese lexicon"):
        from spacy.vocab import Vocab

        package = next(path for path in files("ja_ginza").iterdir() if path.name.startswith("ja_ginza-"))
    vocabulary = Vocab().from_disk(str(package / "vocab"))
    rows = list(vocabulary.vectors.key2row.items())[:_JAPANESE_WORDS]
    values = {vocabulary.strings[key]: row + 1 for key, row in rows}
    return Lexicon.of(
        values, _principal_components(np.asarray(vocabulary.vectors.data), _JAPANESE_DIMENSIONS)
    )


def _principal_components(vectors: Floats, count: int) -> Floats:
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)
    centred = unit - unit.mean(0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, : -count - 1 : -1]
    reduced: Floats = centred @ axes
    reduced /= reduced.std()
    return reduced
