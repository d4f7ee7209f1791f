"""`geolinker serve`: the web app and the APIs."""

from pathlib import Path

import click

from geolinker.cli import file_options, options
from geolinker.errors import GeolinkerError


@click.command("serve")
@options.gazetteer
@options.projects
@options.model
@file_options.corrections
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one."
)
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs accounts.")
@click.option("--url", "public_url", help="The address that users type, behind a proxy or a DNS name.")
@click.option(
    "--tiles",
    metavar="TEMPLATE",
    envvar="GEOLINKER_TILES",
    help="Map tiles to show, as a URL with {z}, {x} and {y}, or 'none'.  "
    "[default: OpenStreetMap's, off until a user turns them on]",
)
@click.option("--tile-credit", default="", envvar="GEOLINKER_TILE_CREDIT", help="The tiles' own credit.")
def command(
    db: tuple[str, ...],
    world: bool,
    projects: str,
    model: Path | None,
    corrections: tuple[Path, ...],
    port: int,
    host: str,
    public_url: str | None,
    tiles: str | None,
    tile_credit: str,
) -> None:
    """Serve the web app and the APIs.

    \b
    Example:
      geolinker serve --port 8000
    """
    from geolinker.linking.corrections import Corrections
    from geolinker.linking.linker import Linker
    from geolinker.web.app import create_app
    from geolinker.web.server import Server
    from geolinker.web.settings import Settings
    from geolinker.web.store.accounts import has_accounts
    from geolinker.web.store.database import open_projects

    settings = Settings(host=host, public_url=public_url, tiles=tiles, tile_credit=tile_credit)
    with (
        Linker(
            db, world=world, model=model, corrections=Corrections(corrections) if corrections else None
        ) as linker,
        open_projects(projects) as engine,
    ):
        if not settings.is_private and not has_accounts(engine):
            raise GeolinkerError(
                "Serving beyond this machine needs sign-in, and there are no accounts. "
                "Make one with: geolinker accounts add NAME --admin"
            )
        server = Server(create_app(linker, engine, settings), settings, port)
        click.echo(f"Serving on {server.url}  (Ctrl+C stops it)", err=True)
        server.run()
