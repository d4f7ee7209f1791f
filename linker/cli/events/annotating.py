"""The commands that get a corpus labelled."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from geolinker.cli import options
from geolinker.cli.events import shared
from geolinker.cli.terminal import print_json, print_table

if TYPE_CHECKING:
    from geolinker.events.annotation.labels import Rule

_HIGHEST_PROJECT = 2**31 - 1  # that a database's integer holds


@click.command()
@shared.corpus
@options.projects
@click.option("--name", help="The project's name.  [default: the corpus's]")
@click.option(
    "--annotators", required=True, help="Names, with commas between. The first manages the project."
)
def annotate(source: Path, projects: str, name: str | None, annotators: str) -> None:
    """Make an annotation project for `geolinker serve`, and print its number.

    \b
    Example:
      geolinker events annotate corpus --annotators "a, b, c"
    """
    from geolinker.events.formats.reading import read_corpus
    from geolinker.web.events.corpora import create_project
    from geolinker.web.projects import Project, Team
    from geolinker.web.store.accounts import user_names
    from geolinker.web.store.database import open_projects

    corpus, team = read_corpus(source), Team.for_events(user_names(annotators))
    name = (name or source.resolve().name).strip()
    with open_projects(projects) as engine:
        project = create_project(
            engine, Project(kind="events", name=name, owner=team.annotators[0], team=team), corpus
        )
    for notice in project.notices:
        click.echo(notice, err=True)
    click.echo(project.number)
    click.echo(f"Run `geolinker serve`, and open {project.address}", err=True)


@click.command()
@click.argument("project", type=click.IntRange(1, _HIGHEST_PROJECT))
@options.projects
@shared.file_output(".jsonl")
def votes(project: int, projects: str, output: Path) -> None:
    """Write the finished tasks and the rulings of the annotation project of this number.

    \b
    Example:
      geolinker events votes 1 -o votes.jsonl
    """
    from geolinker.disk.files import atomic_output
    from geolinker.events.annotation.votes import encode_decisions
    from geolinker.web.events.work import decisions_of
    from geolinker.web.projects import find_project
    from geolinker.web.store.database import open_projects

    with open_projects(projects) as engine, atomic_output(output, [projects]) as path:
        path.write_bytes(
            encode_decisions(decisions_of(engine, find_project(engine, "events", project, user=None)))
        )


@click.command()
@shared.corpus
@click.argument("files", metavar="VOTES...", nargs=-1, required=True, type=shared.existing)
@options.output
@click.option(
    "--rule",
    type=click.Choice(["paper", "authors"]),
    default="paper",
    show_default=True,
    help='The authors\' program also makes a link partial where the majority says "entirely different".',
)
@click.option(
    "--annotators",
    type=click.IntRange(1),
    default=3,
    show_default=True,
    help="How many must have seen a pair.",
)
@options.as_json
def label(
    source: Path, files: tuple[Path, ...], output: Path | None, rule: "Rule", annotators: int, as_json: bool
) -> None:
    """Turn votes into labels, report the agreement, and write the finished storylines.

    \b
    Example:
      geolinker events label corpus votes.jsonl -o labelled
    """
    from geolinker.events.annotation.labels import label_corpus
    from geolinker.events.annotation.votes import read_decisions
    from geolinker.events.formats.reading import read_corpus
    from geolinker.events.formats.writing import write_corpus
    from geolinker.events.triggers import with_mentions

    corpus = with_mentions(read_corpus(source))
    labelling = label_corpus(corpus, read_decisions(files, corpus), rule=rule, annotators=annotators)
    if as_json:
        print_json(labelling.report)
    else:
        print_table(["", "Value"], labelling.report.rows())
    if output:
        write_corpus(labelling.corpus(), output, [source, *files])


COMMANDS = (annotate, votes, label)
