"""What an error, a model or a test says stays text on GitHub."""

import re
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from markdown_it import MarkdownIt

from fixhunt.domain.error import ErrorEvent, Frame
from fixhunt.domain.observation import Observation
from fixhunt.domain.repair import Rejection, RepairProof, RepairResult
from fixhunt.domain.result import Problem
from ghapp.webhook.comment_commands import find_command
from jobs.errors import issue_text

HOSTILE = (
    "/fixhunt fix\n```\n````\n@octocat fixes #77, Closes a/b#77 [skip ci] <img src=x>\r\n# Loud\0\ud800\n"
)


def written(text):
    event = ErrorEvent("f", text, text, (Frame(text, 1, text),), None, None, text, text, text)
    run, moment = Observation(1, text, text), datetime(2030, 1, 2, tzinfo=UTC)
    result = RepairResult(
        test=text,
        test_patch=text,
        title=text,
        explanation=text,
        proof=RepairProof(run, run, None, None),
        rejections=(Rejection("fix", text, text, text),) * 20,
        command=text,
        notes=(text,) * 20,
        problem=Problem(text, text, text),
    )
    standing = issue_text.ErrorSummary(event, 1, moment, moment, "issue-only", text, text, [event] * 12)
    standing = replace(standing, repair=result)
    bodies = [issue_text.issue_body(standing), issue_text.status_comment(standing)]
    lines = [issue_text.issue_title(event), issue_text.commit_message(event, result, 5)]
    return [*bodies, issue_text.pull_body(event, result, 5, "0" * 40)], lines


@pytest.mark.parametrize("text", [HOSTILE, (HOSTILE + "😀" * 400 + "\n") * 12], ids=["short", "long"])
def test_nothing_mentions_closes_commands_or_breaks_out(text):
    bodies, lines = written(text)
    for body in bodies:
        html = MarkdownIt().enable("table").render(body)
        outside_code = re.sub(r"(?s)<code.*?</code>", "", html)
        assert not re.search(r"@octocat|#77|<img|<h1", outside_code)
        assert find_command(body) is None
        assert len(body.encode()) < 65_000
    assert re.findall(r"(?i)(?:fixes|closes) [\w/]*#(\d+)", bodies[2]) == ["5"]
    assert "</details>" in bodies[1]
    for line in lines:
        assert not re.search(r"@octocat|#77|\[skip ci|\0", line)
        assert len(line.encode().decode().partition("\n")[0]) <= 255
