"""The cross-encoder of Pratapa et al. (2021). It needs the `neural` extra."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from geolinker.arrays import Floats, Mask
from geolinker.disk.files import atomic_output
from geolinker.disk.model_files import load_arrays, save_arrays
from geolinker.errors import InputError, needs_extra
from geolinker.events.corpus import Corpus, Storyline
from geolinker.events.resolvers.base import check_trainable, labels_of, pair_numbers, with_pairs
from geolinker.events.resolvers.settings import EncoderSettings

with needs_extra("neural", "The cross-encoder"):
    import torch
    import transformers

KIND = "cross-encoder"
MARKS = ("<E>", "</E>")

_HEAD_FILE = "head.npz"
_WARM_UP = 0.1
_SCORING_BATCH = 64
_BATCHES_SORTED_TOGETHER = 32  # so that little of a batch is padding
# Before any training, the logit of a link is this multiple of the triggers' cosine, less the offset.
_COSINE_SCALE = 10.0
_COSINE_OFFSET = 7.0

Marked = list[int]  # the token ids of a mention's context, marks included


class Example(NamedTuple):
    one: Marked
    other: Marked
    linked: bool


class CrossEncoder:
    """Reads two marked contexts together, and classifies the vectors of their marks and triggers.

    The paper's head reads the mean of the two <E> alone. Those are new tokens, whose vectors say nothing
    of the event until long training has taught them to, so a second head compares the triggers' own.
    """

    threshold = 0.5

    def __init__(self, source: str, settings: EncoderSettings) -> None:
        self.settings = settings
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.has_bfloat16 = self.device == "cuda" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(source)
            self.encoder = transformers.AutoModel.from_pretrained(
                source, dtype=torch.float32, use_safetensors=True
            )
        except (OSError, ValueError) as error:
            raise InputError(f"cannot load the encoder: {str(error).splitlines()[0]}", source) from None
        if self.tokenizer.cls_token_id is None or self.tokenizer.sep_token_id is None:
            raise InputError("not an encoder of sentence pairs, such as BERT or RoBERTa", source)
        if self.tokenizer.add_tokens(list(MARKS), special_tokens=True):
            self.encoder.resize_token_embeddings(len(self.tokenizer), mean_resizing=False)
        self.opening, self.closing = (self.tokenizer.get_added_vocab()[mark] for mark in MARKS)
        self.head = torch.nn.Linear(self.encoder.config.hidden_size, 2)
        self.likeness = torch.nn.Linear(self.encoder.config.hidden_size, 1)
        torch.nn.init.ones_(self.likeness.weight)
        torch.nn.init.constant_(self.likeness.bias, -_COSINE_OFFSET)
        self.network = torch.nn.ModuleList([self.encoder, self.head, self.likeness]).to(self.device)

    def contexts(self, storyline: Storyline) -> list[Marked]:
        """Each mention's context. One that is too long is cut at its far ends, so the marks always stay."""
        room = (min(self.settings.max_tokens, self.encoder.config.max_position_embeddings - 2) - 3) // 2 - 2
        contexts = []
        for article in storyline.articles:
            for start, end in article.mentions or ():
                parts = list(article.context(start, end, self.settings.context))
                before, words, after = (
                    [token for token in ids if token not in (self.opening, self.closing)]
                    for ids in self.tokenizer(parts, add_special_tokens=False)["input_ids"]
                )
                words = words[:room]
                spare = room - len(words)
                kept = min(len(before), max(spare // 2, spare - len(after)))
                contexts.append(
                    [
                        *before[len(before) - kept :],
                        self.opening,
                        *words,
                        self.closing,
                        *after[: spare - kept],
                    ]
                )
        return contexts

    def logits(self, pairs: Sequence[tuple[Marked, Marked]]) -> torch.Tensor:
        """The log odds that each pair is linked."""
        first, separator = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        lengths = np.array([(len(one) + 2, len(one) + len(other) + 3) for one, other in pairs])
        ids = np.full((len(pairs), lengths.max()), self.tokenizer.pad_token_id)
        for row, (one, other) in zip(ids, pairs, strict=True):
            row[: len(one) + len(other) + 3] = [first, *one, separator, *other, separator]
        positions = np.arange(ids.shape[1])
        inputs = {"input_ids": ids, "attention_mask": positions < lengths[:, 1:]}
        if getattr(self.encoder.config, "type_vocab_size", 1) > 1:
            inputs["token_type_ids"] = positions >= lengths[:, :1]
        tensors = {name: torch.from_numpy(values).long().to(self.device) for name, values in inputs.items()}
        with torch.autocast(self.device, torch.bfloat16, enabled=self.has_bfloat16):
            vectors = self.encoder(**tensors).last_hidden_state.float()
        opens, closes = (tensors["input_ids"] == mark for mark in (self.opening, self.closing))
        opened, closed = opens.cumsum(1), closes.cumsum(1)
        in_trigger = (opened > closed) & ~opens
        left, right = (
            torch.nn.functional.normalize((vectors * (in_trigger & (opened == nth))[..., None]).sum(1))
            for nth in (1, 2)
        )
        unlinked, linked = self.head((vectors * opens[..., None]).sum(1) / 2).unbind(1)
        logits: torch.Tensor = linked - unlinked + self.likeness(_COSINE_SCALE * left * right).squeeze(1)
        return logits

    def scores(self, storyline: Storyline) -> Floats:
        contexts = self.contexts(storyline)
        one, other = pair_numbers(storyline)
        lengths = np.array(list(map(len, contexts)))
        by_length = np.argsort(lengths[one] + lengths[other], kind="stable")
        scores = np.empty(len(one), np.float32)
        self.network.eval()
        for start in range(0, len(one), _SCORING_BATCH):
            rows = by_length[start : start + _SCORING_BATCH]
            with torch.inference_mode():
                logits = self.logits([(contexts[one[row]], contexts[other[row]]) for row in rows])
            scores[rows] = logits.sigmoid().cpu().numpy()
        return scores

    def save(self, path: Path) -> None:
        head: dict[str, Any] = {name: value.cpu().numpy() for name, value in self.head.state_dict().items()}
        head |= {
            f"likeness.{name}": value.cpu().numpy() for name, value in self.likeness.state_dict().items()
        }
        with atomic_output(path) as folder:
            self.encoder.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)
            head.update(settings=msgspec.json.encode(self.settings))
            save_arrays(folder / _HEAD_FILE, KIND, head)

    @classmethod
    def load(cls, folder: Path) -> "CrossEncoder":
        arrays = load_arrays(folder / _HEAD_FILE, KIND)
        resolver = cls(str(folder), msgspec.json.decode(arrays["settings"].item(), type=EncoderSettings))
        resolver.head.load_state_dict({name: torch.from_numpy(arrays[name]) for name in ("weight", "bias")})
        for name, values in resolver.likeness.state_dict().items():  # a model of 0.1.0 has one head only
            values.copy_(torch.as_tensor(arrays.get(f"likeness.{name}", 0)))
        return resolver


def sample_pairs(
    storyline: Storyline, corpus: Corpus, chooser: random.Random, negatives: int
) -> tuple[list[int], ...]:
    """Positions in `pair_numbers`, with so many negatives of each kind for a link where there are enough.

    They are the links, negatives from sentence pairs that hold a link, and negatives from the other pairs.
    """
    numbers: dict[tuple[str, int], int] = defaultdict(lambda: len(numbers))
    sentences = np.array(
        [
            numbers[article.id, article.sentence_number(start)]
            for article in storyline.articles
            for start, _ in article.mentions or ()
        ]
    )
    one, other = pair_numbers(storyline)
    linked, judged = labels_of(storyline, corpus)
    sentence_pairs = sentences[one] * len(numbers) + sentences[other]
    beside_a_link = np.isin(sentence_pairs, sentence_pairs[linked])

    def draw(pool: Mask) -> list[int]:
        rows: list[int] = np.flatnonzero(pool & judged & ~linked).tolist()
        return chooser.sample(rows, min(len(rows), negatives * int(linked.sum())))

    return np.flatnonzero(linked).tolist(), draw(beside_a_link), draw(~beside_a_link)


def train_cross_encoder(
    train: Corpus, dev: Corpus | None, seed: int, settings: EncoderSettings
) -> CrossEncoder:
    """Fine-tune the encoder. Nothing is chosen on dev."""
    check_trainable(train)
    torch.manual_seed(seed)
    chooser = random.Random(seed)
    resolver = CrossEncoder(settings.encoder, settings)
    examples = list(_examples(resolver, train, chooser))
    batches = [batch for _ in range(settings.epochs) for batch in _batches(examples, settings, chooser)]
    optimiser = torch.optim.AdamW(resolver.network.parameters(), settings.learning_rate, fused=True)
    warm_up = round(_WARM_UP * len(batches))
    schedule = transformers.get_linear_schedule_with_warmup(optimiser, warm_up, len(batches))
    resolver.network.train()
    for batch in batches:
        logits = resolver.logits([(example.one, example.other) for example in batch])
        labels = torch.tensor([float(example.linked) for example in batch], device=resolver.device)
        torch.nn.functional.binary_cross_entropy_with_logits(logits, labels).backward()
        torch.nn.utils.clip_grad_norm_(resolver.network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    return resolver


def _batches(
    examples: list[Example], settings: EncoderSettings, chooser: random.Random
) -> list[list[Example]]:
    """One epoch, in batches of like length and in random order."""
    drawn = chooser.sample(examples, min(len(examples), settings.max_pairs or len(examples)))
    size, batches = settings.batch_size, []
    for start in range(0, len(drawn), size * _BATCHES_SORTED_TOGETHER):
        run = drawn[start : start + size * _BATCHES_SORTED_TOGETHER]
        run.sort(key=lambda example: len(example.one) + len(example.other))
        batches += [run[first : first + size] for first in range(0, len(run), size)]
    chooser.shuffle(batches)
    return batches


def _examples(resolver: CrossEncoder, corpus: Corpus, chooser: random.Random) -> Iterator[Example]:
    for storyline in with_pairs(corpus):
        contexts = resolver.contexts(storyline)
        one, other = pair_numbers(storyline)
        for kind, rows in enumerate(sample_pairs(storyline, corpus, chooser, resolver.settings.negatives)):
            yield from (Example(contexts[one[row]], contexts[other[row]], kind == 0) for row in rows)
