"""Options that mean the same in every command."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

existing_file = click.Path(exists=True, dir_okay=False, path_type=Path)


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Several options as one decorator. The help lists them in this order."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def gazetteer(command: Command) -> Command:
    """`db` and `world`, for a command that reads a gazetteer."""
    databases = click.option(
        "--db",
        metavar="DB",
        multiple=True,
        callback=_databases,
        help="A gazetteer: a file or a postgresql:// URL. Repeat it for several, the highest first.  "
        "[default: $GEOLINKER_DB, else geolinker.db if there is one]",
    )
    world = click.option(
        "--no-world", "world", is_flag=True, callback=_has_world, help="Leave out the built-in world."
    )
    return databases(world(command))


def _databases(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    from geolinker.gazetteer.database import locations_of

    return tuple(map(str, locations_of(given or None)))


def _has_world(context: click.Context, option: click.Parameter, is_left_out: bool) -> bool:
    from geolinker.gazetteer.world import is_world_wanted

    return not is_left_out and is_world_wanted()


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
    type=existing_file,
    help="A ranker made by `geolinker train`.",
)
names_in = click.option(
    "--names-in",
    metavar="CODE",
    help="Name places in this language where they have such a name.  [default: the text's]",
)
projects = click.option(
    "--projects",
    metavar="DB",
    envvar="GEOLINKER_PROJECTS",
    default="geolinker-projects.db",
    help="Projects and accounts: a file or a postgresql:// URL.  "
    "[default: $GEOLINKER_PROJECTS, else geolinker-projects.db]",
)
