"""The resolvers' names and settings, which the command line reads without loading any resolver."""

import msgspec

RESOLVERS = ("default", "lemma", "lemma-delta", "cross-encoder")


class EncoderSettings(msgspec.Struct, frozen=True):
    encoder: str = "bert-base-uncased"  # a name on the Hugging Face Hub, or a folder
    context: int = 0  # sentences added on each side of a mention's own
    epochs: int = 3
    batch_size: int = 16
    learning_rate: float = 2e-5
    max_tokens: int = 384
    negatives: int = 5  # of each of the two kinds, for a link
    max_pairs: int | None = None  # drawn for an epoch
