"""A safe patch as Markdown: in the pull request that offers it, and in a comment that hands it over."""

import base64
import gzip
import re

from fixhunt.domain.result import ScanResult, Verdict
from fixhunt.report import phrases
from fixhunt.report.markdown.rendering import fitted, renderer

render = renderer("jobs.scans")

# What a comment, or a copy from a browser, would not keep: control characters, and bytes that were not UTF-8.
_FRAGILE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")
_ROOMS = (200, 20, 0)


def title(result: ScanResult) -> str:
    linter = f" of {result.tool.id}" if result.tool else ""
    return (
        f"Apply {phrases.counted(len(result.safe_sites), 'fix')}{linter} that made no difference to the tests"
    )


def pull_body(result: ScanResult, *, sha: str, check_url: str | None) -> str:
    """With no test output, and no reference even in code: a squash merge makes a commit message of it."""
    values = {"result": result, "phrases": phrases, "undecided": _undecided(result), "check_url": check_url}
    return fitted(lambda room: render("apply_pull", room=room, sha=sha, **values), _ROOMS)


def opened(result: ScanResult, *, url: str, base: str) -> str:
    return render("apply_opened", result=result, undecided=_undecided(result), url=url, base=base)


def download(result: ScanResult, *, why: str, sha: str, url: str | None, branch: str = "") -> str:
    """The patch stands in the comment whole or not at all."""
    patch = result.safe_patch

    def write(form: str) -> str:
        packed = ""
        if form == "packed":
            packed = base64.encodebytes(
                gzip.compress(patch.encode(errors="surrogateescape"), mtime=0)
            ).decode()
        values = {"why": why, "sha": sha, "url": url, "branch": branch, "form": form, "packed": packed}
        return render("apply_download", result=result, undecided=_undecided(result), **values)

    forms = {"plain": not _FRAGILE.search(patch), "packed": not url, "none": True}
    return fitted(write, [form for form, possible in forms.items() if possible])


def _undecided(result: ScanResult) -> int:
    return sum(rule.sites - rule.in_safe_patch for rule in result.rules if rule.verdict is Verdict.UNDECIDED)
