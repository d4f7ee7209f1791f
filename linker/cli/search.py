import atexit
import gc
import re
from pathlib import Path

import click

from geolinker.cli import options
from geolinker.cli.terminal import print_json, print_table


# A southern latitude begins with a minus sign.
@click.command("search", context_settings={"ignore_unknown_options": True})
@click.argument("name")
@options.gazetteer
@click.option(
    "--type", "place_type", metavar="TYPE", help="LOC, FAC, LINE, or a kind of place such as 'station'."
)
@options.near
@options.within
@click.option("--limit", type=click.IntRange(min=1), default=10, show_default=True, help="The most to list.")
@options.model
@options.names_in
@options.as_json
def command(
    name: str,
    db: tuple[str, ...],
    world: bool,
    place_type: str | None,
    near: str | None,
    within: str | None,
    limit: int,
    model: Path | None,
    names_in: str | None,
    as_json: bool,
) -> None:
    """List the places that one name may mean, most probable first.

    NAME may also be an address, a crossing, or LAT,LON for the places at that point.
    A score is the probability that this is the place. What the scores leave over is that of NOT_FOUND.

    \b
    Example:
      geolinker search "Senate Square" --near Kamppi
      geolinker search 60.1695,24.9522
    """
    if re.match("--?[A-Za-z]", name):
        raise click.NoSuchOption(name)
    from geolinker.documents.codec import to_json_value
    from geolinker.linking.linker import Linker

    atexit.register(gc.freeze)  # or Python spends a tenth of the time on tidying up
    with Linker(db, world=world, model=model, names_in=names_in) as linker:
        link = linker.link_name(name, type=place_type, near=near, within=within, candidates=limit)
    if as_json:
        print_json([to_json_value(candidate) for candidate in link.candidates or ()])
    elif link.candidates:
        rows = [
            (
                f"{found.score:.2f}",
                found.tag,
                place.name,
                place.kind,
                ", ".join(place.divisions[:3]),
                found.url,
                found.reason,
            )
            for found in link.candidates
            if (place := found.place)
        ]
        print_table(["Score", "Tag", "Name", "Kind", "In", "URL", "Why"], rows)
    if link.tag == "NOT_FOUND":
        click.echo(f"NOT_FOUND: {link.reason}.", err=True)
