"""Telling when a command imported another copy of one of the project's modules."""

from collections.abc import Collection, Iterable
from pathlib import PurePosixPath

from fixhunt.languages.language import Read

_SOURCE_FOLDERS = ("src", "lib", "python")
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
# Names that many unrelated packages and folders share.
_GENERIC = frozenset({"conftest", "setup", "test", "tests", "docs", "examples", "sitecustomize"})


def stale_files(
    fixed: Iterable[str], files: Collection[str], read: Read, foreign: Iterable[tuple[str, str, int]]
) -> dict[str, str]:
    """`foreign` has the name, path and size of each imported module that is not one of the copy's files."""
    known = set(files)
    by_name: dict[str, list[tuple[str, int]]] = {}
    for module, path, size in sorted(foreign):
        by_name.setdefault(module, []).append((path, size))
    stale = {}
    for file in sorted(name for name in fixed if name.endswith(".py")):
        module_path = PurePosixPath(file.removesuffix(".py").removesuffix("/__init__"))
        # A namespace package has no __init__.py, so any folder above that isn't a package may be the root.
        for root in (folder for folder in module_path.parents if str(folder / "__init__.py") not in known):
            parts = module_path.relative_to(root).parts
            if not parts or parts[0] in _GENERIC:
                continue
            in_package = str(root / parts[0] / "__init__.py") in known
            for path, size in by_name.get(".".join(parts), ()):
                # Elsewhere, a lone script may share its name with a library by chance.
                alike = in_package or 0 < size == len(read(file) or b"")
                if _is_import_root(root, known) or (alike and not _is_vendored(root)):
                    stale[file] = path
    return stale


def _is_import_root(folder: PurePosixPath, files: Collection[str]) -> bool:
    if folder.name in _SOURCE_FOLDERS:
        folder = folder.parent
    return not folder.name or (not _is_vendored(folder) and any(str(folder / n) in files for n in _MANIFESTS))


def _is_vendored(folder: PurePosixPath) -> bool:
    return any(
        word in part for part in folder.parts for word in ("vendor", "third", "extern", "test", "fixture")
    )
