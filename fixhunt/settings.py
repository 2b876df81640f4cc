"""Settings: variables first, then fixhunt.toml, then what the set-up page stored, then defaults."""

import json
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, SecretStr, ValidationError

from fixhunt.errors import FixhuntError
from fixhunt.vault import SCHEME, VaultSecret

FILE_NAME = "fixhunt.toml"
REGISTRATION_FILE = "github-app.json"  # in FIXHUNT_HOME, with the keys of fixhunt.toml

# Each variable, and its key in the file.
VARIABLES = {
    "FIXHUNT_HOME": "home",
    "FIXHUNT_CACHE": "cache",
    "FIXHUNT_TOOLS": "tools",
    "FIXHUNT_PUBLIC_URL": "public_url",
    "FIXHUNT_SANDBOX": "sandbox",
    "FIXHUNT_SANDBOX_HOSTS": "sandbox_hosts",
    "FIXHUNT_ALLOWED_HOSTS": "allowed_hosts",
    "FIXHUNT_CHECKOUT_DIR": "checkout_dir",
    "FIXHUNT_LEASE_SECONDS": "lease_seconds",
    "FIXHUNT_WORKERS": "workers",
    "FIXHUNT_RETENTION_DAYS": "retention_days",
    "FIXHUNT_RUNS_PER_ACCOUNT": "runs_per_account",
    "FIXHUNT_UPSTREAM": "upstream",
    "FIXHUNT_WATCH": "watch",
    "FIXHUNT_CATCH_UP_SECONDS": "catch_up_seconds",
    "FIXHUNT_MAX_REPOSITORY_MB": "github.max_repository_mb",
    "FIXHUNT_METRICS_TOKEN": "metrics_token",
    "DATABASE_URL": "database_url",
    "REDIS_URL": "redis_url",
    "GITHUB_APP_ID": "github.app_id",
    "GITHUB_PRIVATE_KEY": "github.private_key",
    "GITHUB_WEBHOOK_SECRET": "github.webhook_secret",
    "GITHUB_CLIENT_ID": "github.client_id",
    "GITHUB_CLIENT_SECRET": "github.client_secret",
    "GITHUB_API_URL": "github.api_url",
    "GITHUB_SERVER_URL": "github.server_url",
    "GITHUB_TOKEN": "github.token",
    "FIXHUNT_GITHUB_ORG": "github.org",
    "AMQP_URL": "amqp.url",
    "FIXHUNT_AMQP_EXCHANGE": "amqp.exchange",
    "FIXHUNT_AMQP_KEYS": "amqp.keys",
    "FIXHUNT_AMQP_QUEUE": "amqp.queue",
    "FIXHUNT_BATCH_COUNT_THRESHOLD": "batch.count_threshold",
    "FIXHUNT_BATCH_WINDOW_SECONDS": "batch.window_seconds",
    "FIXHUNT_BATCH_NEW_GROUPS_PER_HOUR": "batch.new_groups_per_hour",
    "FIXHUNT_MAX_OPEN_PULL_REQUESTS": "repair.max_open_pull_requests",
    "FIXHUNT_REPAIR_DAILY_DOLLARS": "repair.daily_dollars",
    "FIXHUNT_REPAIR_DAILY_CALLS": "repair.daily_calls",
    "FIXHUNT_REPAIR_DEPLOY_HOURS": "repair.deploy_hours",
    "FIXHUNT_MODEL": "llm.model",
    "FIXHUNT_MODEL_FAST": "llm.fast",
    "FIXHUNT_MODEL_GEN": "llm.gen",
    "FIXHUNT_MODEL_MID": "llm.mid",
    "FIXHUNT_MODEL_JUDGE": "llm.judge",
    "FIXHUNT_MODEL_API_BASE": "llm.api_base",
    "FIXHUNT_MODEL_API_KEY": "llm.api_key",
    "FIXHUNT_MODEL_TIMEOUT": "llm.timeout",
    "FIXHUNT_MODEL_MAX_TOKENS": "llm.max_tokens",
    "FIXHUNT_MODEL_BUDGET_DOLLARS": "llm.budget_dollars",
    "FIXHUNT_MODEL_BUDGET_CALLS": "llm.budget_calls",
    "FIXHUNT_MODEL_MAX_RETRIES": "llm.max_retries",
}


def _dereference(value: object) -> object:
    if not isinstance(value, str):
        return value
    scheme, _, target = value.partition("://")
    if scheme == "env":
        if target not in os.environ:
            raise ValueError(f"the variable {target} is not set")
        return os.environ[target]
    if scheme == "file":
        try:
            return Path(target).expanduser().read_text(encoding="utf-8-sig").strip()
        except (OSError, UnicodeError) as error:
            raise ValueError(f"cannot read {target}: {error}") from error
    return value


def _defer_to_vault(secret: SecretStr) -> SecretStr:
    if isinstance(secret, VaultSecret) or not secret.get_secret_value().startswith(SCHEME):
        return secret
    return VaultSecret(secret.get_secret_value())


def _split(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


Words = Annotated[tuple[str, ...], BeforeValidator(_split)]
Secret = Annotated[SecretStr, BeforeValidator(_dereference), AfterValidator(_defer_to_vault)]
Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())]
BaseUrl = Annotated[str, Field(pattern=r"^https?://\S+$"), AfterValidator(lambda url: url.rstrip("/"))]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class GitHubSettings(_Section):
    app_id: str | None = Field(default=None, description="The App's id.")
    private_key: Secret | None = Field(default=None, description="The App's private key.")
    webhook_secret: Secret | None = Field(
        default=None, description="The secret that signs GitHub's deliveries."
    )
    client_id: str | None = Field(
        default=None, description="The App's client id, for signing in with GitHub."
    )
    client_secret: Secret | None = Field(default=None, description="The App's client secret.")
    token: Secret | None = Field(
        default=None,
        description="Raises the upstream search's rate limit, and lets repair run without an App.",
    )
    org: str | None = Field(
        default=None, description="The owner of the repository that an error's `lex` names."
    )
    max_repository_mb: int = Field(
        default=2048, ge=1, le=2**20, description="The largest repository that the App fetches."
    )
    api_url: BaseUrl = Field(default="https://api.github.com", description="The API of an Enterprise Server.")
    server_url: BaseUrl = Field(
        default="https://github.com", description="The address of an Enterprise Server."
    )

    @property
    def has_app(self) -> bool:
        """Whether there is enough to sign in as the App."""
        return bool(self.app_id and self.private_key)


class ModelSettings(_Section):
    model_config = ConfigDict(str_strip_whitespace=True, allow_inf_nan=False)

    model: str | None = Field(
        default=None, description="The LiteLLM model name for every role that has none of its own."
    )
    fast: str | None = Field(default=None, description="The model that triages errors.")
    gen: str | None = Field(default=None, description="The model that writes a hunt's programs.")
    mid: str | None = Field(default=None, description="The model that writes a repair's test and patch.")
    judge: str | None = Field(default=None, description="The model that grades findings.")
    api_base: BaseUrl | None = Field(
        default=None, description="The endpoint, if it is not the provider's own."
    )
    api_key: Secret | None = Field(
        default=None, description="The key. By default, the provider's own variable is read."
    )
    timeout: float = Field(
        default=120, gt=0, le=86_400, description="The seconds allowed for a whole answer."
    )
    max_tokens: int = Field(default=8192, gt=0, description="The longest answer, reasoning included.")
    budget_dollars: float = Field(default=5, ge=0, description="The most that one job may spend.")
    budget_calls: int = Field(
        default=2000, ge=0, description="The most calls in one job. With 0, only cached answers are used."
    )
    max_retries: int = Field(
        default=3, ge=0, le=20, description="How often a rejected repair goes back to the model."
    )

    def name(self, role: str) -> str | None:
        """The role's own model, else the one for every role."""
        return getattr(self, role) or self.model or None


class AmqpSettings(_Section):
    url: Secret | None = Field(default=None, description="The broker that errors are read from.")
    exchange: str = Field(default="legion.logging", description="A durable topic exchange.")
    keys: Words = Field(
        default=tuple(f"legion.logging.exception.{level}.#" for level in ("warn", "error", "fatal")),
        description="The routing keys, separated by commas or spaces.",
    )
    queue: str = Field(default="autofix.ingest", description="The queue that is bound to those keys.")


class BatchSettings(_Section):
    count_threshold: int = Field(default=3, ge=1, description="How many waiting events are acted on at once.")
    window_seconds: float = Field(
        default=300, ge=0, le=30 * 86_400, description="How long fewer events wait."
    )
    new_groups_per_hour: int = Field(
        default=200, ge=1, description="The most new errors an hour in one repository."
    )


class RepairSettings(_Section):
    max_open_pull_requests: int = Field(
        default=3, ge=0, description="The most open repairs in one repository, with those under way."
    )
    daily_dollars: float = Field(
        default=20, ge=0, description="The most that triage and repair may spend in 24 hours."
    )
    daily_calls: int = Field(default=2000, ge=0, description="The same limit in model calls.")
    deploy_hours: float = Field(
        default=24,
        ge=0,
        le=24 * 365,
        description="How long after a fix an error without a version reopens nothing.",
    )
    repositories: Mapping[str, str] = Field(
        default={}, description="A table from an error's `lex` or `gem_name` to `OWNER/NAME`."
    )


class Settings(_Section):
    home: Folder = Field(
        default_factory=lambda: platformdirs.user_data_path("fixhunt"),
        description="Holds the database and patches. By default, it is in your data folder.",
    )
    cache: Folder = Field(
        default_factory=lambda: platformdirs.user_cache_path("fixhunt"),
        description="Holds linters and prepared environments. By default, it is in your cache folder.",
    )
    tools: Folder | None = Field(default=None, description="A further folder of tool specs.")
    public_url: BaseUrl | None = Field(default=None, description="Where GitHub and people reach the service.")
    sandbox: Literal["bubblewrap", "landlock"] | None = Field(
        default=None, description="Forces `bubblewrap` or `landlock`. By default, the first that starts."
    )
    sandbox_hosts: Words = Field(default=(), description="Local or private hosts that the sandbox may reach.")
    allowed_hosts: Words = Field(
        default=(), description="The hosts that the dashboard may clone from. By default, the GitHub server."
    )
    checkout_dir: Folder | None = Field(
        default=None, description="Where jobs check repositories out. By default, `checkouts` in `home`."
    )
    lease_seconds: float = Field(
        default=30,
        ge=3,
        le=3600,
        description="How long a silent worker keeps its job and its `autofix:wip:` key.",
    )
    workers: int = Field(
        default=1, ge=1, le=64, description="How many scans one `serve` or `worker` runs at once."
    )
    retention_days: float = Field(
        default=90,
        ge=0,
        le=36_500,
        description="How long the service keeps old data. With 0, it keeps everything.",
    )
    runs_per_account: int | None = Field(
        default=None,
        ge=0,
        description="How many scans, hunts and repairs one account may run at once. 0 is no cap. By default,"
        " it is one fewer than the workers, if there are several of them and several accounts.",
    )
    upstream: bool = Field(default=True, description="Whether a linter's issue tracker may be searched.")
    watch: Words = Field(default=(), description="Linters whose new releases the service sweeps.")
    catch_up_seconds: float = Field(
        default=300,
        ge=0,
        le=86_400,
        description="The time between two looks for missed deliveries. 0 turns them off.",
    )
    metrics_token: Secret | None = Field(
        default=None, description="The bearer token with which another machine may read `/metrics`."
    )
    database_url: Secret | None = Field(
        default=None, description="The database. By default, SQLite in `home`."
    )
    redis_url: Secret | None = Field(
        default=None, description="The Redis server. By default, `serve` starts a private one."
    )
    github: GitHubSettings = GitHubSettings()
    llm: ModelSettings = ModelSettings()
    amqp: AmqpSettings = AmqpSettings()
    batch: BatchSettings = BatchSettings()
    repair: RepairSettings = RepairSettings()


def settings_file(*, working_directory: bool) -> Path:
    """A scan passes False: its working directory is often the repository under scan, which is untrusted."""
    if chosen := os.environ.get("FIXHUNT_CONFIG"):
        if not Path(chosen).is_file():
            raise FixhuntError(f"FIXHUNT_CONFIG names {chosen}, which is not a file.")
        return Path(chosen)
    if working_directory and Path(FILE_NAME).is_file():
        return Path(FILE_NAME).resolve()
    return platformdirs.user_config_path("fixhunt") / FILE_NAME


def load_settings(*, working_directory: bool = False) -> Settings:
    file = settings_file(working_directory=working_directory)
    try:
        values = tomllib.loads(file.read_text(encoding="utf-8-sig")) if file.is_file() else {}
    except (OSError, ValueError) as error:
        raise FixhuntError(f"Cannot read {file}: {error}") from error
    _lay_environment_over(values, os.environ)
    settings = _validate(values, file)
    stored = settings.home / REGISTRATION_FILE
    if registration := _read_registration(stored):
        github = registration["github"] | values.get("github", {})
        return _validate(registration | values | {"github": github}, stored)
    return settings


def _read_registration(file: Path) -> dict[str, Any] | None:
    remedy = "It holds the App's credentials. Mend it, or move it away and register the App again."
    if not os.path.isfile(file):
        return None
    try:
        registration = json.loads(file.read_bytes())
    except (OSError, ValueError) as error:
        raise FixhuntError(f"Cannot read {file}: {error}", remedy) from None
    match registration:
        case {"github": {"app_id": app_id}} if app_id:
            return dict(registration)
    raise FixhuntError(f"Cannot read {file}: it has no github.app_id.", remedy)


def _validate(values: Mapping[str, Any], file: Path) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"]))
        variables = [name for name in VARIABLES if VARIABLES[name] == key and os.environ.get(name)]
        source = variables[0] if variables else f"{key} in {file}"
        # The validation error is not chained, since it would carry the secret along.
        raise FixhuntError(f"Bad setting {source}: {fault['msg'].removeprefix('Value error, ')}.") from None


def _lay_environment_over(values: dict[str, Any], environ: Mapping[str, str]) -> None:
    for variable, key in VARIABLES.items():
        if value := environ.get(variable):
            section, _, name = key.rpartition(".")
            table = values.setdefault(section, {}) if section else values
            if isinstance(table, dict):
                table[name] = value
