"""A safe patch as Markdown: in the pull request or review that offers it, and in the answering comment."""

import base64
import gzip

from fixhunt.domain.result import ScanResult, Verdict
from fixhunt.github.reviews import LineComment
from fixhunt.report import phrases
from fixhunt.report.markdown.rendering import fitted, renderer
from jobs.scans.suggestions import FRAGILE, Suggestion

render = renderer("jobs.scans")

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


def added(result: ScanResult, *, branch: str, commit: str) -> str:
    return render("apply_added", result=result, undecided=_undecided(result), branch=branch, commit=commit)


def review_body(result: ScanResult, *, sha: str, count: int) -> str:
    return render("apply_review", result=result, sha=sha, count=count)


def review_comments(suggestions: list[Suggestion]) -> list[LineComment]:
    comments = []
    for number, each in enumerate(suggestions, 1):
        markdown = render("apply_suggestion", lines=each.lines, number=number, count=len(suggestions))
        comments.append(LineComment(each.path, each.first, each.last, markdown))
    return comments


def suggested(result: ScanResult, *, url: str, count: int) -> str:
    return render("apply_suggested", result=result, undecided=_undecided(result), url=url, count=count)


def download(
    result: ScanResult, *, why: str, sha: str, url: str | None, branch: str = "", reason: str = ""
) -> str:
    """The patch stands in the comment whole or not at all."""
    patch = result.safe_patch

    def write(form: str) -> str:
        packed = ""
        if form == "packed":
            packed = base64.encodebytes(
                gzip.compress(patch.encode(errors="surrogateescape"), mtime=0)
            ).decode()
        values = {"why": why, "sha": sha, "url": url, "branch": branch, "form": form, "packed": packed}
        return render("apply_download", result=result, undecided=_undecided(result), reason=reason, **values)

    forms = {"plain": not FRAGILE.search(patch), "packed": not url, "none": True}
    return fitted(write, [form for form, possible in forms.items() if possible])


def _undecided(result: ScanResult) -> int:
    return sum(rule.sites - rule.in_safe_patch for rule in result.rules if rule.verdict is Verdict.UNDECIDED)
