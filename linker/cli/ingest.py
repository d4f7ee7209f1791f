"""`geolinker ingest`"""

import atexit
import gc

import click

from geolinker.cli import file_options, options
from geolinker.cli.info import print_summary, showing_progress


@click.command()
@click.argument("sources", nargs=-1, metavar="SOURCE...")
@options.db
@click.option(
    "--remove", multiple=True, metavar="SOURCE", help="Take out a source that `geolinker info` lists."
)
@click.option("--replace", metavar="SOURCE", help="Put the new extract in the place of this source.")
@click.option("--add", is_flag=True, help="Keep all other extracts, however much of them the new one has.")
@click.option("--name", help="What to call the new extract.  [default: its file's name]")
@file_options.encoding
@options.as_json
def command(
    sources: tuple[str, ...],
    db: str,
    remove: tuple[str, ...],
    replace: str | None,
    add: bool,
    name: str | None,
    encoding: str | None,
    as_json: bool,
) -> None:
    """Load OSM extracts, or your own places and aliases, into the gazetteer.

    A SOURCE is a file, a folder, a URL, or the name of a Geofabrik region, which is downloaded and cached.
    An extract is .osm.pbf or .osm, plain or packed with gzip or bzip2. Own places are a table or GeoJSON.
    Sources add to those that the gazetteer has, and a newer cut of a region replaces the older.
    Where it is unclear which is meant, you are asked to choose --replace or --add.

    \b
    Example:
      geolinker ingest liechtenstein
      geolinker ingest andorra-latest.osm.pbf my-places.csv
    """
    from geolinker.ingest.pipeline import ingest

    if not (sources or remove):
        raise click.UsageError("Give a SOURCE to ingest.")
    if replace and add:
        raise click.UsageError("Give either --replace or --add.")
    atexit.register(gc.freeze)  # or Python takes a tenth of a second to tear down SQLAlchemy and the rest
    with showing_progress() as progress:
        summary = ingest(
            sources, db, progress, remove=remove, replace=replace, add=add, name=name, encoding=encoding
        )
    print_summary(summary, db, as_json)
