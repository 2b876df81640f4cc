"""`/fixhunt apply`, and its button."""

import re
import subprocess
from dataclasses import replace
from datetime import timedelta

import pytest

from fixhunt.domain.result import Problem, RuleResult, ScanResult, Verdict
from ghapp.web import create_app
from jobs.columns import now
from jobs.queue.spec import Lane
from tests.jobs.scans.desk import PUBLIC_URL, adding, fences
from tests.standin.events import run_event

APPLY = "/fixhunt apply"


def test_one_pull_request_is_kept_current_until_a_person_commits_to_it(desk):
    pull = desk.pull()
    desk.comment(pull)
    told = desk.comment(pull, APPLY)
    [offer] = desk.offers
    assert (offer.base, f"/pull/{offer.number}" in told) == (pull.branch, True)
    assert desk.hosted.read(offer.branch, "fixed.py") == b"fixed = True\n"

    desk.push(pull)
    assert "stale" in desk.comment(pull, APPLY)
    undecided = RuleResult("B006", 2, Verdict.UNDECIDED)
    desk.result = replace(adding(line="again\n"), rules=(undecided,), problem=Problem("The budget ran out."))
    desk.comment(pull)
    assert "could not decide on 2 fixes" in desk.comment(pull, APPLY)
    assert (desk.offers, desk.hosted.read(offer.branch, "fixed.py")) == ([offer], b"again\n")
    assert pull.head_sha[:7] in offer.body

    desk.hosted.push(offer, {"mine.py": ""})
    assert "did not make" in desk.comment(pull, APPLY)
    assert desk.hosted.tip(offer.branch) == offer.head_sha


def test_the_button_needs_write_access_and_answers_where_the_scan_was_asked_for(desk):
    desk.comment(issue := desk.hosted.open_issue("Scan"))
    [run] = desk.hosted.check_runs
    [button] = [action["identifier"] for action in run.fields["actions"]]
    desk.send("check_run", run_event(desk.github, desk.hosted, run, button=button, login="stranger"))
    assert desk.offers == []
    for _ in range(2):
        desk.send("check_run", run_event(desk.github, desk.hosted, run, button=button))
    assert [offer.base for offer in desk.offers] == ["main"]
    assert len(desk.hosted.comments_on(issue.number)) == 2


def test_each_refusal_says_why(desk):
    pull = desk.pull()
    assert "no scan" in desk.comment(pull, APPLY)
    desk.comment(pull, lanes=[Lane.ANSWERS])
    assert "has not finished" in desk.comment(pull, APPLY, lanes=[Lane.ANSWERS])
    desk.result = ScanResult()
    desk.work()
    assert "actions" not in desk.hosted.check_runs[0].fields
    assert "is empty" in desk.comment(pull, APPLY)
    for desk.result, words in [
        (ScanResult(problem=Problem("The tests are flaky.")), "The tests are flaky."),
        (adding(".github/check.py"), "changes `.github/`"),
    ]:
        desk.comment(pull)
        assert words in desk.comment(pull, APPLY)
    pull.close()
    assert "is closed" in desk.comment(pull, APPLY)
    assert (desk.offers, desk.hosted.branches) == ([], [pull.branch, "main"])


def test_a_fork_gets_a_link_to_the_very_bytes(desk):
    desk.go_public()
    desk.result, pull = adding(line="caf\udce9 \0 é\r\n"), desk.pull(fork=True)
    desk.comment(pull)
    [path] = set(re.findall(rf"{PUBLIC_URL}(/patches/[\w-]{{32}}\.patch)", desk.comment(pull, APPLY)))
    client = create_app(desk.service.settings).test_client()
    assert client.get(path).data == desk.result.safe_patch.encode(errors="surrogateescape")
    assert [client.get(f"/patches/{token}.patch").status_code for token in ["a" * 32, "%00"]] == [404, 404]
    assert desk.hosted.branches == ["main"]


def test_the_link_to_a_private_repository_s_patch_expires_and_can_be_renewed(desk, monkeypatch):
    def link():
        return re.search(rf"{PUBLIC_URL}(/patches/\S+?\.patch)", desk.comment(pull, APPLY))[1]

    desk.go_public()
    desk.hosted.private = True
    desk.result, pull = adding(), desk.pull(fork=True)
    desk.comment(pull)
    client, first = create_app(desk.service.settings).test_client(), link()
    assert client.get(first).status_code == 200

    tomorrow = now() + timedelta(hours=25)
    monkeypatch.setattr("jobs.scans.patch_links.now", lambda: tomorrow)
    token, end, seal, _ = first.split(".")
    forged = [f"{token}.patch", f"{token}.{int(end) + 10**6}.{seal}.patch"]
    assert [client.get(path).status_code for path in [first, *forged, link()]] == [404, 404, 404, 200]


@pytest.mark.parametrize("line", ["```\n", "caf\udce9\r\n"])
def test_with_no_public_url_a_fork_gets_the_patch_in_the_comment(desk, line):
    desk.result, pull = adding(line=line), desk.pull(fork=True, fork_deleted=True)
    desk.comment(pull)
    [block] = fences(desk.comment(pull, APPLY))
    command = ["sh"] if block.startswith("base64") else ["git", "apply"]
    subprocess.run(command, input=block.encode(), cwd=desk.hosted.folder, check=True)
    assert (desk.hosted.folder / "fixed.py").read_bytes() == line.encode(errors="surrogateescape")


def test_the_push_holds_up_no_answer_and_looks_at_the_head_again(desk):
    desk.comment(pull := desk.pull())
    assert "is queued" in desk.comment(pull, APPLY, lanes=[Lane.ANSWERS])
    desk.push(pull)
    desk.work([Lane.CHORES])
    assert ["stale" in body for _, body in desk.hosted.comments] == [False, True]
    assert desk.offers == []
