"""The stand-in's routes for reviews, and what becomes of a file when their suggestions are committed."""

import re

from flask import abort, g, request
from markdown_it import MarkdownIt

from tests.standin.rest import REPOSITORY, invalid, paged, refuse_long_text, resource
from tests.standin.shapes import user_json

REVIEWS = f"{REPOSITORY}/pulls/<int:number>/reviews"

reviews = resource("reviews")


@reviews.get(REVIEWS)
def list_reviews(number):
    return paged([review for review in g.repository.reviews if review["number"] == number], _review_json)


@reviews.post(REVIEWS)
def create_review(number):
    refuse_long_text()
    pull = g.repository.pulls.get(number) or abort(404, "Not Found")
    for comment in request.json.get("comments", []):
        _check_place(comment, g.repository.diffs(pull).get(comment["path"], ""))
    review = {**request.json, "id": len(g.repository.reviews) + 1, "number": number, "author": g.login}
    g.repository.reviews.append(review)
    return _review_json(review)


def commit_suggestions(repository, pull, review):
    """Commit all of a review's suggestions as one batch."""
    files = {}
    for comment in sorted(review["comments"], key=lambda comment: -comment["line"]):
        [fence] = [token for token in MarkdownIt().parse(comment["body"]) if token.info == "suggestion"]
        path, last = comment["path"], comment["line"]
        lines = files.setdefault(path, repository.read(review["commit_id"], path).splitlines(keepends=True))
        lines[comment.get("start_line", last) - 1 : last] = [fence.content.encode()]
    repository.push(pull, {path: b"".join(lines) for path, lines in files.items()})


def _check_place(comment, diff):
    last = comment["line"]
    first = comment.get("start_line", last)
    if "start_line" in comment and first >= last:
        invalid("Pull request review thread start line must precede the end line.")
    hunks = re.findall(r"^@@ \S+ \+(\d+)(?:,(\d+))? @@", diff, re.MULTILINE)
    if not any(int(start) <= first and last < int(start) + int(count or 1) for start, count in hunks):
        invalid("Pull request review thread line must be part of the diff")


def _review_json(review):
    return {
        **{name: review[name] for name in ["id", "body", "commit_id"]},
        "user": user_json(review["author"]),
        "state": "COMMENTED" if review.get("event") == "COMMENT" else "PENDING",
        "html_url": f"{g.repository.url}/pull/{review['number']}#pullrequestreview-{review['id']}",
    }
