"""Resolvers by name or from a file, and the ways to train them."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from geolinker.documents.model_files import load_arrays
from geolinker.errors import InputError
from geolinker.events.arrays import SHIPPED
from geolinker.events.resolvers import default, lemma
from geolinker.events.resolvers.base import Resolver, Trainer
from geolinker.events.resolvers.settings import RESOLVERS, EncoderSettings

if TYPE_CHECKING:
    from geolinker.linking.linker import Linker

_SHIPPED_MODELS = {"default": SHIPPED / "resolver.npz", "lemma-delta": SHIPPED / "lemma-delta.npz"}


def load_resolver(model: str | Path = "default", linker: "Linker | None" = None) -> Resolver:
    """A ready resolver by name, or one saved at a path. Only the default kind uses `linker`."""
    if model == "lemma":
        return lemma.LemmaResolver()
    path = _SHIPPED_MODELS.get(model, Path(model)) if isinstance(model, str) else model
    if not path.exists():
        raise InputError(
            "neither default, lemma nor lemma-delta, nor a model made by `geolinker events train`", str(model)
        )
    if path.is_dir():
        from geolinker.events.resolvers.cross_encoder import CrossEncoder

        return CrossEncoder.load(path)
    arrays = load_arrays(path, default.KIND, lemma.KIND)
    if arrays["kind"] == lemma.KIND:
        return lemma.LemmaResolver.from_arrays(arrays)
    return default.DefaultResolver.from_arrays(arrays, linker)


def trainer_of(
    name: str = "default", *, linker: "Linker | None" = None, settings: EncoderSettings | None = None
) -> Trainer:
    match name:
        case "default":
            return partial(default.train_default, linker=linker)
        case "lemma":
            return lambda train, dev, seed: lemma.LemmaResolver()
        case "lemma-delta":
            return lemma.train_lemma_delta
        case "cross-encoder":
            from geolinker.events.resolvers.cross_encoder import train_cross_encoder

            return partial(train_cross_encoder, settings=settings or EncoderSettings())
    raise InputError(f"there is no resolver {name!r}; choose one of {', '.join(RESOLVERS)}")
