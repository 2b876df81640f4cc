"""Jobs whose repository gets the App, is suspended, renamed or transferred. Every fetch is a real one."""

import pytest

from jobs.queue.spec import Lane
from tests.jobs.scans.conftest import desk, fetching_desk  # noqa: F401
from tests.standin.registry import Installation


@pytest.fixture
def app_desk(fetching_desk):  # noqa: F811
    fetching_desk.hosted.private = True
    return fetching_desk


def hear(app_desk, event, **options):
    payload, name = event
    app_desk.send(name, payload, **options)


def install(app_desk):
    app_desk.hosted.installed = True
    hear(app_desk, app_desk.github.registry.installation_event("new_permissions_accepted"))


def scanned(app_desk, client, job):
    """The job's page, once it has run."""
    app_desk.work()
    return client.get(job).text


def retried(app_desk, client, job):
    assert client.post(f"{job}/retry").status_code == 303
    return scanned(app_desk, client, job)


def test_a_retry_works_once_the_app_is_installed_and_members_then_see_the_scan(app_desk, operator, member):
    hosted = app_desk.hosted
    hosted.installed = False
    job = operator.post("/scans/new", data={"url": hosted.url}).location
    assert "install the App on it" in scanned(app_desk, operator, job)
    reader = member(reads=[hosted])
    assert reader.get(job).status_code == 404

    install(app_desk)
    assert "See the scan" in retried(app_desk, operator, job)
    assert (reader.get(job).status_code, ">private<" in reader.get("/scans/1").text) == (200, True)
    hear(app_desk, app_desk.github.registry.installation_event("deleted"))
    assert [operator.get(page).status_code for page in (job, "/scans/1")] == [404, 404]


def test_a_suspension_is_named_and_a_retry_works_after_it(app_desk, operator, member):
    hosted, registry = app_desk.hosted, app_desk.github.registry
    install(app_desk)
    hear(app_desk, registry.installation_event("suspend"))
    named = "The App is suspended"
    for path, typed in [
        ("/scans/new", {"url": hosted.url}),
        ("/hunts/new", {"rule": "F401", "repository": hosted.full_name}),
    ]:
        refused = member(writes=[hosted]).post(path, data=typed)
        assert (refused.status_code, named in refused.text) == (409, True)
        assert named not in member(writes=[404]).post(path, data=typed).text
    job = operator.post("/scans/new", data={"url": hosted.url}).location
    assert named in scanned(app_desk, operator, job)

    hosted.serves_anybody = True  # what is public needs no App
    open_job = operator.post("/scans/new", data={"url": hosted.url}).location
    assert "See the scan" in scanned(app_desk, operator, open_job)
    hosted.serves_anybody = False
    hear(app_desk, registry.installation_event("unsuspend"))
    assert "See the scan" in retried(app_desk, operator, job)


@pytest.mark.parametrize(("action", "name"), [("renamed", "example/anew"), ("transferred", "heir/anew")])
def test_retries_and_forms_follow_a_repository_whose_old_name_is_taken(app_desk, operator, action, name):
    github, hosted, old = app_desk.github, app_desk.hosted, app_desk.hosted.full_name
    install(app_desk)
    app_desk.comment(app_desk.pull(), lanes=[Lane.ANSWERS])
    asked = f"/jobs/{hosted.check_runs[-1].fields['external_id']}"
    typed = operator.post("/scans/new", data={"url": old}).location
    hunt = operator.post("/hunts/new", data={"rule": "F401", "repository": old}).location
    for job in (asked, typed, hunt):
        operator.post(f"{job}/cancel")
    app_desk.work()

    github.registry.installations[7] = Installation("heir")
    github.registry.rename(hosted, name, 7 if action == "transferred" else None)
    github.registry.add_names(old)[0].installed = False
    hear(app_desk, github.registry.repository_event(action, hosted))
    for form, job, value in [("scans", typed, f"{github.url}/{name}"), ("hunts", hunt, name)]:
        assert f'value="{value}"' in operator.get(f"/{form}/new?like={job.removeprefix('/jobs/')}").text
    github.requests.clear()
    for job in (asked, typed):
        assert "See the scan" in retried(app_desk, operator, job)
    assert github.requests.count(f"GET /{name}.git/info/refs") == 2
    assert [line for line in github.requests if old in line] == []


def test_an_event_that_is_newer_than_the_list_keeps_its_name(app_desk):
    install(app_desk)
    app_desk.github.registry.rename(app_desk.hosted, "example/anew")
    assert "No difference" in app_desk.comment(app_desk.pull())
