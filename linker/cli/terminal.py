"""Tables, JSON and progress on a terminal. Users' text is shown as text, never as markup or escapes."""

import io
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import click
import msgspec

if TYPE_CHECKING:
    from rich.progress import Progress

_CONTROL_CHARACTERS = dict.fromkeys([*range(32), *range(127, 160)], " ")
_UNWRAPPED = 100_000  # columns


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    """Print to standard output. Cells wrap on a terminal, and stay on one line in a pipe."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(
        *(Column(_plain(header), overflow="fold") for header in headers),
        title=title and _plain(title),
        title_justify="left",
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        show_edge=False,
    )
    for row in rows:
        table.add_row(*map(_plain, row))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # an ASCII locale cannot show every name
    width = None if sys.stdout.isatty() else _UNWRAPPED
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)


def print_json(value: object) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(value), indent=2))


def tell(message: str) -> None:
    """To standard error as it is now, which a progress bar replaces in order to keep below the messages."""
    print(message, file=sys.stderr)


def progress_bar() -> "Progress":
    """A bar on standard error, drawn only where that is a terminal."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=not sys.stderr.isatty(),
    )


def _plain(cell: object) -> str:
    return "" if cell is None else str(cell).translate(_CONTROL_CHARACTERS)
