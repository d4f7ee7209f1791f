"""Entities from any Hugging Face token classifier, in a text of any length."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from typing import Any

from geolinker.documents.model import Span
from geolinker.errors import GeolinkerError, needs_extra
from geolinker.mentions.tagging.entities import Entity, check_labels

_LONGEST_WINDOW = 256  # tokens; attention costs more in longer ones and finds no more
_MARGINS_PER_WINDOW = 8
_LABEL = re.compile(r"(?:([BIESLU])[-_])?(.*?)(?:-([BIESLU]))?")
_PIECE_MARKS = re.compile(r"^(?:##|[▁Ġ])|@@$")
_LONGEST_SKIP = 40  # characters that a tokenizer may drop, or not know, between two pieces


class Transformer:
    """`name` is a folder or a model on the Hugging Face hub. No code of the model's own is run."""

    def __init__(self, name: str) -> None:
        with needs_extra("neural", "--tagger"):
            import torch
            from transformers import AutoModelForTokenClassification, AutoTokenizer, logging

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            model = AutoModelForTokenClassification.from_pretrained(name, trust_remote_code=False)
            self._tokenizer: Any = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        except Exception as error:  # the hub, the weights' reader and the tokenizers each raise their own
            cause = str(error).strip().partition("\n")[0]
            raise GeolinkerError(f"{name}: cannot load it as a token classifier: {cause}") from error
        self._model = model.eval().to("cuda" if torch.cuda.is_available() else "cpu")
        self._labels = [_split_label(label) for _, label in sorted(model.config.id2label.items())]
        check_labels(name, (label for _, label in self._labels))
        probe = self._tokenizer("a", return_special_tokens_mask=True)
        special = probe["special_tokens_mask"]
        self._opening = probe["input_ids"][: special.index(0)]
        self._closing = probe["input_ids"][len(special) - special[::-1].index(0) :]
        positions = getattr(model.config, "max_position_embeddings", _LONGEST_WINDOW)
        self._width = min(_LONGEST_WINDOW, positions - 2, self._tokenizer.model_max_length) - sum(special)
        self._lock = threading.Lock()  # tokenizers are not thread-safe

    def entities(self, text: str, *, spaced: bool = True) -> list[Entity]:
        """In order. In a `spaced` script, a word has the label of its first piece."""
        with self._lock:
            ids, offsets = self._pieces(text)
        entities: list[Entity] = []
        is_open = False
        reached = 0
        for (start, end), (best, probability) in zip(offsets, self._best_labels(ids), strict=True):
            start = end - len(text[start:end].lstrip())
            if start == end:
                continue
            position, label = self._labels[best]
            last = entities[-1] if entities and entities[-1].end == reached else None
            in_word = start < reached or (spaced and start == reached > 0 and text[start - 1 : end].isalnum())
            if last and (in_word or (is_open and label == last.label and position in "IEL")):
                entities[-1] = last._replace(end=end)
            elif label != "O" and not in_word:
                entities.append(Entity(start, end, label, probability))
            if not in_word:
                is_open = position in "BI"
            reached = end
        return entities

    def _pieces(self, text: str) -> tuple[list[int], list[Span]]:
        if self._tokenizer.is_fast:
            encoded = self._tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
            return encoded["input_ids"], encoded["offset_mapping"]
        pieces = self._tokenizer.tokenize(text)
        return self._tokenizer.convert_tokens_to_ids(pieces), list(_find_pieces(text, pieces))

    def _best_labels(self, ids: list[int]) -> Iterator[tuple[int, float]]:
        """Windows overlap, so that every piece is labelled with context on both sides."""
        import torch

        margin = self._width // _MARGINS_PER_WINDOW
        done = 0
        while done < len(ids):
            start = max(0, done - margin)
            end = start + self._width
            window = [*self._opening, *ids[start:end], *self._closing]
            with torch.inference_mode():
                logits = self._model(input_ids=torch.tensor([window], device=self._model.device)).logits
            probabilities, labels = logits[0, len(self._opening) :].softmax(-1).max(-1)
            best = list(zip(labels.tolist(), probabilities.tolist(), strict=True))
            upto = len(ids) if end >= len(ids) else end - margin
            yield from best[done - start : upto - start]
            done = upto


def _split_label(label: str) -> tuple[str, str]:
    """A label's position in its entity, which is I where it has none, and the rest."""
    parts = _LABEL.fullmatch(label)
    return (parts[1] or parts[3] or "I", parts[2]) if parts else ("I", label)


def _find_pieces(text: str, pieces: list[str]) -> Iterator[Span]:
    """Offsets for a tokenizer that gives none. A piece that is not in the text gets an empty span."""
    plain = "".join((_plain(character) or " ")[0] for character in text)
    reached = 0
    for piece in pieces:
        letters = _plain(_PIECE_MARKS.sub("", piece))
        start = plain.find(letters, reached, reached + _LONGEST_SKIP + len(letters))
        if start < 0:
            yield reached, reached
        else:
            reached = start + len(letters)
            yield start, reached


def _plain(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text.lower())
    return "".join(character for character in decomposed if not unicodedata.combining(character))
