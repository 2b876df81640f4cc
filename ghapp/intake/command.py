"""`fixhunt token`."""

import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import click
from sqlalchemy import Engine
from sqlalchemy.exc import SQLAlchemyError

from fixhunt.cli.flags import json_flag
from fixhunt.cli.output import print_json, stdout
from fixhunt.errors import FixhuntError
from fixhunt.report.page import listing
from fixhunt.settings import load_settings
from fixhunt.store.database import database_error
from jobs.errors import tokens
from jobs.errors.tokens import Token
from jobs.service import open_service_database

DEFAULT_URL = "http://127.0.0.1:8731"
EXAMPLE = {"exception_class": "KeyError", "message": "key not found: :id"}


@click.group()
def token() -> None:
    """Make, list and revoke the tokens that programs report errors with."""


@token.command()
@click.argument("named", metavar="[OWNER/NAME]...", nargs=-1)
@click.option(
    "--repo", "--repository", "flagged", metavar="OWNER/NAME", multiple=True, help="The same. Repeatable."
)
@click.option("--name", default="", help="A note of who uses it.")
@json_flag
def create(named: tuple[str, ...], flagged: tuple[str, ...], name: str, as_json: bool) -> None:
    """Make a token for errors in these repositories. It is shown once."""
    url = load_settings(working_directory=True).public_url or DEFAULT_URL
    with _database() as database:
        made, secret = tokens.create(database, " ".join(named + flagged).replace(",", " ").split(), name)
    address = urlsplit(url)
    dsn = f"{address.scheme}://{secret}@{address.netloc}{address.path}/{made.id}"
    headers = ["-H", f"Authorization: Bearer {secret}", "-H", "Content-Type: application/json"]
    curl = shlex.join(["curl", f"{url}/errors", *headers, "-d", json.dumps(EXAMPLE)])
    if as_json:
        print_json({**_entry(made), "token": secret, "dsn": dsn, "curl": curl})
        return
    click.echo(f"Made token {made.id} for {', '.join(made.repositories)}. It won't be shown again.\n")
    click.echo(f"Token:       {secret}\nSentry DSN:  {dsn}\nTo try it:   {curl}")
    if url == DEFAULT_URL:
        click.echo("\nThese have the default address. Set FIXHUNT_PUBLIC_URL for another.")


@token.command("list")
@json_flag
def list_tokens(as_json: bool) -> None:
    """List the tokens, without their secrets."""
    with _database() as database:
        found = tokens.every(database)
    if as_json:
        print_json({"tokens": list(map(_entry, found))})
    elif found:
        stdout().print(listing(["Id", "Name", "Repositories", "Made", "Revoked"], map(_row, found)))
    else:
        click.echo("There are no tokens. Make one with `fixhunt token create OWNER/NAME`.")


@token.command()
@click.argument("which", metavar="ID")
@json_flag
def revoke(which: str, as_json: bool) -> None:
    """Revoke a token at once. ID is its number in the list, or the token itself."""
    with _database() as database:
        by_id = {str(each.id): each for each in tokens.every(database)}
        if not (found := by_id.get(which.strip()) or tokens.find(database, which.strip())):
            raise FixhuntError("There is no such token.", "`fixhunt token list` shows their ids.")
        revoked = tokens.revoke(database, found)
    if as_json:
        print_json(_entry(revoked))
    else:
        click.echo(f"Token {revoked.id} is revoked.")


@contextmanager
def _database() -> Iterator[Engine]:
    database = open_service_database(load_settings(working_directory=True))
    try:
        yield database
    except SQLAlchemyError as error:
        raise database_error(database, error) from error
    finally:
        database.dispose()


def _entry(token: Token) -> dict[str, object]:
    return {
        "id": token.id,
        "name": token.name,
        "repositories": token.repositories,
        "created_at": token.created_at.isoformat(timespec="seconds"),
        "revoked_at": token.revoked_at and token.revoked_at.isoformat(timespec="seconds"),
    }


def _row(token: Token) -> list[str]:
    days = [f"{moment:%Y-%m-%d}" if moment else "" for moment in (token.created_at, token.revoked_at)]
    return [str(token.id), token.name, ", ".join(token.repositories), *days]
