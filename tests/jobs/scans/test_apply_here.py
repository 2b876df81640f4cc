"""`/fixhunt apply --here`: a commit on the pull request's branch, or suggested changes for a fork."""

from dataclasses import replace

import pytest

from fixhunt.trial.patch import make_patch
from jobs.scans.suggestions import UnsuggestableError, suggestions_for
from tests.jobs.scans.desk import adding, fences
from tests.report.samples import CLEAN
from tests.standin import rules
from tests.standin.faults import After, Fault
from tests.standin.reviews import commit_suggestions

HERE = "/fixhunt apply --here"
LONG = b"".join(b"line %d\n" % number for number in range(1, 31))


def test_one_signed_commit_is_added_though_the_job_is_tried_again(desk, monkeypatch):
    monkeypatch.setattr("fixhunt.github.api.RETRY_PAUSES", ())
    rules.require_signed_commits(desk.hosted)
    rules.block_force_pushes(desk.hosted)
    desk.comment(pull := desk.pull())
    scanned = pull.head_sha
    desk.github.failures = {"git-receive-pack": [After(502)]}
    assert "was added" in desk.comment(pull, HERE)
    assert desk.hosted.git("rev-parse", f"{pull.branch}^").decode().strip() == scanned
    assert (desk.hosted.read(pull.branch, "fixed.py"), desk.offers) == (b"fixed = True\n", [])
    assert "stale" in desk.comment(pull, HERE)
    assert "is for a pull request" in desk.comment(desk.hosted.open_issue("Fix"), HERE)


def test_a_branch_that_moves_or_is_protected_stays_as_it_is(desk):
    class Race(Fault):
        def before(self):
            desk.push(pull)

    desk.comment(pull := desk.pull())
    desk.github.failures = {"/git/commits": [Race()]}
    assert "has moved" in desk.comment(pull, HERE)
    rules.require_pull_requests(desk.hosted, pull.branch)
    desk.comment(pull)
    assert fences(desk.comment(pull, HERE)) == [desk.result.safe_patch]
    assert desk.hosted.read(pull.branch, "fixed.py") is None


def test_a_forks_suggestions_give_the_patched_files_or_are_not_made(desk):
    desk.hosted.commit({"long.py": LONG})
    head = {
        "long.py": LONG.replace(b"line 2\n", b"two\n").replace(b"line 29\n", b"late\n"),
        "é b.py": b"import os\n\nx = 1\n",
        "blank.py": b"a\n  \nb\n",
    }
    fixed = {
        "long.py": b"import re\n" + head["long.py"].replace(b"two", b"2") + b"````\n@all <b> {{ x }}\n\n",
        "é b.py": b"\nx = 1\n",
        "blank.py": b"a\n\nb\n",
    }
    pull = desk.hosted.open_pull_request(head, fork=True)
    outside = {**fixed, "long.py": fixed["long.py"].replace(b"line 15", b"fifteen")}
    desk.result = replace(CLEAN, safe_patch=make_patch(outside, head.get))
    desk.comment(pull)
    told = desk.comment(pull, HERE)
    assert ("outside" in told, fences(told), desk.hosted.reviews) == (True, [desk.result.safe_patch], [])

    desk.result = replace(CLEAN, safe_patch=make_patch(fixed, head.get))
    desk.comment(pull)
    desk.github.failures = {f"POST /api/v3/repos/{desk.hosted.full_name}/pulls": [After(502)]}
    assert "4 suggested changes" in desk.comment(pull, HERE)
    [review] = desk.hosted.reviews
    commit_suggestions(desk.hosted, pull, review)
    assert {path: desk.hosted.read(pull.head_sha, path) for path in fixed} == fixed


@pytest.mark.parametrize(
    ("path", "old", "new", "reason"),
    [
        ("a.py", b"a\r\n", b"b\r\n", "line ends"),
        ("a.py", b"a\n", b"caf\xe9\n", "special characters"),
        ("a.py", b"a", b"a\n", "no line end"),
        ("a.py", b"a\n", None, "removes a file"),
        ("a.py", None, b"a\n", "adds or removes"),
        ("a.py", b"a\n", b"\n", "blank lines"),
        ("a.py", b"a\n", LONG * 2, "too large"),
        (".github/a.py", b"a\n", b"b\n", "never does"),
    ],
    ids=range(8),
)
def test_what_a_suggestion_cannot_hold(path, old, new, reason):
    with pytest.raises(UnsuggestableError, match=reason):
        suggestions_for(make_patch({path: new}, lambda _: old), {path: "@@ -0,0 +1 @@\n+a"})


def test_a_patch_that_states_a_mode_is_not_suggested():
    with pytest.raises(UnsuggestableError, match="file mode"):
        suggestions_for(adding().safe_patch, {})
