"""`geolinker update`"""

import atexit
import gc

import click

from geolinker.cli import options
from geolinker.cli.info import print_summary, showing_progress


@click.command()
@click.argument("change_files", nargs=-1, metavar="[CHANGE_FILE]...")
@options.db
@click.option("--source", metavar="SOURCE", help="Give every change to this extract, wherever it lies.")
@click.option("--reindex", is_flag=True, help="Build the gazetteer again from the data that it holds.")
@options.as_json
def command(change_files: tuple[str, ...], db: str, source: str | None, reindex: bool, as_json: bool) -> None:
    """Apply OSM changes (.osc, .osc.gz) to the gazetteer. Its readers keep answering meanwhile.

    Each change goes to the extracts that it lies in, and the others are counted and left out.
    With no CHANGE_FILE, it downloads the diffs that have been published since each extract was made.

    \b
    Example:
      geolinker update
      geolinker update 123.osc.gz 124.osc.gz
    """
    from geolinker.ingest.download.diffs import fetch_and_update
    from geolinker.ingest.update import Changes, update

    if source and not change_files:
        raise click.UsageError("--source is for change files.")
    atexit.register(gc.freeze)  # or Python takes a tenth of a second to tear down its modules
    with showing_progress() as progress:
        if change_files or reindex:
            summary = update(
                [Changes(change_files, source)] if change_files else [], db, progress, reindex=reindex
            )
        else:
            summary = fetch_and_update(db, progress)
    print_summary(summary, db, as_json)
