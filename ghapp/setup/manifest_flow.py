"""The manifest flow: the browser posts a manifest, and comes back with a code for the credentials."""

import json
import re
from dataclasses import asdict
from urllib.parse import urlencode

import jwt
from gidgethub import sansio
from pydantic import SecretStr

from fixhunt.errors import FixhuntError
from fixhunt.github.api import Api, GitHubError, GitHubObject, connect
from fixhunt.github.auth import USER_AGENT, open_app
from fixhunt.github.manifest import read_manifest
from fixhunt.settings import GitHubSettings
from ghapp.setup.choices import MAX_NAME_CHARACTERS, Addresses, Choices


class RegisteredApp(GitHubObject):
    id: int
    pem: SecretStr
    webhook_secret: SecretStr | None = None
    client_id: str | None = None
    client_secret: SecretStr | None = None
    slug: str = ""
    html_url: str = ""

    def install_url(self, site: Addresses) -> str:
        on_server = self.html_url.startswith(f"{site.server_url}/")
        return f"{self.html_url if on_server else f'{site.server_url}/apps/{self.slug}'}/installations/new"


class _Anonymous:
    installation_id = None

    def headers(self) -> dict[str, str]:
        return sansio.create_headers(USER_AGENT)

    def discard(self) -> bool:
        return False


def manifest_json(choices: Choices, return_to: str) -> str:
    manifest, public_url = read_manifest(), choices.site.public_url
    # A name is unique on all of GitHub.
    usual = f"{manifest.name}-{choices.organization}" if choices.organization else manifest.name
    return json.dumps(
        manifest.model_dump()
        | {
            "name": choices.name or usual[:MAX_NAME_CHARACTERS],
            "url": public_url,
            "hook_attributes": {"url": f"{public_url}/webhook", "active": True},
            "redirect_url": f"{return_to}/setup/callback",
            "callback_urls": [f"{public_url}/login/callback"],
            "setup_url": f"{public_url}/",
        }
    )


def registration_url(choices: Choices, token: str) -> str:
    """Its state is signed with the token, so only a flow that began with the token can be finished."""
    within = f"/organizations/{choices.organization}" if choices.organization else ""
    state = jwt.encode(asdict(choices.site), token, "HS256")
    return f"{choices.site.server_url}{within}/settings/apps/new?{urlencode({'state': state})}"


def site_in(state: str, token: str) -> Addresses | None:
    try:
        return Addresses(**jwt.decode(state, token, ["HS256"]))
    except jwt.PyJWTError:
        return None


def exchange(site: Addresses, code: str) -> RegisteredApp:
    unknown = FixhuntError(
        "GitHub does not know this code, which works once and for an hour.",
        "If GitHub made the App, delete it there. Then start again from the link in the terminal.",
    )
    if not re.fullmatch(r"[\w-]{1,200}", code, re.ASCII):
        raise unknown
    with connect() as http:
        api = Api(http, site.api_url, _Anonymous())
        try:
            return RegisteredApp.of(api.post(f"/app-manifests/{code}/conversions", None))
        except GitHubError as error:
            if error.status in {404, 422}:
                raise unknown from None
            cause = error.cause.replace(code, "…")
            raise FixhuntError(cause, "Reload this page within the hour: the App is waiting.") from None


def hand_on_secret(github: GitHubSettings, secret: SecretStr) -> FixhuntError | None:
    """A manifest can't name a secret. The operator's may serve repositories' own webhooks, so it stays."""
    try:
        with open_app(github) as app:
            app.patch("/app/hook/config", {"secret": secret.get_secret_value()})
    except FixhuntError:
        return FixhuntError(
            "GitHub did not take this server's GITHUB_WEBHOOK_SECRET, so its deliveries will be refused.",
            "Enter that secret under Webhook on the App's settings page.",
        )
    return None
