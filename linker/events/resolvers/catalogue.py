"""Resolvers by name or from a file, and the ways to train them."""

from functools import partial
from pathlib import Path

from geolinker.disk.model_files import load_arrays
from geolinker.errors import InputError
from geolinker.events.resolvers import default, lemma
from geolinker.events.resolvers.base import Resolver, Trainer
from geolinker.events.resolvers.settings import RESOLVERS, EncoderSettings
from geolinker.events.shipped import SHIPPED

_SHIPPED_MODELS = {"default": SHIPPED / "resolver.npz", "lemma-delta": SHIPPED / "lemma-delta.npz"}


def load_resolver(model: str | Path = "default") -> Resolver:
    """A ready resolver by name, or one saved at a path."""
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
    return default.DefaultResolver.from_arrays(arrays)


def trainer_of(name: str = "default", *, settings: EncoderSettings | None = None) -> Trainer:
    match name:
        case "default":
            return default.train_default
        case "lemma":
            return lambda train, dev, seed: lemma.LemmaResolver()
        case "lemma-delta":
            return lemma.train_lemma_delta
        case "cross-encoder":
            from geolinker.events.resolvers.cross_encoder import train_cross_encoder

            return partial(train_cross_encoder, settings=settings or EncoderSettings())
    raise InputError(f"there is no resolver {name!r}; choose one of {', '.join(RESOLVERS)}")
