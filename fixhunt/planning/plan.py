"""The plan for work on a checkout: what was asked, else what fixhunt.yml says, else what is detected."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path, PurePosixPath
from typing import Generic, Self, TypeVar

from fixhunt.errors import FixhuntError
from fixhunt.languages.language import Language
from fixhunt.languages.registry import language_named
from fixhunt.linters.spec import ToolSpec
from fixhunt.linters.specs import load_spec, load_specs, spec_named
from fixhunt.planning.config import FILE, RepositoryConfig, parse_config, project_config
from fixhunt.planning.options import CheckoutOptions, ServiceScan
from fixhunt.project import Project
from fixhunt.sandbox import SandboxChoice, choose_sandbox
from fixhunt.sandbox.command import Network
from fixhunt.settings import Settings

BASELINE_TIMEOUT_SECONDS = 1800.0

Value = TypeVar("Value")


class Origin(StrEnum):
    """Where a choice comes from, in the words that the user is shown."""

    ASKED = "as asked"
    CONFIGURED = f"from {FILE}"
    DETECTED = "detected"  # fixhunt's own choice


@dataclass(frozen=True, slots=True)
class Choice(Generic[Value]):
    value: Value
    origin: Origin

    @property
    def given(self) -> Value | None:
        """The value, if it is the user's and not fixhunt's own."""
        return None if self.origin is Origin.DETECTED else self.value


def choose(asked: Value | None, configured: Value | None, default: Value) -> Choice[Value]:
    if asked is not None:
        return Choice(asked, Origin.ASKED)
    if configured is not None:
        return Choice(configured, Origin.CONFIGURED)
    return Choice(default, Origin.DETECTED)


@dataclass(frozen=True, slots=True, kw_only=True)
class CheckoutPlan:
    """Which project to work on, and how its commands are run.

    A detected text is empty here, since it takes the workspace to find it.
    """

    project: Project
    settings: Settings
    sandbox: SandboxChoice
    service: ServiceScan | None  # None for the user's own checkout
    run: Choice[str]
    setup: Choice[str]
    tool: Choice[str]
    tool_file: Path | None  # a further tool spec
    tool_version: Choice[str]
    tool_path: Path | None  # a build of one's own, which takes the place of any release
    network: Choice[Network]
    timeout: Choice[float]  # a detected one holds until the baselines have been timed
    env: tuple[str, ...]  # names of variables to pass in
    fresh: bool  # run set-up even if its result is cached

    @classmethod
    def of(
        cls, options: CheckoutOptions, settings: Settings, project: Project, config: RepositoryConfig
    ) -> Self:
        config = for_chosen_linter(options, config)
        configured_network = {True: Network.OUTBOUND, False: Network.OFF, None: None}[config.network]
        return cls(
            project=project,
            settings=settings,
            sandbox=choose_sandbox(
                no_sandbox=options.no_sandbox, service=options.service is not None, forced=settings.sandbox
            ),
            service=options.service,
            run=choose(options.run or None, config.run, ""),
            setup=choose(options.setup, config.setup, ""),
            tool=choose(options.tool or None, config.tool, ""),
            tool_file=options.tool_file,
            tool_version=choose(options.tool_version or None, config.tool_version, ""),
            tool_path=options.tool_path,
            network=choose(options.network, configured_network, Network.OUTBOUND),
            timeout=choose(options.timeout, config.timeout, BASELINE_TIMEOUT_SECONDS),
            env=options.env,
            fresh=options.fresh,
        )

    @property
    def is_own(self) -> bool:
        """False for a stranger's checkout, which gets nothing of the operator's environment."""
        return self.service is None

    def can_patch(self, file: str) -> bool:
        """False where the service could not commit a change: in a submodule or an LFS file."""
        if not (self.service and self.service.stored_elsewhere):
            return True
        return self.service.stored_elsewhere.keys().isdisjoint([file, *map(str, PurePosixPath(file).parents)])


def plan_checkout(options: CheckoutOptions, settings: Settings) -> CheckoutPlan:
    project = Project.at(options.directory)
    return CheckoutPlan.of(options, settings, project, trusted_config(options, project))


def trusted_config(options: CheckoutOptions, project: Project) -> RepositoryConfig:
    """The checkout's fixhunt.yml, or in the service that of the default branch."""
    return parse_config(options.service.config or "") if options.service else project_config(project)


def for_chosen_linter(options: CheckoutOptions, config: RepositoryConfig) -> RepositoryConfig:
    """Rules and a release belong to one linter, so another one on the command line leaves them out."""
    is_named_twice = (options.tool or options.tool_file) and config.tool
    if not is_named_twice or str(options.tool).lower() == str(config.tool).lower():
        return config
    return config.model_copy(update=dict.fromkeys(["tool", "tool_version", "rules", "exclude"]))


def choose_spec(plan: CheckoutPlan) -> ToolSpec:
    """The linter that was named, else one that the project configures, else one for its files."""
    project, specs = plan.project, load_specs(plan.settings, plan.tool_file)
    if plan.tool.value:
        return spec_named(specs, plan.tool.value)
    if plan.tool_file:
        return load_spec(plan.tool_file)
    for folder in project.folders:
        for spec in specs.values():
            if spec.is_configured(Project(project.root, folder)) and _has_sources(project, spec):
                return spec
    for spec in specs.values():
        if _has_sources(project, spec):
            return spec
    raise FixhuntError(
        "Could not tell which linter the project uses.",
        f"Name one of {', '.join(specs)} with --tool, or with `tool` in {FILE}.",
    )


def _has_sources(project: Project, spec: ToolSpec) -> bool:
    patterns = (f"{'[!.]*/' * depth}*{extension}" for depth in range(4) for extension in spec.extensions)
    return any("node_modules" not in file.parts for pattern in patterns for file in project.glob(pattern))


def language_of(files: Collection[str], settings: Settings) -> tuple[Language, tuple[str, ...]]:
    """The language that most of these files are in, and its extensions."""
    extensions: dict[str, tuple[str, ...]] = {}
    for spec in load_specs(settings).values():
        extensions[spec.language] = (*extensions.get(spec.language, ()), *spec.extensions)
    counts = Counter(name for name in extensions for file in files if file.endswith(extensions[name]))
    for name, _ in counts.most_common(1):
        return language_named(name), extensions[name]
    return Language(), ()
