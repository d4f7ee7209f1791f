"""`geolinker info`, and the report that ingest and update end with."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from geolinker.cli import options
from geolinker.cli.terminal import print_json, print_table, progress_bar
from geolinker.documents.credit import CREDIT, WORLD_CREDIT

if TYPE_CHECKING:
    from geolinker.gazetteer.manifest import GazetteerInfo
    from geolinker.ingest.progress import Progress, Summary


@click.command()
@options.gazetteer
@options.as_json
def command(db: tuple[str, ...], world: bool, as_json: bool) -> None:
    """Show the gazetteer's sources, dates, counts and extent.

    With several --db, each is shown, and --json prints a list. With none, the built-in world is shown.

    \b
    Example:
      geolinker info --db japan.db
    """
    from geolinker.gazetteer.gazetteer import Gazetteer

    with Gazetteer(db, world=world and not db) as gazetteer:
        shown = gazetteer.infos()
    if as_json:
        print_json([info for _, info in shown] if len(shown) > 1 else shown[0][1])
        return
    for location, info in shown:
        _print_contents(info, str(location))
        click.echo()
        _print_sources(info)
        click.echo()
        print_table(["Kind", "Places"], [(kind, f"{count:,}") for kind, count in info.kinds.items()])
        click.echo()
    if db:
        click.echo(CREDIT)
    if world:
        click.echo(WORLD_CREDIT)


def _print_sources(info: "GazetteerInfo") -> None:
    rows = [
        (s.name, s.location, s.replication.timestamp, s.ingested, s.updated, s.checksum[:12])
        for s in info.sources
    ]
    print_table(["Source", "From", "Data as of", "Ingested", "Updated", "SHA-256"], rows)


@contextmanager
def showing_progress() -> Iterator["Progress"]:
    with progress_bar() as bar:
        task = bar.add_task("Starting", total=None)

        def show(description: str, done: int, total: int | None) -> None:
            bar.tasks[0].total = total  # `update` cannot make it unknown again
            bar.update(task, description=description, completed=done)

        yield show


def print_summary(summary: "Summary", db: str, as_json: bool) -> None:
    for note in summary.notes:
        click.echo(note, err=True)
    if as_json:
        print_json(summary.info)
    elif summary.changed:
        _print_contents(summary.info, db)
    else:
        click.echo("Nothing changed.", err=True)


def _print_contents(info: "GazetteerInfo", db: str) -> None:
    from geolinker.gazetteer.store import without_password

    rows = [("Built", info.built), ("Places", f"{info.places:,}"), ("Distinct names", f"{info.names:,}")]
    if info.addresses:
        rows.append(("Addresses", f"{info.addresses:,}"))
    if info.extent:
        rows.append(("Extent (W,S,E,N)", ",".join(f"{side:.4f}" for side in info.extent)))
    for title, counts in (("Skipped", info.skipped), ("Kept with faults", info.repaired)):
        rows += [(title, f"{count:,}: {reason}") for reason, count in counts.items()]
    print_table(["Gazetteer", without_password(db)], rows)
