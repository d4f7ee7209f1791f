"""A tagger of the user's choice: a spaCy pipeline or a Hugging Face token classifier."""

import re
import threading
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

from geolinker.errors import GeolinkerError, needs_extra
from geolinker.mentions.tagging.entities import Entity, check_labels
from geolinker.mentions.tagging.transformer import Transformer

_SPACY_PACKAGE = re.compile(r"[a-z]{2,3}_(?:core|ent)_\w+")
_SPACY_PROBABILITY = 0.9  # spaCy gives none, and is right about this often


class _Model(Protocol):
    def entities(self, text: str, *, spaced: bool) -> list[Entity]: ...


class OutsideTagger:
    """`name` is a folder, an installed spaCy pipeline or a model on the hub. It loads when first used."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._model: _Model | None = None
        self._loading = threading.Lock()

    def entities(self, text: str, *, spaced: bool) -> list[Entity]:
        with self._loading:
            self._model = self._model or (_Spacy if _is_spacy(self._name) else Transformer)(self._name)
        return self._model.entities(text, spaced=spaced)


def _is_spacy(name: str) -> bool:
    package = find_spec(name) if name.isidentifier() else None
    folder = Path(package.origin).parent if package and package.origin else Path(name)
    return (folder / "meta.json").is_file() or bool(_SPACY_PACKAGE.fullmatch(name))


class _Spacy:
    def __init__(self, name: str) -> None:
        with needs_extra("spacy", "--tagger with a spaCy pipeline"):
            import spacy

        try:
            self._pipeline = spacy.load(name)
        except (OSError, ValueError) as error:
            cause = str(error).strip().partition("\n")[0]
            raise GeolinkerError(f"{name}: cannot load it as a spaCy pipeline: {cause}") from error
        check_labels(name, (label for labels in self._pipeline.pipe_labels.values() for label in labels))
        self._lock = threading.Lock()

    def entities(self, text: str, *, spaced: bool) -> list[Entity]:
        with self._lock:
            spans = self._pipeline(text).ents
        return [
            Entity(
                span.start_char, span.start_char + len(span.text.rstrip()), span.label_, _SPACY_PROBABILITY
            )
            for span in spans
            if span.text.strip()
        ]
