"""Train the shipped models from the data folder."""

import hashlib
from collections.abc import Container
from functools import cached_property
from pathlib import Path

import msgspec

from geolinker.documents.files import atomic_output
from geolinker.mentions.lexicon import Arrays, Lexicon
from geolinker.mentions.tagger import TOKENIZERS, shipped_lexicon
from geolinker.mentions.training import antecedents, invented, lexicons, recipes
from geolinker.mentions.training.encoding import encode
from geolinker.mentions.training.examples import ENGLISH, JAPANESE, TRAVEL_BLOGS
from geolinker.mentions.training.fitting import fit
from geolinker.mentions.transformer import Entity, Transformer


class Trainer:
    """`cache` is a folder for the teacher's labels, which take minutes to make."""

    def __init__(self, data: Path, cache: Path) -> None:
        self._data = data
        self._cache = cache

    def lexicon(self, language: str) -> Lexicon:
        return lexicons.english_lexicon(self._world) if language == "en" else lexicons.japanese_lexicon()

    def tagger(self, name: str, held_out: Container[str] = ()) -> Arrays:
        """`held_out` are the ids of travel blogs to leave out, for cross-validation."""
        if name == "en":
            corpora = {corpus: corpus.read(self._data) for corpus in ENGLISH}
            corpora[TRAVEL_BLOGS] = [blog for blog in corpora[TRAVEL_BLOGS] if blog.id not in held_out]
            examples = recipes.english_examples(corpora, self._english_names, self._teach)
        else:
            names = invented.japanese_names(_named_elements(self._data / "japan/japan.osm.pbf"), self._world)
            examples = recipes.japanese_examples(
                {corpus: corpus.read(self._data) for corpus in JAPANESE}, names
            )
        lexicon = shipped_lexicon(name[:2])
        return fit(encode(examples, TOKENIZERS[name](lexicon), lexicon), recipes.SETTINGS[name])

    def antecedent_weights(self) -> dict[str, float]:
        documents = (document for corpus in antecedents.CORPORA for document in corpus.read(self._data))
        return antecedents.fit_weights(
            d for document in documents for d in antecedents.decisions_in(document)
        )

    @cached_property
    def _world(self) -> list[invented.Tags]:
        return _named_elements(self._data / "world/world.osm.pbf")

    @cached_property
    def _english_names(self) -> invented.Slots:
        return invented.english_names(self._world)

    @cached_property
    def _teacher(self) -> Transformer:
        return Transformer(recipes.TEACHER)

    def _teach(self, text: str) -> list[Entity]:
        path = self._cache / "teacher" / f"{hashlib.sha256(text.encode()).hexdigest()[:20]}.json"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_output(path) as temporary:
                temporary.write_bytes(msgspec.json.encode(self._teacher.entities(text)))
        return msgspec.json.decode(path.read_bytes(), type=list[Entity])


def _named_elements(extract: Path) -> list[invented.Tags]:
    import osmium

    named = osmium.FileProcessor(extract).with_filter(osmium.filter.KeyFilter("name"))
    return [dict(element.tags) for element in named]
