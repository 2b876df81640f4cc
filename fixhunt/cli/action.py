"""The scan step of action.yml: its inputs become flags, and the result becomes outputs and a step summary."""

import json
import os
import secrets
import shlex
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from fixhunt.adopting import pipeline as adopting
from fixhunt.cli import app
from fixhunt.cli.adopt import adopt
from fixhunt.cli.output import stdout
from fixhunt.cli.sarif_file import write_sarif
from fixhunt.cli.scan import scan
from fixhunt.cli.scanning import Scanned, next_steps, run_scan, show
from fixhunt.domain.result import Problem, ScanResult
from fixhunt.errors import FixhuntError
from fixhunt.git import run_users_git
from fixhunt.planning.options import scan_options
from fixhunt.report.document import Document, scan_document
from fixhunt.report.markdown.adoption import adoption_summary
from fixhunt.report.markdown.summary import step_summary
from fixhunt.report.page import Page
from fixhunt.report.terminal_adoption import print_adoption
from fixhunt.scanning.apply import write_safe_patch
from fixhunt.settings import load_settings

TEXT_INPUTS = ("dir", "tool", "tool-version", "setup", "run", "rules", "exclude", "base", "fixer")
SWITCH_INPUTS = ("unsafe", "exit-zero", "tests-only", "include-unproven")
MODES = ("scan", "verify", "adopt")


@click.command()
def action() -> None:
    # Of its own, since a job may use the action twice.
    folder = Path(tempfile.mkdtemp(prefix="fixhunt-", dir=os.environ["RUNNER_TEMP"]))
    try:
        mode = _given("mode") or "scan"
        if mode not in MODES:
            raise FixhuntError(f"The input mode is none of {', '.join(MODES)}.")
        flags = _flags(mode, folder)
        patch, sarif, evidence = (flags.pop(key) for key in ("patch_file", "sarif_file", "evidence_folder"))
        exit_zero, as_json, write = flags.pop("exit_zero"), flags.pop("as_json"), flags.pop("write", False)
        pipeline = adopting.adopt if mode == "adopt" else None
        scanned = run_scan(scan_options(**flags), patch, sarif, evidence, pipeline)
        document = scanned.document()
        if mode == "adopt":
            document |= {"written": _write(scanned) if write else []}
    except BaseException as error:
        failed = ScanResult(problem=_problem(error))
        _publish(folder, failed, scan_document(failed), None, None)
        raise
    _publish_scan(folder, scanned, document, sarif)
    if mode == "adopt" and not as_json:
        print_adoption(Page(stdout()), scanned.result, [])
    else:
        show(scanned, next_steps(scanned), document, as_json=as_json)
    sys.exit(scanned.status(exit_zero=exit_zero))


def _flags(mode: str, folder: Path) -> dict[str, Any]:
    arguments = [f"--patch={folder / 'safe.patch'}", *_arguments()]
    if mode == "adopt":  # with no SARIF, since a rule that is off deserves no alert
        return adopt.make_context("fixhunt adopt", arguments).params
    flags = scan.make_context("fixhunt scan", [f"--sarif={folder / 'fixhunt.sarif'}", *arguments]).params
    if mode == "verify" and not flags["base"]:
        flags["base"] = base_of_event(os.environ, Path(_given("dir") or "."))
    return flags


def _write(scanned: Scanned) -> list[str]:
    if scanned.interrupted or not scanned.result.safe_patch:
        return []
    return write_safe_patch(scanned.options.directory, scanned.result, load_settings().home)


def _given(name: str) -> str:
    return os.environ.get(f"INPUT_{name.upper().replace('-', '_')}", "").strip()


def _arguments() -> list[str]:
    arguments = [f"--{name}={_given(name)}" for name in TEXT_INPUTS if _given(name)]
    for name in SWITCH_INPUTS:
        if _given(name).lower() not in ("true", "false", ""):
            raise FixhuntError(f"The input {name} is neither true nor false.")
        arguments += [f"--{name}"] if _given(name).lower() == "true" else []
    try:
        return arguments + shlex.split(_given("args"))
    except ValueError as error:
        raise FixhuntError(f"The input args can't be split into flags: {error}.") from None


def _problem(error: BaseException) -> Problem:
    if isinstance(error, click.ClickException):
        return Problem(error.format_message())
    if isinstance(error, FixhuntError):
        return Problem.of(error)
    return Problem(f"The scan was stopped by {type(error).__name__}.", "The step's log has more.")


def _publish_scan(folder: Path, scanned: Scanned, document: Document, sarif: Path | None) -> None:
    result = scanned.result
    if sarif and result.accepted and not result.problem:
        # Code scanning doesn't read suppressions, so an accepted finding would be an open alert.
        write_sarif(sarif, replace(result, accepted=()), scanned.options.directory)
    patch = scanned.patch_file if result.safe_patch else None
    # Code scanning refuses the log of a scan that stopped early.
    _publish(folder, result, document, patch, sarif.absolute() if sarif and not result.problem else None)


def _publish(
    folder: Path, result: ScanResult, document: Document, patch: Path | None, sarif: Path | None
) -> None:
    json_file = folder / "result.json"
    json_file.write_text(json.dumps(document, indent=2) + "\n")
    outputs = {
        "conclusion": result.conclusion,
        "findings": len(result.findings),
        "json-file": json_file,
        "patch-file": patch or "",
        "sarif-file": sarif or "",
    }
    _append("GITHUB_OUTPUT", "".join(f"{name}={value}\n" for name, value in outputs.items()))
    _append("GITHUB_STEP_SUMMARY", adoption_summary(result) if result.adoption else step_summary(result))


def _append(variable: str, text: str) -> None:
    with open(os.environ[variable], "a", encoding="utf-8", errors="backslashreplace") as file:
        file.write(text)


@contextmanager
def _workflow_commands_stopped() -> Iterator[None]:
    """The log quotes the project's output, where the runner would obey a line such as `::error::`."""
    token = secrets.token_hex(16)
    print(f"::stop-commands::{token}", flush=True)
    try:
        yield
    finally:
        print(f"::{token}::", flush=True)


def base_of_event(environ: Mapping[str, str], directory: Path) -> str:
    """The commit that differs from the checkout by the pull request's own changes and by nothing else."""
    file = environ.get("GITHUB_EVENT_PATH")
    event = json.loads(Path(file).read_bytes()) if file else {}
    if "pull_request" in event:
        base, head = event["pull_request"]["base"]["sha"], event["pull_request"]["head"]["sha"]
    elif "merge_group" in event:
        base, head = event["merge_group"]["base_sha"], event["merge_group"]["head_sha"]
    else:
        raise FixhuntError(
            "This run is not for a pull request, so there is nothing to verify.",
            "Run it on pull_request or merge_group, or name a commit in the input base.",
        )

    def git(*arguments: str) -> str:
        return run_users_git(directory, *arguments).decode().strip()

    try:
        checked_out, *parents = git("rev-list", "--parents", "--max-count=1", "HEAD").split()
        # GitHub's trial merge is on the base branch's tip, which may be newer than the event says.
        if parents[1:] == [head]:
            return parents[0]
        # Without the history, whatever the base branch gained would pass for the pull request's changes.
        fork_point = git("merge-base", "--end-of-options", base, "HEAD")
        git("merge-base", "--is-ancestor", "--end-of-options", head, checked_out)
    except FixhuntError as error:
        raise FixhuntError(
            "The checkout lacks the pull request, or the commit that it starts from.",
            "Check out its merge commit with fetch-depth: 2, or its head with fetch-depth: 0.",
            error.detail,
        ) from error
    return fork_point


if __name__ == "__main__":
    # The runner reads two streams in no fixed order, and the stop must come before any of the report.
    sys.stderr = sys.stdout
    with _workflow_commands_stopped():
        app.run(action)
