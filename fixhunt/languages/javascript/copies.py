"""Telling when a command loaded an old build, or an installed copy, instead of the project's sources."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from fixhunt.languages.javascript.manifest import PackageJson
from fixhunt.languages.language import Read
from fixhunt.languages.test_files import is_test_file

_SOURCE = re.compile(r"(?:src|source)/(.+)\.[cm]?[jt]sx?|(?:lib/)?(.+)\.(?:[cm]?ts|[jt]sx)")
_BUILT = re.compile(
    r"(?:(?:dist|distribution|lib|build|out|cjs|commonjs|esm|es|umd|src)/)*(.+?)(?:\.min)?\.[cm]?js"
)
_BUNDLES = ("dist/", "distribution/", "umd/")
_NOT_THE_PRODUCT = re.compile(
    r"(?:^|/)(?:\.|[^/]*\.conf(?:ig)?\.|(?:examples?|scripts?|tools|docs?|bench\w*|demos?)/|(?:[Gg]runt|gulp)file)"
)


@dataclass(frozen=True, order=True, slots=True)
class Script:
    """A file that V8 compiled, from a package that bears the name of one of the project's."""

    package: str
    path: str  # within the package
    installed: bool
    fresh: bool  # the command itself wrote it


class Packages:
    def __init__(self, files: Collection[str], read: Read) -> None:
        self._files = files
        self._names = {PurePosixPath(): ""}
        for path in (PurePosixPath(file) for file in files if file.endswith("package.json")):
            name = PackageJson.parse((read(str(path)) or b"").decode("utf-8-sig", "replace")).name
            if name and path.name == "package.json" and not is_test_file(str(path)):
                self._names[path.parent] = name
        self.names = sorted(set(self._names.values()))

    def any_loaded(self, ran: Collection[str], scripts: Iterable[Script]) -> bool:
        """A runner that works in a browser loads only its configuration under Node."""
        paths = [*ran, *(script.path for script in scripts if not script.installed)]
        return any(not _NOT_THE_PRODUCT.search(path) for path in paths)

    def stale(self, fixed: Iterable[str], ran: Collection[str], scripts: Iterable[Script]) -> dict[str, str]:
        loaded: dict[str, list[Script]] = {}
        for script in sorted(scripts):
            loaded.setdefault(script.package, []).append(script)
        stale = {}
        sources, with_fixes, running = (self._by_package(files) for files in (self._files, fixed, ran))
        for folder, paths in with_fixes.items():
            own = loaded.get(self._names[folder], [])
            found = _stale_in(paths, sources.get(folder, set()), running.get(folder, set()), own)
            for path, script in sorted(found.items()):
                place = PurePosixPath("node_modules", script.package) if script.installed else folder
                stale[str(folder / path)] = str(place / script.path)
        return stale

    def _by_package(self, files: Iterable[str]) -> dict[PurePosixPath, set[str]]:
        grouped: dict[PurePosixPath, set[str]] = {}
        for path in map(PurePosixPath, files):
            folder = next(parent for parent in path.parents if parent in self._names)
            if _is_product(inner := str(path.relative_to(folder))):
                grouped.setdefault(folder, set()).add(inner)
        return grouped


def _stale_in(fixed: set[str], files: set[str], ran: set[str], scripts: list[Script]) -> dict[str, Script]:
    own = [script for script in scripts if not script.installed and _is_product(script.path)]
    if not (own or ran):
        # A tool may depend on a release of this very package, which is harmless beside the checkout's own.
        installed = [script for script in scripts if script.installed and script.package]
        return dict.fromkeys(fixed, installed[0]) if installed else {}
    loaded = ran | {script.path for script in own}
    old = [script for script in own if not script.fresh and not _SOURCE.fullmatch(script.path)]
    outputs = [(script, _BUILT.fullmatch(script.path)) for script in old]
    builds = {built[1]: script for script, built in outputs if built}
    stems = {source.string: source[1] or source[2] for source in map(_SOURCE.fullmatch, files) if source}
    stale = {file: builds[stems[file]] for file in fixed - loaded if stems.get(file) in builds}
    if loaded.isdisjoint(stems) and not any(script.fresh for script in own):
        # A bundle holds many sources under one name.
        names = set(stems.values())
        bundles = [
            script for name, script in builds.items() if name in names or script.path.startswith(_BUNDLES)
        ]
        in_sources = [file for file in fixed if file in stems and "/" in file]
        return (dict.fromkeys(in_sources, bundles[0]) if bundles else {}) | stale
    return stale


def _is_product(path: str) -> bool:
    return not (is_test_file(path) or _NOT_THE_PRODUCT.search(path) or path.endswith(".d.ts"))
