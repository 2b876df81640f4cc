"""Lets a test comment as a person would."""

import uuid

import pytest

from ghapp.webhook.events import specs_in
from jobs.deliveries import Delivery
from tests.jobs.working import receive


@pytest.fixture
def comment(github, hosted, service):
    """Adds a comment to an issue and delivers it, and runs no task."""
    hosted.open_issue("Questions")

    def comment(text, login="maintainer", number=1, association="MEMBER", action="created"):
        added = hosted.add_comment(number, text, login)
        payload = github.comment_payload(hosted, number, text, login) | {"action": action}
        payload["comment"] |= {
            "id": added.id,
            "created_at": added.created_at,
            "author_association": association,
        }
        receive(
            service, Delivery(str(uuid.uuid4()), "issue_comment", b""), specs_in("issue_comment", payload)
        )
        return added

    return comment


@pytest.fixture
def answers(github, hosted):
    return lambda number=1: [each.body for each in hosted.comments_on(number) if each.author == github.bot]
