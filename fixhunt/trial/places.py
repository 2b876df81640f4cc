"""Which of the host's folders a copy stands in for, where it can't be mounted over them."""

import os
import re
from collections.abc import Iterable
from glob import glob
from pathlib import Path

from fixhunt.sandbox.command import Sandbox
from fixhunt.sandbox.view import real
from fixhunt.trial.layer import HOME, OUTSIDE, PROJECT, TMP

_IN_TMP = re.compile(r"(?<![\w/.})~-])(?<![\w})][\"'])/tmp(?![\w.-])(/[\w.-]+)?")


class Places:
    """Translates paths between the host and a copy. Throughout, `top` is the folder that holds the copy."""

    def __init__(self, sandbox: Sandbox, root: Path, scratch: Path) -> None:
        self._root = root
        self._home = sandbox.home
        self._scratch = str(scratch)
        # The user's package folders outside the checkout, by their paths in a copy.
        self.environments = {self._in_copy(folder): folder for folder in sandbox.environments}
        self._moved = {str(root): PROJECT}
        self._in_hosts_tmp: dict[str, bool] = {}  # asked once, so that every run gets the same command
        for folder in map(Path, sandbox.environ.get("PATH", "").split(os.pathsep)):
            if folder.is_absolute() and real(folder.parent) in sandbox.environments:  # it is behind a link
                self._moved[str(folder.parent)] = self._in_copy(real(folder.parent))
        self.add([*self.environments, f"{HOME}/.local/bin"])

    def add(self, paths: Iterable[str]) -> None:
        """From now on, these folders of a copy stand in for the host's."""
        self._moved |= {str(self.on_host(path)): path for path in paths}
        # A path in the scratch folder is a copy's already, even if that folder lies in the checkout.
        longest_first = sorted([*self._moved, self._scratch], key=len, reverse=True)
        names = "|".join(map(re.escape, longest_first))
        self._pattern = re.compile(rf"(?:(?<![\w/.-])|(?<=file://)|(?<=-[IL]))(?:{names})(?![\w.-])")

    def on_host(self, path: str) -> Path:
        """What a path of the copy stands in for."""
        part, _, rest = path.partition("/")
        return {PROJECT: self._root, HOME: self._home, TMP: Path("/tmp")}.get(part, Path("/")) / rest

    def led_to_copy(self, text: str, top: Path) -> str:
        def moved(found: re.Match[str]) -> str:
            return str(top / self._moved[found[0]]) if found[0] in self._moved else found[0]

        return self._pattern.sub(moved, text)

    def led_to_own_tmp(self, text: str, top: Path) -> str:
        """The text with /tmp leading to the copy's, except for what the host has there, such as a tool."""

        def moved(found: re.Match[str]) -> str:
            name = found[1] or ""
            if name not in self._in_hosts_tmp:
                # The name may go on, as with a space.
                longer = glob(f"{found[0]}[!A-Za-z0-9_.-]*")
                self._in_hosts_tmp[name] = bool(name) and (os.path.lexists(found[0]) or bool(longer))
            return found[0] if self._in_hosts_tmp[name] else f"{top / TMP}{name}"

        return _IN_TMP.sub(moved, text)

    def as_on_host(self, output: bytes, top: Path) -> bytes:
        """The output without what tells one copy from another, apart from the project's own path."""
        for part, name in ((TMP, b"/tmp"), (HOME, bytes(self._home)), (OUTSIDE, b"")):
            output = output.replace(bytes(top / part), name)
        return output

    def _in_copy(self, folder: Path) -> str:
        """Python finds the user's own packages by HOME, so what lies there keeps its place in it."""
        home = real(self._home)
        return str(HOME / folder.relative_to(home)) if folder.is_relative_to(home) else f"{OUTSIDE}{folder}"
