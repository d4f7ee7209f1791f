"""Raw text: how well mentions and clusters are found, how fast, and what that costs in links."""

import tempfile
import textwrap
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import cycle, pairwise
from operator import attrgetter
from pathlib import Path
from statistics import fmean

import click

from bench.common import data_option
from bench.gazetteers import EXTRACTS, cache_option, gazetteer_of
from bench.scale import cost_of
from geolinker import Document, Link, Linker, Mention, read_documents
from geolinker.agreement.coreference import score_coreference_parts
from geolinker.cli.terminal import print_table
from geolinker.disk.model_files import load_arrays
from geolinker.distance import distance_km
from geolinker.gazetteer.gazetteer import Gazetteer
from geolinker.mentions.clustering.clusters import weighing, with_clusters
from geolinker.mentions.detection.detector import Detector
from geolinker.mentions.detection.selection import shipped_weights
from geolinker.mentions.lookup.evidence import Evidence
from geolinker.mentions.tagging.lexicon import Lexicon
from geolinker.mentions.tagging.tagger import (
    MULTILINGUAL,
    WITH_SUDACHI,
    WITHOUT_SUDACHI,
    Tagger,
    shipped_tagger,
)
from geolinker.mentions.tagging.tokens import WordTokenizer
from recipes.mentions import antecedents, corpora

FOLDS = 4
NEAR_KM = 161
SURE = 0.9
ARTICLE = 3000  # characters
NOISY = ("nl-europeana", "en-btc", "en-wnut17")
CONFIDENCE_BANDS = (0, 0.6, 0.75, 0.9, 0.97, 1)

Row = tuple[str, str, str]  # the set, the measure and its figure
Detected = Sequence[tuple[Document, list[Mention]]]  # each gold document, and the mentions found in its text


def is_place_name(mention: Mention) -> bool:
    return mention.is_name and mention.type != "TRANS_NAME" and not mention.adjectival


def f1(found: Detected, counts: Callable[[Mention], bool]) -> str:
    """Of exact spans."""
    gold = {(d.id, m.start, m.end) for d, _ in found for m in d.mentions or () if counts(m)}
    ours = {(d.id, m.start, m.end) for d, mentions in found for m in mentions if counts(m)}
    return f"{2 * len(gold & ours) / (len(gold) + len(ours)):.3f}"


def detect(detector: Detector, documents: Iterable[Document]) -> Detected:
    return [(document, detector.mentions(document, document.lang)) for document in documents]


def japanese(data: Path, cache: Path) -> Iterator[Row]:
    with Gazetteer(gazetteer_of("japan", data, cache)) as gazetteer:
        for corpus in filter(attrgetter("is_gold"), corpora.JAPANESE):
            documents = corpus.read(data, "dev")
            for name, setting in ((WITH_SUDACHI, "with Sudachi"), (WITHOUT_SUDACHI, "without Sudachi")):
                taggers = {WITH_SUDACHI: shipped_tagger(name)}
                weights = {**shipped_weights(), WITH_SUDACHI: shipped_weights()[name]}
                detectors = (
                    Detector(known, taggers=taggers, weights=weights) for known in (None, Evidence(gazetteer))
                )
                scores = " / ".join(f1(detect(detector, documents), is_place_name) for detector in detectors)
                yield f"{corpus.path}.dev", f"F1 on names {setting}: alone / with a gazetteer", scores


def english(data: Path, cache: Path) -> Iterator[Row]:
    """On the travel blogs that the tagger never saw."""
    blogs = corpora.TRAVEL_BLOGS.held_out(data) + corpora.TRAVEL_BLOGS.read(data, "dev")
    with Gazetteer(()) as world:
        runs = [detect(Detector(known), blogs) for known in (None, Evidence(world))]
    measures: dict[str, Callable[[Mention], bool]] = {
        "names": is_place_name,
        "all mentions": lambda mention: mention.type != "DEICTIC" and not mention.adjectival,  # as the corpus
    }
    for measure, counts in measures.items():
        scores = " / ".join(f1(found, counts) for found in runs)
        yield f"en-mtd-gem, {len(blogs)} unseen blogs", f"F1 on {measure}: alone / with a gazetteer", scores


def dev_sets(data: Path, language: str = "*") -> Iterator[tuple[str, list[Document]]]:
    for path in sorted(data.glob(f"languages/{language}-*.dev.jsonl.gz")):
        yield path.name.partition(".")[0], list(read_documents([path]))


def languages(data: Path, cache: Path) -> Iterator[Row]:
    """Each dev set with its language stated, and how often the mentions of each confidence are places."""
    judged = []
    with Gazetteer(()) as world:
        detector = Detector(Evidence(world))
        for name, documents in dev_sets(data):
            found = detect(detector, documents)
            yield f"{name}.dev", "F1 on names", f1(found, is_place_name)
            judged += [] if name in NOISY else on_places(found)
    for low, high in pairwise(CONFIDENCE_BANDS):
        band = [is_place for confidence, is_place in judged if low < confidence <= high]
        yield f"confidence {low} to {high}", "names on a marked place", f"{fmean(band):.3f} of {len(band):,}"


def on_places(found: Detected) -> list[tuple[float, bool]]:
    return [
        (ours.confidence or 0, any(m.start < ours.end and ours.start < m.end for m in gold.mentions or ()))
        for gold, mentions in found
        for ours in filter(is_place_name, mentions)
    ]


def transfer(data: Path, cache: Path) -> Iterator[Row]:
    """With a lexicon and a tagger that lack two languages, as the shipped ones lack Italian."""
    lexicon_file, tagger_file = cache / "transfer.lexicon.npz", cache / "transfer.tagger.npz"
    if not (lexicon_file.exists() and tagger_file.exists()):
        raise click.ClickException(f"first run: python -m recipes.mentions.transfer --output {cache}")
    lexicon = Lexicon(load_arrays(lexicon_file, "lexicon"))
    tagger = Tagger(WordTokenizer(lexicon), lexicon, load_arrays(tagger_file, "tagger"))
    for language in corpora.UNTAUGHT_FOR_TRANSFER:
        for name, documents in dev_sets(data, language):
            found = detect(Detector(None, taggers={MULTILINGUAL: tagger}), documents)
            sure = [is_place for confidence, is_place in on_places(found) if confidence >= SURE]
            figures = f"{f1(found, is_place_name)} / {fmean(sure):.3f}"
            yield f"{name}.dev, untaught", f"F1 on names / names at {SURE} or more on a marked place", figures


def clusters(data: Path, cache: Path) -> Iterator[Row]:
    sets = {corpus: corpus.read(data) + corpus.read(data, "dev") for corpus in antecedents.CORPORA}
    decisions = [
        (number % FOLDS, decision)
        for documents in sets.values()
        for number, document in enumerate(documents)
        for decision in antecedents.decisions_in(document)
    ]
    choosers = [
        weighing(antecedents.fit_weights(decision for own, decision in decisions if own != fold))
        for fold in range(FOLDS)
    ]
    for corpus, documents in sets.items():
        ours = [members(with_clusters(d, None, choose)) for d, choose in zip(documents, cycle(choosers))]
        score, baseline = [
            score_coreference_parts(zip(map(members, documents), response, strict=True)).conll.value
            for response in (ours, map(equal_strings, documents))
        ]
        name = corpus.path.removeprefix("mentions/")
        yield f"{name}, cross-validated", "CoNLL / by equal strings", f"{score:.3f} / {baseline:.3f}"


def members(document: Document) -> list[list[str]]:
    return [cluster.mentions for cluster in document.clusters or ()]


def equal_strings(document: Document) -> list[list[str]]:
    groups: dict[str | None, list[str]] = {}
    for mention in document.mentions or ():
        groups.setdefault(document.text_of(mention), []).append(mention.id)
    return list(groups.values())


def end_to_end(data: Path, cache: Path) -> Iterator[Row]:
    sets = {"osm/gold": [(e, f"osm/gold/{e}") for e in EXTRACTS], "lgl.dev": [("world", "world/lgl.dev")]}
    for name, files in sets.items():
        given = kept = 0
        for region, file in files:
            gold = list(read_documents([data / f"{file}.jsonl.gz"]))
            with Linker(gazetteer_of(region, data, cache)) as linker:
                from_mentions = linker.link_all(document.without_links() for document in gold)
                from_text = linker.link_all(Document(document.id, text=document.text) for document in gold)
                for document, first, second in zip(gold, from_mentions, from_text, strict=True):
                    right = rightly_linked(document, first)
                    given += len(right)
                    kept += len(right & rightly_linked(document, second))
        yield name, "right links kept from bare text, by exact span", f"{kept / given:.3f} of {given:,}"


def links_by_span(document: Document) -> dict[tuple[int | None, int | None], Link]:
    mentions = document.mentions_by_id()
    return {
        (mentions[member].start, mentions[member].end): cluster.link
        for cluster in document.clusters or ()
        for member in cluster.mentions
        if cluster.link and cluster.link.tag != "NOT_FOUND"
    }


def rightly_linked(gold: Document, linked: Document) -> set[tuple[int | None, int | None]]:
    ours = links_by_span(linked)
    return {span for span, link in links_by_span(gold).items() if span in ours and is_right(link, ours[span])}


def is_right(gold: Link, link: Link) -> bool:
    if gold.best_url:
        return link.tag == gold.tag and not {gold.best_url, *gold.same_urls}.isdisjoint(
            [link.best_url, *link.same_urls]
        )
    return bool(distance_km(gold.lat or 0, gold.lon or 0, link.lat or 0, link.lon or 0) <= NEAR_KM)


def rate_of(linker: Linker, prose: list[str]) -> str:
    linker.link_text(prose[0])
    began = time.process_time()
    for _ in linker.link_all(Document(str(number), text=text) for number, text in enumerate(prose)):
        pass
    return f"{sum(map(len, prose)) / (time.process_time() - began):,.0f}"


def speed(data: Path, cache: Path) -> Iterator[Row]:
    """In processor time. Each text is seen once, so no cache flatters it."""
    texts = {
        "world": ("world/lgl.train", "world/gwn.train", "mentions/en-mtd-gem.train"),
        "japan": ("mentions/ja-wac.train", "mentions/ja-gsd.train"),
    }
    with Linker(()) as linker:
        for language in ("de", "es", "fi", "fr", "ru", "zh"):
            paths = sorted(data.glob(f"languages/{language}-*.train.jsonl.gz"))[:1]
            sentences = [document.text or "" for document in read_documents(paths)]
            prose = textwrap.wrap(" ".join(sentences), ARTICLE, replace_whitespace=False)
            yield (
                f"{len(prose):,} texts in {language}",
                "characters a second, text to links",
                rate_of(linker, prose),
            )
    for region, files in texts.items():
        db = gazetteer_of(region, data, cache)
        prose = [d.text or "" for d in read_documents(data / f"{file}.jsonl.gz" for file in files)]
        with Linker(db) as linker:
            yield (
                f"{len(prose):,} texts, {region}",
                "characters a second, text to links",
                rate_of(linker, prose),
            )
        whole = "\n\n".join(prose).encode()
        for megabytes in (2.5, 5, 10):
            size = int(megabytes * 1e6)
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "long.txt")
                path.write_text(
                    (whole * (size // len(whole) + 1))[:size].decode(errors="ignore"), encoding="utf-8"
                )
                cost = cost_of("link", path, "--db", db, "-o", path.with_suffix(".jsonl"))
            yield (
                f"one text of {megabytes} MB, {region}",
                "`link`: seconds / peak MB",
                f"{cost.cpu_seconds:.1f} / {cost.peak_bytes / 1e6:,.0f}",
            )


PARTS = {
    part.__name__: part for part in (languages, japanese, english, clusters, end_to_end, speed, transfer)
}
USUAL_PARTS = [part for part in PARTS if part != "transfer"]


@click.command(help=__doc__)
@data_option
@cache_option
@click.option(
    "--only", type=click.Choice(list(PARTS)), multiple=True, help="Run this part alone. Repeatable."
)
def main(data: Path, cache: Path, only: tuple[str, ...]) -> None:
    cache.mkdir(parents=True, exist_ok=True)
    print_table(
        ["Set", "Measure", "geolinker"],
        [row for part in only or USUAL_PARTS for row in PARTS[part](data, cache)],
    )


if __name__ == "__main__":
    main()
