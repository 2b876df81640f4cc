"""Pages advise in terms of what their reader has, and show nothing of the engine's insides."""

import html
import re
from dataclasses import replace

import pytest

from fixhunt.domain.result import Problem, SetAside
from fixhunt.planning.config import RepositoryConfig
from fixhunt.scanning.pipeline import scan
from fixhunt.store.scans import save_scan
from fixhunt.trial.remedies import remedy_for
from ghapp.dashboard.advice import FIELDS, KEYS, reworded
from ghapp.dashboard.filters import with_code
from tests.jobs.scans.conftest import desk  # noqa: F401
from tests.report.samples import FINDING, GUILTY

YML = "in .github/fixhunt.yml"


def words(client, path):
    return html.unescape(re.sub(r"<[^>]*>", "", client.get(path).text))


@pytest.mark.parametrize(
    ("kind", "engines", "readers"),
    [
        ("hunt", "Try another with --tool-version.", "Try another with the field “Release”."),
        ("url_scan", "Pass --tool-version 0.4.1.", f"Set `tool_version` {YML} to 0.4.1."),
        ("scan", f"Name it with --run, or with `run` {YML}.", f"Name it with `run` {YML}."),
        ("hunt", "Raise --timeout.", "Raise `--timeout`. Only the command line has `--timeout`."),
        (None, "Raise --budget, or pass --run.", "Raise --budget, or pass --run."),
        ("scan", "`pytest --timeout 3` failed.", "`pytest --timeout 3` failed."),
    ],
)
def test_a_flag_becomes_a_field_or_a_key(kind, engines, readers):
    assert reworded(engines, kind) == readers


def test_another_programs_option_and_a_lone_backtick_stay():
    remedy = reworded(remedy_for("unrecognized arguments: --timeout"), "url_scan")
    assert re.fullmatch(r".* the option --timeout\. .* with the field “Set-up command”\.", remedy)
    assert reworded(remedy_for("settings are not configured"), "scan").endswith("tests.settings`.")
    assert with_code("`<a>` and `b") == "<code>&lt;a&gt;</code> and `b"


def test_every_field_and_key_exists(operator):
    assert set(KEYS.values()) <= set(RepositoryConfig.model_fields)
    for kind, form in [("url_scan", "/scans/new"), ("hunt", "/hunts/new")]:
        labels = re.findall(r"<label[^>]*>(.*?)(?: \(optional\))?</label>", operator.get(form).text)
        assert set(FIELDS[kind].values()) <= set(labels)


def test_a_project_without_a_linter_is_told_of_the_field(desk, operator, monkeypatch):  # noqa: F811
    monkeypatch.setattr("jobs.scans.running.scan", scan)  # the real one
    desk.hosted.serves_anybody = True
    job = operator.post("/scans/new", data={"url": desk.hosted.url}).location
    desk.work()
    for path in (job, "/scans/1"):
        shown = words(operator, path)
        assert "with the field “Linter”" in shown
        assert not re.search(r"--tool|task-|`", shown)


def test_no_message_shows_its_backticks_and_a_terminals_scan_keeps_its_flags(desk, operator):  # noqa: F811
    desk.result = replace(
        GUILTY,
        findings=(replace(FINDING, effect="`total` does something else."),),
        problem=Problem("`make` failed.", "Check the command with --run."),
        notes=("`mypy` hung. Raise --timeout.",),
        set_aside=(SetAside("test_a", "it calls `now`"),),
    )
    desk.comment(desk.pull())
    job = f"/jobs/{desk.hosted.check_runs[0].fields['external_id']}"
    for path in (job, "/scans/1"):
        shown = words(operator, path)
        assert f"make failed. Check the command with run {YML}." in shown
        assert not re.search(r"--run|--timeout|`", shown)
    terminals = save_scan(desk.service.database, desk.result, source="a folder")
    assert "Check the command with --run." in words(operator, f"/scans/{terminals}")
