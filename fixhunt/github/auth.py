"""Signs in as the App, and gets tokens that open one repository only."""

import time
from dataclasses import dataclass, field

import httpx
import jwt
from gidgethub import apps, sansio

from fixhunt.errors import FixhuntError
from fixhunt.github.api import Api
from fixhunt.settings import GitHubSettings

USER_AGENT = "fixhunt"
TOKEN_SECONDS = 50 * 60  # GitHub's tokens last an hour, and a scan may outlast one


def app_jwt(settings: GitHubSettings) -> str:
    if not (settings.app_id and settings.private_key):
        raise FixhuntError("The App has no credentials.", "Set GITHUB_APP_ID and GITHUB_PRIVATE_KEY.")
    # An env file holds the key on one line.
    key = settings.private_key.get_secret_value().replace("\\n", "\n")
    try:
        return apps.get_jwt(app_id=settings.app_id.strip(), private_key=key)
    except (jwt.PyJWTError, ValueError, TypeError, AttributeError):
        raise FixhuntError(
            "GITHUB_PRIVATE_KEY is not an RSA private key.",
            "Give the text of the App's .pem file, or its path as file:///path/to/key.pem.",
        ) from None


@dataclass(slots=True)
class InstallationToken:
    http: httpx.Client
    settings: GitHubSettings
    installation_id: int
    repository_id: int
    _value: str = field(default="", repr=False)
    _good_until: float = 0.0

    def value(self) -> str:
        if time.time() >= self._good_until:
            granted = Api(self.http, self.settings.api_url, self._app_headers).post(
                f"/app/installations/{self.installation_id}/access_tokens",
                {"repository_ids": [self.repository_id]},
                repeatable=True,
            )
            self._value, self._good_until = granted["token"], time.time() + TOKEN_SECONDS
        return self._value

    def headers(self) -> dict[str, str]:
        return sansio.create_headers(USER_AGENT, oauth_token=self.value())

    def _app_headers(self) -> dict[str, str]:
        return sansio.create_headers(USER_AGENT, jwt=app_jwt(self.settings))
