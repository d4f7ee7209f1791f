"""The commands that train, run and score resolvers."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from geolinker.cli import options
from geolinker.cli.events import shared
from geolinker.cli.events.shared import percent
from geolinker.cli.options import Command
from geolinker.cli.terminal import print_json, print_table
from geolinker.events.resolvers.settings import RESOLVERS, EncoderSettings

if TYPE_CHECKING:
    from geolinker.events.corpus import Split
    from geolinker.events.scoring import EventScores

_ENCODER_OPTIONS: dict[str, tuple[click.ParamType[Any], str]] = {
    "encoder": (click.STRING, "a name on the Hugging Face Hub, or a folder"),
    "context": (click.IntRange(0), "sentences to add on each side of a mention's own"),
    "epochs": (click.IntRange(1), "passes over the sampled pairs"),
    "batch_size": (click.IntRange(1), "pairs a step"),
    "learning_rate": (click.FloatRange(0, 1, min_open=True), "AdamW's peak rate"),
    "max_tokens": (click.IntRange(16), "the most tokens in a pair of contexts"),
    "negatives": (click.IntRange(1), "unlinked pairs of each of two kinds for a link"),
    "max_pairs": (click.IntRange(1), "the most pairs in an epoch"),
}
_MODELS = "default, lemma, lemma-delta, or a model made by `events train`."
_model = click.option(
    "--model",
    "--resolver",
    "model",
    metavar="MODEL",
    default="default",
    help=_MODELS,
)


def _training_options(command: Command) -> Command:
    for name, (kind, meaning) in reversed(_ENCODER_OPTIONS.items()):
        default = getattr(EncoderSettings(), name)
        help = f"Cross-encoder: {meaning}.  [default: {'all' if default is None else default}]"
        command = click.option(f"--{name.replace('_', '-')}", type=kind, help=help)(command)
    resolver = click.option("--resolver", type=click.Choice(RESOLVERS), default="default", show_default=True)
    return resolver(shared.db(command))


def _settings(resolver: str, encoder_options: dict[str, Any]) -> EncoderSettings:
    given = {name: value for name, value in encoder_options.items() if value is not None}
    if given and resolver != "cross-encoder":
        raise click.UsageError(f"--{next(iter(given)).replace('_', '-')} needs --resolver cross-encoder")
    return EncoderSettings(**given)


@click.command()
@shared.corpus
@shared.output("The model: a file, or a folder for the cross-encoder.")
@_training_options
@shared.seed
def train(source: Path, output: Path, resolver: str, seed: int, **encoder_options: Any) -> None:
    """Fit a resolver to the train split. A threshold or δ is chosen on the dev split, if there is one.

    \b
    Example:
      geolinker events train labelled -o model.npz
      geolinker events train labelled --resolver cross-encoder -o encoder
    """
    from geolinker.disk.files import atomic_output
    from geolinker.events.formats.reading import read_corpus
    from geolinker.events.resolvers.catalogue import trainer_of

    settings = _settings(resolver, encoder_options)
    training, dev = read_corpus(source).train_and_dev()
    with atomic_output(output, [source]) as path:
        trainer_of(resolver, settings=settings)(training, dev, seed).save(path)
    click.echo(
        f"Trained on {len(training.storylines):,} storylines and {len(training.gold()):,} links", err=True
    )


@click.command("cross-validate")
@shared.corpus
@_training_options
@click.option("--folds", type=click.IntRange(2), default=5, show_default=True)
@click.option(
    "--seeds", type=click.IntRange(1), default=1, show_default=True, help="How many to average over."
)
@options.as_json
def cross_validate(
    source: Path, resolver: str, folds: int, seeds: int, as_json: bool, **encoder_options: Any
) -> None:
    """Train and score a resolver on folds of the train split's storylines.

    \b
    Example:
      geolinker events cross-validate labelled --resolver cross-encoder --seeds 5
    """
    from geolinker.events.formats.reading import read_corpus
    from geolinker.events.resolvers import validation
    from geolinker.events.resolvers.catalogue import trainer_of

    settings = _settings(resolver, encoder_options)
    training, _ = read_corpus(source).train_and_dev()
    trainer = trainer_of(resolver, settings=settings)
    result = validation.cross_validate(training, trainer, folds=folds, seeds=range(seeds))
    if as_json:
        print_json(result)
        return
    rows: list[list[object]] = [
        [run.seed, run.fold, *map(percent, (run.scores.precision, run.scores.recall, run.scores.f1))]
        for run in result.runs
    ]
    spread = f" ± {percent(result.f1_deviation)}" if seeds > 1 else ""
    rows.append(
        ["Mean", "", percent(result.precision), percent(result.recall), f"{percent(result.f1)}{spread}"]
    )
    print_table(["Seed", "Fold", "Precision", "Recall", "F1"], rows)


@click.command()
@shared.corpus
@options.output
@_model
@shared.db
@shared.split
@shared.close
def predict(source: Path, output: Path | None, model: str, split: "Split | None", close: bool) -> None:
    """Link the mentions of the same event, and write the links in the layout of coref_pairs.json.

    The corpus's own storylines and mentions are used. Where it has none, they are found.

    \b
    Example:
      geolinker events predict ECB+_LREC2014 --split dev -o pairs.json
    """
    from geolinker.events.formats.reading import read_corpus
    from geolinker.events.formats.writing import write_corpus
    from geolinker.events.resolvers.base import resolve
    from geolinker.events.resolvers.catalogue import load_resolver

    resolver = load_resolver(model)
    corpus = resolve(read_corpus(source).of_split(split), resolver)
    write_corpus(corpus.closed() if close else corpus, output, [source, model])
    click.echo(
        f"{len(corpus.gold()):,} links among {corpus.pair_count():,} pairs "
        f"in {len(corpus.storylines):,} storylines",
        err=True,
    )


@click.command()
@shared.corpus
@shared.file_output(".html")
@click.option(
    "--model",
    "--resolver",
    "model",
    metavar="MODEL",
    help=f"{_MODELS}  [default: the corpus's own labels, or else default]",
)
@options.gazetteer
@shared.split
def timeline(
    source: Path, output: Path, model: str | None, db: tuple[str, ...], world: bool, split: "Split | None"
) -> None:
    """Write a page with each storyline's events on a timeline and a map.

    \b
    Example:
      geolinker events timeline examples/news -o news.html
    """
    from geolinker.events.formats.reading import read_corpus
    from geolinker.events.resolvers.base import resolve
    from geolinker.events.resolvers.catalogue import load_resolver
    from geolinker.events.timeline.page import write_timeline_page
    from geolinker.linking.linker import Linker

    corpus = read_corpus(source).of_split(split)
    if model or not corpus.links:
        corpus = resolve(corpus, load_resolver(model or "default"))
    with Linker(db, world=world) if db or world else nullcontext() as linker:
        write_timeline_page(corpus, output, linker, [source, *db, *filter(None, [model])])
    click.echo(f"Wrote {output}{'' if linker else ', with no maps: there is no gazetteer (--db)'}", err=True)


@click.command()
@shared.corpus
@click.argument("pairs", type=click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path))
@shared.split
@options.as_json
def score(source: Path, pairs: Path, split: "Split | None", as_json: bool) -> None:
    """Score links against a corpus's labels, over every cross-document pair in a storyline.

    \b
    Example:
      geolinker events score ECB+_LREC2014 pairs.json --split dev
    """
    from geolinker.events.formats.reading import read_corpus, read_pairs
    from geolinker.events.scoring import score_links, splits_without_links

    whole = read_corpus(source)
    corpus, predictions = whole.of_split(split), read_pairs(pairs, whole)
    scores = score_links(corpus, predictions)
    if as_json:
        print_json(scores)
    else:
        _show_scores(scores)
    if not split and predictions and (missed := splits_without_links(corpus, predictions)):
        click.echo(
            f"No link is in the {' or '.join(missed)} split. To score one split, add --split.", err=True
        )


def _show_scores(scores: "EventScores") -> None:
    rows = [["Links", *map(percent, (scores.precision, scores.recall, scores.f1))]]
    if scores.partial_positives:
        rows.append(["Partial links", None, percent(scores.partial_recall), None])
    if clusters := scores.clusters:
        metrics = {
            "MUC": clusters.muc,
            "B³": clusters.b_cubed,
            "CEAF-e": clusters.ceaf_e,
            "LEA": clusters.lea,
        }
        rows += [
            [name, *map(percent, (each.precision, each.recall, each.f1))] for name, each in metrics.items()
        ]
        rows.append(["CoNLL", None, None, percent(clusters.conll.value)])
    print_table(["", "Precision", "Recall", "F1"], rows)
    ignored = f"; {scores.ignored:,} more links are outside those pairs" if scores.ignored else ""
    click.echo(
        f"{scores.pairs:,} pairs, {scores.positives:,} positive, {scores.predicted:,} predicted{ignored}"
    )


COMMANDS = (train, cross_validate, predict, timeline, score)
