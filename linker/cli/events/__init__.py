"""`geolinker events`: the event toolkit."""

import click

from geolinker.cli.events import annotating, building, resolving


@click.group("events", commands=[*building.COMMANDS, *annotating.COMMANDS, *resolving.COMMANDS])
def command() -> None:
    """Build an event coreference corpus, and resolve one.

    A CORPUS is in the layout of CDEC-WN or of ECB+ (a folder or an archive), is JSON lines such as GVC, or is
    a folder of plain news articles.

    \b
    Example:
      geolinker events timeline examples/news -o news.html
      geolinker events predict examples/news -o pairs.json
    """
