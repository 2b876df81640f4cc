"""Rewords the engine's advice, which names flags, for someone who has a form or fixhunt.yml instead."""

import re

from fixhunt.planning.config import FILE

# By the kind of job that a form starts: the label of the field that stands for each flag.
FIELDS = {
    "url_scan": {
        "--tool": "Linter",
        "--setup": "Set-up command",
        "--run": "Test command",
        "--rules": "Rules",
        "--unsafe": "Include unsafe fixes",
    },
    "hunt": {"--tool": "Linter", "--tool-version": "Release", "--unsafe": "Include unsafe fixes"},
}
KEYS = {
    "--tool": "tool",
    "--tool-version": "tool_version",
    "--setup": "setup",
    "--run": "run",
    "--rules": "rules",
    "--unsafe": "unsafe",
    "--timeout": "timeout",
    "--net": "network",
    "--include-unproven": "include_unproven",
    "--tests-only": "tests_only",
}
_TERMINAL_ONLY = ("--budget", "--max-time", "--env", "--examples", "--dir", "--limit", "--no-sandbox")

_FLAG = "|".join([*KEYS, *_TERMINAL_ONLY])
_PART = re.compile(
    r"`[^`]*`|\boption --\S+"  # code, and another program's option, stay as they are
    r"|as in --run '(?P<example>[^']*)'"
    rf"|(?:\b(?P<verb>[Pp]ass|add) )?(?<!\S)(?P<flag>{_FLAG})(?![\w=-])(?: (?P<release>\d[\w.+-]*\w))?"
)
_SAID_TWICE = re.compile(rf"(with `\w+` in {re.escape(FILE)}), or \1")


def reworded(text: str, kind: str | None) -> str:
    """For a job of this kind. None stands for a command in a terminal, where the flags are right."""
    if kind is None:
        return text
    terminal_only: list[str] = []

    def reword(part: re.Match[str]) -> str:
        if part["example"]:
            return f"as in `{part['example']}`"
        if not (flag := part["flag"]):
            return part[0]
        if not (place := _place(flag, kind)):
            terminal_only.append(f"`{flag}`")
            return part[0].replace(flag, f"`{flag}`")
        verb = {"Pass": "Set ", "pass": "set ", "add": "set ", None: ""}[part["verb"]]
        return f"{verb}{place} to {part['release']}" if part["release"] else f"{verb}{place}"

    text = _SAID_TWICE.sub(r"\1", _PART.sub(reword, text))
    if terminal_only:
        return f"{text} Only the command line has {' and '.join(dict.fromkeys(terminal_only))}."
    return text


def _place(flag: str, kind: str) -> str | None:
    if label := FIELDS.get(kind, {}).get(flag):
        return f"the field “{label}”"
    # A hunt runs programs of its own, on which the repository's keys have no bearing.
    return f"`{KEYS[flag]}` in {FILE}" if flag in KEYS and kind != "hunt" else None
