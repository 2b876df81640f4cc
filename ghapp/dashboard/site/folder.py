"""Puts a site into a folder that may hold an earlier one, and other people's files."""

import hashlib
import json
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

from pydantic import TypeAdapter, ValidationError

from fixhunt.errors import FixhuntError
from ghapp.dashboard.findings import wording
from ghapp.dashboard.templating import STATIC, environment


class SiteWriter:
    def __init__(self, folder: Path, sections: tuple[str, ...]) -> None:
        self.pages = 0
        self.templates = environment(self._link, self._asset, sections)
        self._folder = folder
        self._to_root = ""  # from the page that is being written
        self._assets: set[str] = set()

    def page(self, path: str, template: str, **values: object) -> None:
        name = _file(path)
        self._to_root = "../" * name.count("/")
        try:
            self._write(name, self.templates.get_template(template).render(wording=wording, **values))
        finally:
            self._to_root = ""
        self.pages += 1

    def add_asset(self, name: str, text: str) -> None:
        """Before any page names it."""
        self._assets.add(name)
        self._write(f"static/{name}", text)

    def _write(self, name: str, text: str) -> None:
        (self._folder / name).parent.mkdir(exist_ok=True)
        (self._folder / name).write_bytes(text.encode())

    def _link(self, path: str, **query: object) -> str:
        given = {name: value for name, value in query.items() if value not in (None, "")}
        if state := given.pop("state", None):  # no script filters the rules, so each state has a file
            path = f"{path}/{state}"
        return self._to_root + _file(path) + (f"?{urlencode(given)}" if given else "")

    def _asset(self, name: str) -> str:
        if name not in self._assets:
            self.add_asset(name, (STATIC / name).read_text(encoding="utf-8"))
        return f"{self._to_root}static/{name}"


def _file(path: str) -> str:
    """At most one folder deep, and with a name that every file system and host takes as it is."""
    if path in ("/", "/findings"):
        return "index.html"
    folder, _, rest = path.removeprefix("/").partition("/")
    name = re.sub("[^a-z0-9/-]", lambda sign: f"_{ord(sign[0]):x}_", rest).replace("/", ".")
    return f"{folder}/{name}.html" if rest else f"{folder}.html"


MANIFEST = ".fixhunt-site.json"

# By file, the digests of what fixhunt may have left there: two, if it was interrupted.
_Owned = dict[str, list[str]]


def publish(staged: Path, out: Path) -> tuple[int, list[str]]:
    """Returns how many earlier files were removed, and which were not because somebody has changed them."""
    out = out.resolve()
    earlier = _read_manifest(out)
    files = sorted(file for file in staged.rglob("*") if file.is_file())
    fresh = {file.relative_to(staged).as_posix(): [_digest(file)] for file in files}
    for name in fresh:
        _refuse_foreign(out, name, is_ours=name in earlier)
    out.mkdir(parents=True, exist_ok=True)
    _write_manifest(out, {name: earlier.get(name, []) + fresh.get(name, []) for name in earlier | fresh})
    stale = [
        name for name in earlier if name not in fresh and _is_within(out, name) and (out / name).is_file()
    ]
    spared = [name for name in stale if _digest(out / name) not in earlier[name]]
    for name in set(stale) - set(spared):
        (out / name).unlink()
        if (folder := (out / name).parent) != out:
            with suppress(OSError):  # it is not empty
                folder.rmdir()
    for name in fresh:
        (out / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(staged / name, out / name)
    _write_manifest(out, fresh)
    return len(stale) - len(spared), spared


def _refuse_foreign(out: Path, name: str, *, is_ours: bool) -> None:
    file = out / name
    if file.parent.is_symlink() or file.parent.is_file():
        file = file.parent
    elif not os.path.lexists(file) or (is_ours and file.is_file() and not file.is_symlink()):
        return
    raise FixhuntError(
        f"{file} is in the site's way, and fixhunt did not write it. Nothing was changed.",
        "Move it, or choose another folder with --out.",
    )


def _is_within(out: Path, name: str) -> bool:
    """And reached through no link."""
    return "\0" not in name and (out / name).is_relative_to(out) and (out / name).resolve() == out / name


def _digest(file: Path) -> str:
    # git may have changed the line ends of a site that is kept in a branch.
    return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:16]


def _read_manifest(out: Path) -> _Owned:
    _refuse_foreign(out, MANIFEST, is_ours=True)
    try:
        return TypeAdapter(_Owned).validate_json((out / MANIFEST).read_bytes())
    except FileNotFoundError:
        return {}
    except ValidationError:
        raise FixhuntError(
            f"{out / MANIFEST} is damaged, so fixhunt cannot tell which files are its own.",
            "Delete the earlier site, or choose another folder with --out.",
        ) from None


def _write_manifest(out: Path, owned: _Owned) -> None:
    draft = out / f"{MANIFEST}.{os.getpid()}"
    draft.write_text(json.dumps(owned, indent=0) + "\n", encoding="utf-8")
    draft.replace(out / MANIFEST)
