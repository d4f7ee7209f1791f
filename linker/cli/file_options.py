"""The options that say how files are read and what an output shows."""

from collections.abc import Mapping
from typing import Any, get_args

import click

from geolinker.batch.options import Columns
from geolinker.cli.options import existing_file, together
from geolinker.disk.charsets import check_encoding
from geolinker.documents.formats.output_options import OutputOptions, Per
from geolinker.documents.formats.tables import NO_HEADER
from geolinker.errors import InputError


def _known_encoding(context: click.Context, option: click.Parameter, name: str | None) -> str | None:
    try:
        return name and check_encoding(name)
    except InputError as error:
        raise click.BadParameter(error.cause) from None


encoding = click.option(
    "--encoding",
    metavar="NAME",
    callback=_known_encoding,
    help="Of files that are not Unicode, such as cp1251.  [default: a guess, which is shown]",
)
corrections = click.option(
    "--corrections",
    multiple=True,
    type=existing_file,
    help="A table of corrections, or an output whose link cells you edited. Repeatable.",
)
registers = click.option(
    "--register",
    "registers",
    multiple=True,
    type=existing_file,
    help="A TEI listPlace that the editions point to.  [default: one beside them]",
)
shown = together(
    click.option(
        "--per",
        type=click.Choice(get_args(Per)),
        default="cluster",
        show_default=True,
        help="What a row of a table or a feature of a map stands for.",
    ),
    click.option(
        "--min-confidence",
        type=click.FloatRange(0, 1),
        help="Less sure links become NOT_FOUND.  [default: 0, and 0.5 in TEI]",
    ),
    click.option(
        "--adjectival", is_flag=True, help="Count adjectives such as 'German' towards their places."
    ),
    click.option(
        "--outlines", is_flag=True, help="Give a map's rows their place's shape instead of a point."
    ),
    click.option("--new-marks", is_flag=True, help="Mark further names in an edition that marks its places."),
)
table = together(
    click.option(
        "--column",
        metavar="NAME",
        multiple=True,
        help="Link this column of a table, by title or number. Repeat it for street, town and postcode.",
    ),
    click.option(
        "--text-column", metavar="NAME", help="Link this column of articles or reviews as raw text."
    ),
    click.option(
        "--within-column",
        metavar="NAME",
        multiple=True,
        help="A country or region: a limit, or a hint if it is mapped only as a point. Repeatable.",
    ),
    click.option("--type-column", metavar="NAME", help="LOC, FAC, LINE or a kind, such as hotel."),
    click.option("--lat-column", metavar="NAME", help="A latitude near the place."),
    click.option("--lon-column", metavar="NAME", help="A longitude near the place."),
    click.option("--point-column", metavar="NAME", help="A point near the place, as LAT, LON in one cell."),
    click.option("--group-by", metavar="NAME", help="Rows with one value here are each other's context."),
    click.option("--sheet", metavar="NAME", help="The workbook's sheet.  [default: all with the column]"),
    click.option(
        "--header-row", metavar="LINE", type=click.IntRange(1), help="The header's line.  [default: found]"
    ),
    click.option("--no-header", is_flag=True, help="The first row is data."),
)


def shown_of(given: Mapping[str, Any]) -> OutputOptions:
    return OutputOptions(**{name: given[name] for name in OutputOptions._fields})


def columns_of(given: Mapping[str, Any]) -> Columns | None:
    """None where no option says that the input is a table."""
    if given["no_header"] and given["header_row"]:
        raise click.UsageError("Give either --header-row or --no-header.")
    columns = Columns(
        name=list(given["column"]) or None,
        within=given["within_column"],
        type=given["type_column"],
        lat=given["lat_column"],
        lon=given["lon_column"],
        group_by=given["group_by"],
        sheet=given["sheet"],
        point=given["point_column"],
        text=given["text_column"],
        header_row=NO_HEADER if given["no_header"] else given["header_row"],
    )
    return None if columns == Columns() else columns
