"""What `agree`, `score` and `stats` share."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from geolinker.cli import options
from geolinker.cli.terminal import print_json, print_table

if TYPE_CHECKING:
    from geolinker.agreement.tables import Table

RESAMPLES = 1000

corpus_path = click.Path(exists=True, allow_dash=True, path_type=Path)
format_options = options.together(
    options.as_json, click.option("--markdown", is_flag=True, help="Print Markdown tables.")
)
comparison_options = options.together(
    click.option(
        "--groups",
        type=options.existing_file,
        help="A file of URL groups, one a line.",
    ),
    # No default: a score must not depend on which gazetteer happens to lie in the folder.
    click.option("--db", metavar="DB", help="Take URL groups, kinds and positions from this gazetteer."),
    click.option(
        "--pair-by",
        type=click.Choice(["members", "id", "overlap"]),
        default="members",
        show_default=True,
        help="Pair clusters that have the same mentions, the same id, or the most mentions in common.",
    ),
    click.option(
        "--bootstrap", is_flag=True, help=f"Add 95% intervals, from {RESAMPLES:,} resamples of documents."
    ),
    click.option(
        "--report",
        type=click.Path(dir_okay=False, path_type=Path),
        metavar="FILE.html",
        help="Also write a page that lists each disagreement.",
    ),
    format_options,
)


class Comparison(NamedTuple):
    """The values of `comparison_options`, but for those that `show` takes."""

    groups: Path | None
    db: str | None
    pair_by: str
    bootstrap: bool
    report: Path | None

    @contextmanager
    def arguments(self) -> Iterator[dict[str, Any]]:
        """The library's keyword arguments."""
        from geolinker.agreement.groups import read_groups
        from geolinker.gazetteer.gazetteer import Gazetteer

        with Gazetteer(self.db) if self.db else nullcontext() as gazetteer:
            yield {
                "groups": read_groups(self.groups) if self.groups else (),
                "gazetteer": gazetteer,
                "pair_by": self.pair_by,
                "resamples": RESAMPLES if self.bootstrap else 0,
                "list_disagreements": self.report is not None,
            }

    def write_report(self, render: Callable[[], str], corpora: Iterable[Path]) -> None:
        from geolinker.disk.files import atomic_output

        if self.report:
            inputs = [*corpora, *(Path(path) for path in (self.groups, self.db) if path)]
            with atomic_output(self.report, inputs) as temporary:
                temporary.write_text(render(), encoding="utf-8")


def show(result: object, tables: Iterable["Table"], *, as_json: bool, markdown: bool) -> None:
    from geolinker.agreement.tables import to_markdown

    if as_json and markdown:
        raise click.UsageError("choose one of --json and --markdown")
    if as_json:
        print_json(result)
    elif markdown:
        click.echo(to_markdown(tables))
    else:
        for table in tables:
            click.secho(table.title, bold=True)
            print_table(table.headers, table.rows)
            click.echo("".join(f"{note}\n" for note in table.notes))
