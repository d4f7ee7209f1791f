"""What the event commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from geolinker.cli.options import Command
from geolinker.cli.terminal import print_json, print_table

if TYPE_CHECKING:
    from geolinker.events.corpus import Corpus

existing = click.Path(exists=True, path_type=Path)
corpus = click.argument("source", metavar="CORPUS", type=existing)
split = click.option("--split", type=click.Choice(["train", "dev", "test"]), help="Use this split alone.")
seed = click.option("--seed", type=click.IntRange(0, 2**31), default=0, show_default=True)
close = click.option("--close", is_flag=True, help="Make the links transitive, so that they form clusters.")
db = click.option(
    "--db", hidden=True, expose_value=False, deprecated="The resolvers no longer compare places."
)


def output(help: str, callback: Callable[..., Path] | None = None) -> Callable[[Command], Command]:
    path = click.Path(path_type=Path)
    return click.option("-o", "--output", required=True, type=path, help=help, callback=callback)


def file_output(suffix: str) -> Callable[[Command], Command]:
    """For a command with one format, which a name such as "out.csv" would misstate."""

    def checked(context: click.Context, parameter: click.Parameter, path: Path) -> Path:
        from geolinker.disk.files import suffix_of

        if suffix_of(path) not in (suffix, ""):
            raise click.BadParameter(f"end the name in {suffix}, the only format that is written")
        return path

    return output(f"A {suffix} file.", checked)


corpus_output = output("A new folder, .tar.gz or .zip for the layout of CDEC-WN, or a .jsonl file.")


def percent(share: float | None) -> str | None:
    return None if share is None else f"{100 * share:.1f}"


def show_statistics(corpus: "Corpus", as_json: bool) -> None:
    from geolinker.events.statistics import Statistics, corpus_statistics

    statistics = corpus_statistics(corpus)
    if as_json:
        print_json(statistics)
        return
    columns = map(msgspec.structs.astuple, statistics.values())
    rows = [
        [
            name.replace("_", " ").capitalize(),
            *(None if value is None else f"{round(value, 1):,}" for value in values),
        ]
        for name, *values in zip(Statistics.__struct_fields__, *columns, strict=True)
        if values[-1] is not None
    ]
    print_table(["", *statistics], rows)
