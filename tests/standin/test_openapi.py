"""The stand-in's check of requests can fail."""

import pytest

from tests.standin.openapi import violations

RUNS = "/repos/example/shop/check-runs"
RUN = {"name": "fixhunt", "head_sha": "abc"}
NOTE = {"path": "a.py", "start_line": 1, "end_line": 1, "annotation_level": "failure", "message": "m"}


@pytest.mark.parametrize(
    ("method", "path", "query", "body", "complaint"),
    [
        ("GET", "/repos/example/shop/no-such-thing", {}, None, "not in the description"),
        ("GET", "/repos/example/shop/pulls/1/files", {"perpage": "1"}, None, "unknown query parameter"),
        ("POST", RUNS, {}, None, "body is required"),
        ("POST", RUNS, {}, {"name": "fixhunt"}, "head_sha"),
        ("POST", RUNS, {}, {**RUN, "conclusion": "fine"}, "conclusion"),
        ("POST", RUNS, {}, {**RUN, "summary": "misplaced"}, "unknown field summary"),
        ("PATCH", f"{RUNS}/1", {}, {"output": {"summary": "s", "annotations": [NOTE] * 51}}, "too long"),
    ],
)
def test_a_bad_request_is_noticed(method, path, query, body, complaint):
    assert complaint in " ".join(violations(method, path, query, body))


def test_a_good_request_passes():
    assert violations("POST", RUNS, {}, RUN) == []
    assert violations("GET", "/repos/example/shop/contents/a/b.yml", {"ref": "main"}, None) == []
