"""A check run within GitHub's limits."""

import pytest

from fixhunt.github.checks import Annotation, CheckConclusion, CheckReport, CheckRun


@pytest.mark.parametrize(("count", "requests"), [(0, 1), (50, 1), (51, 2), (120, 3)])
def test_every_annotation_is_sent_once(github, hosted, repository, count, requests):
    notes = tuple(Annotation("a.py", line, line, "title", "message") for line in range(1, count + 1))
    run = CheckRun.queue(repository, "0" * 40, external_id="task")
    run.complete(CheckReport(CheckConclusion.FAILURE, "title", "summary", "", notes), details_url=github.url)
    [seen] = hosted.check_runs
    assert [note["start_line"] for note in seen.annotations] == list(range(1, count + 1))
    assert seen.statuses == ["queued", "completed"]
    assert sum(request.startswith("PATCH") for request in github.requests) == requests
