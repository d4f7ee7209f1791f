"""`geolinker update`"""

import click

from geolinker.cli import options
from geolinker.cli.info import print_summary, showing_progress


@click.command()
@click.argument("change_files", nargs=-1, metavar="[CHANGE_FILE]...")
@options.db
@click.option("--reindex", is_flag=True, help="Build the gazetteer again from the data that it holds.")
@options.as_json
def command(change_files: tuple[str, ...], db: str, reindex: bool, as_json: bool) -> None:
    """Apply OSM changes (.osc, .osc.gz) to the gazetteer. Its readers keep answering meanwhile.

    \b
    Example:
      geolinker update 123.osc.gz 124.osc.gz
    """
    from geolinker.ingest.update import Changes, update

    if not (change_files or reindex):
        raise click.UsageError("Give a CHANGE_FILE to apply.")
    with showing_progress() as progress:
        summary = update([Changes(change_files)] if change_files else [], db, progress)
    print_summary(summary, db, as_json)
