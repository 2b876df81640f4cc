"""Filling in what the user left open: from fixhunt.yml first, then by detection."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from fixhunt.errors import FixhuntError
from fixhunt.languages.language import Language
from fixhunt.languages.other import Other
from fixhunt.languages.registry import language_named
from fixhunt.linters.spec import ToolSpec
from fixhunt.linters.specs import load_spec, load_specs, spec_named
from fixhunt.planning.config import FILE, RepositoryConfig
from fixhunt.planning.options import CheckoutOptions, Options, ScanOptions
from fixhunt.project import Project
from fixhunt.sandbox.command import Network
from fixhunt.settings import Settings


def for_chosen_linter(options: CheckoutOptions, config: RepositoryConfig) -> RepositoryConfig:
    """Rules and a release belong to one linter, so another one on the command line leaves them out."""
    named_tool = options.tool or options.tool_file
    same_tool = not (named_tool and config.tool) or str(options.tool).lower() == str(config.tool).lower()
    return config if same_tool else RepositoryConfig()


def with_config(options: Options, config: RepositoryConfig) -> Options:
    return replace(
        options,
        tool=options.tool if options.tool or options.tool_file else config.tool,
        tool_version=options.tool_version or for_chosen_linter(options, config).tool_version,
        run=options.run or config.run,
        setup=config.setup if options.setup is None else options.setup,
        network=options.network or (Network.OFF if config.network is False else Network.OUTBOUND),
        timeout=options.timeout or config.timeout,
    )


def choose_spec(options: CheckoutOptions, project: Project, settings: Settings) -> ToolSpec:
    specs = load_specs(settings, options.tool_file)
    if options.tool:
        return spec_named(specs, options.tool)
    if options.tool_file:
        return load_spec(options.tool_file)
    for folder in project.folders:
        for spec in specs.values():
            if spec.is_configured(Project(project.root, folder)) and _has_sources(project, spec):
                return spec
    for spec in specs.values():
        if _has_sources(project, spec):
            return spec
    raise FixhuntError(
        f"Could not tell which linter {project.directory.name} uses.",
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
    return Other(), ()


def with_scan_config(options: ScanOptions, config: RepositoryConfig) -> ScanOptions:
    linter = for_chosen_linter(options, config)
    return replace(
        with_config(options, config),
        rules=options.rules or linter.rules,
        # A rule that is asked for by name is tried, whatever the file excludes.
        exclude=options.exclude
        or tuple(rule for rule in linter.exclude or () if rule not in (options.rules or ())),
        unsafe=bool(config.unsafe) if options.unsafe is None else options.unsafe,
    )
