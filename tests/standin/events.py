"""The payloads of events on pull requests, merge groups and check runs."""

from tests.standin.shapes import pull_json, repository_json, user_json


def pull_event(github, repository, pull, action, **more):
    subject = {"number": pull.number, "pull_request": pull_json(repository, pull), **more}
    return _event(github, repository, action, pull.author, subject)


def merge_group_event(github, repository, group, action="checks_requested"):
    reason = {"reason": "dequeued"} if action == "destroyed" else {}
    return _event(github, repository, action, "maintainer", {"merge_group": group, **reason})


def run_event(github, repository, run, *, button=None, login="maintainer", **changes):
    """A press of "Re-run", or of the button with that identifier."""
    named = {name: run.fields.get(name) for name in ["name", "external_id"]}
    subject = {"check_run": {"id": run.id, **named, **_check(github, repository, run), **changes}}
    if button:
        subject["requested_action"] = {"identifier": button}
    return _event(github, repository, "requested_action" if button else "rerequested", login, subject)


def suite_event(github, repository, run, *, login="maintainer", **changes):
    subject = {"check_suite": {"id": 1, **_check(github, repository, run), **changes}}
    return _event(github, repository, "rerequested", login, subject)


def _check(github, repository, run):
    sha = run.fields["head_sha"]
    pulls = [pull for pull in repository.pulls.values() if pull.head_sha == sha and not pull.fork]
    listed = [{"number": pull.number, "base": {"repo": {"id": repository.id}}} for pull in pulls]
    return {"head_sha": sha, "app": {"id": int(github.app_id)}, "pull_requests": listed}


def _event(github, repository, action, login, subject):
    return {
        "action": action,
        **subject,
        "repository": repository_json(repository),
        "installation": {"id": github.installation_id},
        "sender": user_json(login),
    }
