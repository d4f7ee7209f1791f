"""`geolinker accounts`: who may sign in to the web app."""

import sys
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

import click

from geolinker.cli import options
from geolinker.cli.terminal import print_json, print_table

if TYPE_CHECKING:
    from sqlalchemy import Engine


@click.group("accounts")
def command() -> None:
    """Manage the web app's accounts and API tokens.

    Once there is an account, the server asks everyone to sign in.

    \b
    Example:
      geolinker accounts add lead --admin
      geolinker accounts token lead
    """


@command.command()
@click.argument("name")
@click.option("--admin", is_flag=True, help="May manage every project, not only their own.")
@options.projects
def add(name: str, admin: bool, projects: str) -> None:
    """Make an account. The password is asked for, or read from standard input.

    \b
    Example:
      geolinker accounts add lead --admin
    """
    from geolinker.web.store.accounts import add_account

    with _opened(projects) as engine:
        add_account(engine, name, _new_password(), is_admin=admin)


@command.command()
@click.argument("name")
@options.projects
def password(name: str, projects: str) -> None:
    """Change a password, and sign the account out everywhere.

    \b
    Example:
      geolinker accounts password lead
    """
    from geolinker.web.store.accounts import set_password

    with _opened(projects) as engine:
        set_password(engine, name, _new_password())


@command.command()
@click.argument("name")
@click.option("--reconcile", is_flag=True, help="Make a key for OpenRefine, which opens nothing else.")
@options.projects
def token(name: str, reconcile: bool, projects: str) -> None:
    """Print a new API token. It cannot be shown again.

    \b
    Example:
      geolinker accounts token lead
    """
    from geolinker.web.store.accounts import issue_token

    with _opened(projects) as engine:
        click.echo(issue_token(engine, name, "reconcile" if reconcile else "api"))


@command.command()
@click.argument("name")
@options.projects
def revoke(name: str, projects: str) -> None:
    """End all of an account's tokens and sessions.

    \b
    Example:
      geolinker accounts revoke lead
    """
    from geolinker.web.store.accounts import revoke_all_tokens

    with _opened(projects) as engine:
        click.echo(f"Revoked {revoke_all_tokens(engine, name)}.", err=True)


@command.command()
@click.argument("name")
@options.projects
def remove(name: str, projects: str) -> None:
    """Remove an account. Its decisions stay.

    \b
    Example:
      geolinker accounts remove lead
    """
    from geolinker.web.store.accounts import has_accounts, remove_account

    with _opened(projects) as engine:
        remove_account(engine, name)
        if not has_accounts(engine):
            click.echo(
                "That was the last account. A running server now lets nobody in. "
                "One that is started on loopback asks for no password.",
                err=True,
            )


@command.command("list")
@options.projects
@options.as_json
def list_all(projects: str, as_json: bool) -> None:
    """List the accounts.

    \b
    Example:
      geolinker accounts list
    """
    from geolinker.web.store.accounts import list_accounts

    with _opened(projects) as engine:
        users = list_accounts(engine)
    if as_json:
        print_json([{"name": user.name, "admin": user.is_admin} for user in users])
    else:
        print_table(("name", "admin"), [(user.name, "yes" if user.is_admin else "no") for user in users])


def _opened(projects: str) -> AbstractContextManager["Engine"]:
    from geolinker.web.store.database import open_projects

    return open_projects(projects)


def _new_password() -> str:
    if not sys.stdin.isatty():
        return str(sys.stdin.readline()).rstrip("\r\n")
    return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
