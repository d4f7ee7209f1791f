"""The `geolinker` command. Each subcommand is the `command` of the module of its name."""

import os
from importlib import import_module
from typing import Any

import click

from geolinker.collector import seldom_collecting
from geolinker.errors import GeolinkerError

COMMANDS = (
    "ingest", "update", "info", "search", "link", "mentions", "train",
    "score", "agree", "stats", "convert", "serve", "accounts", "events",
)  # fmt: skip


class _Commands(click.Group):
    """Imports a command only when it is asked for, and turns a user's mistake into one message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"geolinker.cli.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        # The matrices are small, so more BLAS threads only spin, on cores that --jobs needs.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        try:
            with seldom_collecting():
                return super().invoke(ctx)
        except GeolinkerError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects
        except OSError as error:
            cause = error.strerror or str(error)
            raise click.ClickException(f"{error.filename}: {cause}" if error.filename else cause) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="geolinker")
def main() -> None:
    """Link the places a text talks about to OpenStreetMap.

    \b
    Example:
      geolinker ingest liechtenstein
      geolinker link notes.txt
    """
