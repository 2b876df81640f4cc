"""Stores the App's credentials where `load_settings` finds them, for their owner's eyes only."""

import json
import os
import tempfile
from pathlib import Path

from fixhunt.settings import REGISTRATION_FILE, Settings, load_settings
from ghapp.setup.choices import Addresses
from ghapp.setup.manifest_flow import RegisteredApp
from jobs.logs.secrets import hide_secrets_of


def registration_file(settings: Settings) -> Path:
    return settings.home / REGISTRATION_FILE


def lacks_credentials(settings: Settings) -> bool:
    """An id or a key that is given by hand would override the new App's. A webhook secret is handed on."""
    github = settings.github
    return not (github.app_id or github.private_key)


def is_unregistered(settings: Settings) -> bool:
    return lacks_credentials(settings) and not registration_file(settings).exists()


def newly_registered(settings: Settings) -> bool:
    """Whether credentials have been stored since `settings` was loaded."""
    return lacks_credentials(settings) and registration_file(settings).exists()


def reloaded(settings: Settings) -> Settings:
    """With the stored credentials. The rest stays, such as the address of a private Redis."""
    fresh = load_settings(working_directory=True)
    hide_secrets_of(fresh)
    return settings.model_copy(update={"github": fresh.github, "public_url": fresh.public_url})


def store(settings: Settings, site: Addresses, app: RegisteredApp) -> None:
    secret = None if settings.github.webhook_secret else app.webhook_secret
    github = {
        "app_id": str(app.id),
        "private_key": app.pem.get_secret_value(),
        "webhook_secret": secret and secret.get_secret_value(),
        "client_id": app.client_id,
        "client_secret": app.client_secret and app.client_secret.get_secret_value(),
        "server_url": site.server_url,
        "api_url": site.api_url,
    }
    text = json.dumps({"public_url": site.public_url, "github": github}, indent=2)
    write_privately(registration_file(settings), text + "\n")


def write_privately(file: Path, text: str) -> None:
    """The file appears whole and with mode 0600, or not at all. Raises FileExistsError if it is there."""
    with tempfile.NamedTemporaryFile("w", dir=file.parent, encoding="utf-8") as draft:
        draft.write(text)
        draft.flush()
        os.fsync(draft.fileno())  # GitHub shows a key only once
        os.link(draft.name, file)
