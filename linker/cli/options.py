"""Options that mean the same in every command."""

from pathlib import Path

import click

db = click.option(
    "--db",
    metavar="DB",
    envvar="GEOLINKER_DB",
    default="geolinker.db",
    help="The gazetteer: a file or a postgresql:// URL.  [default: $GEOLINKER_DB, else geolinker.db]",
)
output = click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="Write to this file, whose extension picks the format.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
near = click.option("--near", metavar="PLACE", help="A hint: a place's name, or LAT,LON.")
within = click.option(
    "--within", metavar="AREA", help="A hard limit: a name, an ISO 3166 code, or WEST,SOUTH,EAST,NORTH."
)
model = click.option(
    "--model",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A ranker made by `geolinker train`.",
)
per = click.option(
    "--per",
    type=click.Choice(["cluster", "mention"]),
    default="cluster",
    show_default=True,
    help="What a row of a table or a feature of a map stands for.",
)
