"""Accounts, and the tokens that stand for them. Only digests of secrets are stored."""

import hashlib
import re
import secrets
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Literal

import msgspec
from sqlalchemy import Connection, Engine, delete, insert, select, update
from sqlalchemy.exc import IntegrityError
from werkzeug.security import check_password_hash, generate_password_hash

from geolinker.errors import InputError
from geolinker.web.store.tables import accounts, now, tokens

Purpose = Literal["session", "api", "reconcile"]

SESSION_LIFETIME = timedelta(days=30)
MAX_NAME_LENGTH = 64
MIN_PASSWORD_LENGTH = 8


class User(msgspec.Struct, frozen=True):
    name: str
    is_admin: bool = False
    has_account: bool = True  # false on a private server, where a name is taken on trust


def user_name(typed: str) -> str:
    """One spelling for a person's name, so that "Aiko " and "aiko" share their work."""
    name = " ".join(unicodedata.normalize("NFKC", typed).lower().split())
    is_plain = all(letter in " ._-@'" or unicodedata.category(letter)[0] in "LMN" for letter in name)
    if not (is_plain and name[:1].isalnum() and len(name) <= MAX_NAME_LENGTH):
        raise InputError(f"{typed[:80]!r} is not a name: use up to {MAX_NAME_LENGTH} letters, digits or ._-@")
    return name


def user_names(typed: str) -> tuple[str, ...]:
    """From names with commas between."""
    return tuple(dict.fromkeys(user_name(name) for name in re.split("[,、，]", typed) if name.strip()))


def check_accounts(engine: Engine, names: Iterable[str]) -> None:
    """Where there are accounts, refuse a name that has none, since nobody could work under it."""
    known = {user.name for user in list_accounts(engine)}
    if known and (unknown := sorted(set(names) - known)):
        raise InputError(f"There is no account for {', '.join(unknown)}. See `geolinker accounts add`.")


def list_accounts(engine: Engine) -> list[User]:
    with engine.connect() as connection:
        rows = connection.execute(select(accounts.c.name, accounts.c.is_admin).order_by(accounts.c.name))
        return [User(**row._mapping) for row in rows]


def has_accounts(engine: Engine) -> bool:
    with engine.connect() as connection:
        return connection.scalar(select(accounts.c.name).limit(1)) is not None


def add_account(engine: Engine, name: str, password: str, *, is_admin: bool = False) -> None:
    row = {"name": user_name(name), "password_hash": _hashed(password), "is_admin": is_admin}
    try:
        with engine.begin() as connection:
            connection.execute(insert(accounts).values(**row, created_at=now()))
    except IntegrityError:
        raise InputError(f"There is already an account named {row['name']!r}.") from None


def remove_account(engine: Engine, name: str) -> None:
    """End its sessions and tokens too. Its work stays, under its name."""
    with engine.begin() as connection:
        connection.execute(delete(accounts).where(accounts.c.name == _existing(connection, name)))


def set_password(engine: Engine, name: str, password: str) -> None:
    """Change the password, and sign the account out everywhere."""
    hashed = _hashed(password)
    with engine.begin() as connection:
        name = _existing(connection, name)
        connection.execute(update(accounts).where(accounts.c.name == name).values(password_hash=hashed))
        connection.execute(delete(tokens).where(tokens.c.account == name, tokens.c.purpose == "session"))


def password_matches(engine: Engine, name: str, password: str) -> bool:
    with engine.connect() as connection:
        stored = connection.scalar(select(accounts.c.password_hash).where(accounts.c.name == name))
    # An unknown name takes as long as a wrong password, so timing does not list the accounts.
    return check_password_hash(stored or _decoy_hash(), password) and stored is not None


def issue_token(engine: Engine, name: str, purpose: Purpose) -> str:
    token = secrets.token_hex(24)
    with engine.begin() as connection:
        row = {"digest": _digest(token), "account": _existing(connection, name), "purpose": purpose}
        connection.execute(insert(tokens).values(**row, created_at=now()))
    return token


def user_of_token(engine: Engine, token: str, *purposes: Purpose) -> User | None:
    oldest_session = (datetime.now(UTC) - SESSION_LIFETIME).isoformat()
    query = (
        select(accounts.c.name, accounts.c.is_admin)
        .join(tokens)
        .where(tokens.c.digest == _digest(token), tokens.c.purpose.in_(purposes))
        .where((tokens.c.purpose != "session") | (tokens.c.created_at > oldest_session))
    )
    with engine.connect() as connection:
        row = connection.execute(query).first()
    return User(**row._mapping) if row else None


def revoke_token(engine: Engine, token: str) -> None:
    with engine.begin() as connection:
        connection.execute(delete(tokens).where(tokens.c.digest == _digest(token)))


def revoke_all_tokens(engine: Engine, name: str) -> int:
    with engine.begin() as connection:
        return connection.execute(
            delete(tokens).where(tokens.c.account == _existing(connection, name))
        ).rowcount


def _existing(connection: Connection, typed: str) -> str:
    name = user_name(typed)
    if connection.scalar(select(accounts.c.name).where(accounts.c.name == name)) is None:
        raise InputError(f"There is no account named {name!r}. `geolinker accounts list` shows them.")
    return name


def _hashed(password: str) -> str:
    if len(password) < MIN_PASSWORD_LENGTH:
        raise InputError(f"A password needs at least {MIN_PASSWORD_LENGTH} characters.")
    return generate_password_hash(password)


@cache
def _decoy_hash() -> str:
    return generate_password_hash(secrets.token_hex())


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
