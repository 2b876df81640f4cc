"""`fixhunt doctor`."""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import click

from fixhunt.cli.diagnosis import Check, Health
from fixhunt.cli.flags import dir_flag, json_flag
from fixhunt.cli.output import print_json, stdout
from fixhunt.cli.status import ExitStatus
from fixhunt.cli.tools import tool_entry
from fixhunt.domain.spend import Role
from fixhunt.errors import FixhuntError
from fixhunt.linters.specs import load_specs
from fixhunt.llm import provider
from fixhunt.report.page import INDENT, Page
from fixhunt.report.text import plain
from fixhunt.sandbox import caps
from fixhunt.sandbox.availability import back_end
from fixhunt.sandbox.command import BackEnd
from fixhunt.settings import ModelSettings, Settings, load_settings, settings_file
from fixhunt.store.database import describe, open_database

_MODEL_SECONDS = 60


def examine(directory: Path) -> dict[str, list[Check]]:
    git = _program("git", Health.BROKEN, "every scan")
    try:
        settings = load_settings()
    except FixhuntError as error:
        return {"This machine": [git, *_sandbox(None)], "Settings": [_broken("settings", error)]}
    return {
        "This machine": [git, *_sandbox(settings.sandbox)],
        "Settings": [_settings_file(), _cache(settings), _database(settings)],
        "Linters": _linters(directory, settings),
        "Models": _models(settings),
        "The GitHub App": _app(),
    }


def _broken(name: str, error: FixhuntError) -> Check:
    return Check(name, Health.BROKEN, error.cause, error.remedy)


def _program(name: str, without: Health, needed_by: str) -> Check:
    if found := shutil.which(name):
        return Check(name, Health.OK, found)
    remedy = f"Install it; on Debian or Ubuntu: sudo apt-get install {name}"
    return Check(name, without, f"Not on PATH; {needed_by} needs it.", remedy)


def _sandbox(forced: BackEnd | None) -> Iterator[Check]:
    found = back_end(forced)
    if isinstance(found, str):
        yield Check("sandbox", Health.OK, f"{found} starts")
        yield from (Check(f"{cap.name} cap", Health.OK, cap.enforcement) for cap in caps())
        return
    if forced:
        health, effect = Health.BROKEN, "FIXHUNT_SANDBOX asks for it, so no scan runs."
    else:
        health, effect = Health.MISSING, "Scans in a terminal run unconfined, on a copy; the App runs none."
    detail = " ".join(filter(None, [found.cause, found.detail.strip(), effect]))
    yield Check("sandbox", health, detail, found.remedy)


def _settings_file() -> Check:
    file = settings_file(working_directory=False)
    return Check("settings", Health.OK, str(file) if file.is_file() else f"defaults; there is no {file}")


def _cache(settings: Settings) -> Check:
    nearest = next(folder for folder in [settings.cache, *settings.cache.parents] if os.path.exists(folder))
    if nearest.is_dir() and os.access(nearest, os.W_OK):
        return Check("cache", Health.OK, str(settings.cache))
    remedy = "Set FIXHUNT_CACHE to a folder you can write."
    return Check("cache", Health.BROKEN, f"Cannot write to {settings.cache}.", remedy)


def _database(settings: Settings) -> Check:
    try:
        engine = open_database(settings)
    except FixhuntError as error:
        return _broken("database", error)
    engine.dispose()
    return Check("database", Health.OK, describe(engine))


def _linters(directory: Path, settings: Settings) -> list[Check]:
    try:
        entries = [tool_entry(spec, directory, settings) for spec in load_specs(settings).values()]
    except FixhuntError as error:
        return [_broken("tool specs", error)]
    return [
        Check(entry["id"], Health.OK, f"{entry['version']} ({entry['origin']})")
        if entry["version"]
        else Check(entry["id"], Health.MISSING, entry["origin"], f"Install {entry['name']} to use it.")
        for entry in entries
    ]


def _trouble_with(llm: ModelSettings, model: str) -> str:
    """Why the model gives no answer. Empty if it does, or if its budget allows no call."""
    if not (llm.budget_calls and llm.budget_dollars):
        return ""
    brief = llm.model_copy(update={"timeout": min(llm.timeout, _MODEL_SECONDS)})
    try:
        provider.load()
        provider.complete(brief, model, provider.Question([provider.ChatMessage("user", "Answer with OK.")]))
    except provider.RequestError as error:
        return str(error)
    return ""


def _models(settings: Settings) -> list[Check]:
    """List the configured models. Each gets one short question."""
    llm = settings.llm
    names = {role: name for role in Role if (name := llm.name(role))}
    troubles = {name: _trouble_with(llm, name) for name in dict.fromkeys(names.values())}
    remedy = "Check the model's name, FIXHUNT_MODEL_API_BASE and the key."
    named = [
        Check(f"{role} model", Health.BROKEN, f"{name} does not answer: {troubles[name]}.", remedy)
        if troubles[name]
        else Check(f"{role} model", Health.OK, name)
        for role, name in names.items()
    ]
    if not named:
        detail = "None is set; findings get no grade, and a hunt writes its own programs."
        return [
            Check("model", Health.MISSING, detail, "To use one, set FIXHUNT_MODEL to a LiteLLM model name.")
        ]
    budget = f"${llm.budget_dollars:g} and {llm.budget_calls:,} calls for each job"
    return [*named, Check("model budget", Health.OK, budget)]


def _app() -> list[Check]:
    try:
        # Unlike a scan, the service also reads fixhunt.toml in the folder where it starts.
        settings = load_settings(working_directory=True)
    except FixhuntError as error:
        return [_broken("App settings", error)]
    if settings.redis_url:
        queue = Check("REDIS_URL", Health.OK, "set")
    else:
        queue = _program("redis-server", Health.MISSING, "without REDIS_URL, `fixhunt serve`")
    credentials = {
        "GITHUB_APP_ID": settings.github.app_id,
        "GITHUB_PRIVATE_KEY": settings.github.private_key,
        "GITHUB_WEBHOOK_SECRET": settings.github.webhook_secret,
    }
    if unset := [name for name, value in credentials.items() if not value]:
        remedy = "Only the App needs them; `fixhunt serve` offers a page that registers it."
        return [queue, Check("credentials", Health.MISSING, f"Not set: {', '.join(unset)}.", remedy)]
    from fixhunt.cli.app_checkup import examine_app  # httpx and the key's library are slow to import

    given = Check("credentials", Health.OK, f"set, for App {settings.github.app_id}")
    return [queue, given, *examine_app(settings)]


STYLES = {Health.OK: "green", Health.MISSING: "yellow", Health.BROKEN: "bold red"}


@click.command()
@dir_flag
@json_flag
def doctor(directory: Path, as_json: bool) -> None:
    """Show what is installed, configured and missing, each with its remedy.

    Exits with 2 if something is broken. What a scan in a terminal can do without is only missing.
    """
    sections = examine(directory)
    checks = [check for section in sections.values() for check in section]
    broken = " ".join(f"{check.name}: {check.detail}" for check in checks if check.state is Health.BROKEN)
    if as_json:
        print_json({"checks": [asdict(check) for check in checks]} | ({"error": broken} if broken else {}))
    else:
        page, width = Page(stdout()), max(len(check.name) for check in checks)
        for title, section in sections.items():
            page.heading(title)
            _print_checks(page, section, width)
    sys.exit(ExitStatus.UNDECIDED if broken else ExitStatus.NOTHING_FOUND)


def _print_checks(page: Page, checks: Sequence[Check], width: int) -> None:
    for check in checks:
        label = plain(f"{INDENT}{check.state:<9}", STYLES[check.state]) + plain(f"{check.name:<{width}}  ")
        page.labelled(label, plain(check.detail))
        if check.remedy:
            page.command(check.remedy)
