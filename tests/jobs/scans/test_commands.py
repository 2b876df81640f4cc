"""`/fixhunt scan`: its status comment, its report issue, and GitHub's limits."""

import re
from dataclasses import replace

from markdown_it import MarkdownIt

from fixhunt.domain.result import Problem
from jobs.queue.spec import Lane
from tests.jobs.scans.desk import PUBLIC_URL, adding
from tests.report.samples import CLEAN, FINDING, GUILTY

HOSTILE = "```\n@everyone closes #1 `fixes #1` </details>\n````\n~~~\n@everyone"


def test_one_comment_goes_from_queued_to_the_result(desk, caplog):
    caplog.set_level("INFO")
    desk.go_public()
    desk.result, pull = GUILTY, desk.pull()
    assert "is queued" in desk.comment(pull, lanes=[Lane.ANSWERS])
    desk.work()
    [(_, told)], [run] = desk.hosted.comments, desk.hosted.check_runs
    assert run.statuses == ["queued", "in_progress", "completed"]
    assert run.fields["details_url"] == f"{PUBLIC_URL}/jobs/{run.fields['external_id']}"
    for words in ["1 finding", "shop/keys.py:12", f"/runs/{run.id}", run.fields["details_url"]]:
        assert words in told
    assert "Running the tests" in caplog.messages


def test_a_refused_comment_stops_nothing(desk):
    desk.github.failures = {"/comments": [403] * 9}
    desk.comment(desk.pull())
    assert (desk.conclusions, desk.hosted.comments) == (["success"], [])


def test_scans_on_issues_keep_one_report_current(desk):
    desk.result = GUILTY
    told = desk.comment(desk.hosted.open_issue("Is it safe?"))
    report = desk.hosted.issues[2]
    assert ("RUF005" in report.body, "/issues/2" in told, desk.scanned[0].only_files) == (True, True, None)
    report.close()
    desk.result, tip = CLEAN, desk.hosted.commit({"b.py": ""})
    desk.comment(desk.hosted.open_issue("And now?"))
    assert (len(desk.hosted.issues), report.state) == (3, "open")
    assert (tip[:7] in report.body, "RUF005" in report.body) == (True, False)
    assert (desk.conclusions, desk.hosted.check_runs[1].fields["head_sha"]) == (["failure", "success"], tip)


def test_a_huge_result_fits_everywhere_though_the_token_expires(desk):
    sites = [replace(FINDING.sites[0], line=line, end_line=line) for line in range(1, 121)]
    findings = tuple(replace(FINDING, sites=(site,), effect="é" * 2000) for site in sites)
    desk.result = replace(adding(line="x" * 70_000 + "\n"), rules=GUILTY.rules, findings=findings)
    desk.meanwhile = desk.github.expire_tokens
    desk.go_public()
    desk.comment(desk.hosted.open_issue("Scan"))
    [run] = desk.hosted.check_runs
    assert [note["start_line"] for note in run.annotations] == list(range(1, 121))
    assert f"{PUBLIC_URL}/patches/" in run.output["text"]
    assert desk.hosted.issues[2].body.endswith("s in all.\n")


def test_past_the_cap_on_listed_files_every_file_is_scanned(desk):
    listed = [{"filename": f"{number}.py", "status": "added"} for number in range(3001)]
    desk.hosted.changed_files = lambda _pull: listed
    desk.comment(desk.pull())
    assert desk.scanned[0].only_files is None
    assert "only 3,000" in desk.hosted.check_runs[0].output["summary"]


def test_output_stays_text_and_closes_nothing(desk):
    after = replace(FINDING.after, stdout=HOSTILE)
    finding = replace(FINDING, effect=HOSTILE, tests=(HOSTILE,), after=after)
    problem = Problem(HOSTILE, HOSTILE, HOSTILE)
    desk.result = replace(adding(), findings=(finding,), command=HOSTILE, problem=problem, notes=(HOSTILE,))
    issue = desk.hosted.open_issue("Scan")
    desk.comment(issue)
    desk.comment(issue, "/fixhunt apply")
    [offer], [run] = desk.offers, desk.hosted.check_runs
    texts = [
        offer.body,
        desk.hosted.issues[2].body,
        run.output["summary"],
        *dict(desk.hosted.comments).values(),
    ]
    for text in [*texts, desk.hosted.comments[0][1]]:
        outside_code = re.sub(r"<code.*?</code>", "", MarkdownIt().render(text), flags=re.DOTALL)
        assert not re.search(r"@everyone|#1|</details>", outside_code)
    assert "everyone" in offer.body
    desk.hosted.merge(offer)
    assert issue.state == "open"
