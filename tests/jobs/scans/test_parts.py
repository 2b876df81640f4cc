"""A real scan of a repository whose test command needs a submodule and an LFS file."""

from fixhunt.domain.result import Omission
from jobs.scans import records
from tests.github.test_parts import submodules
from tests.jobs.scans.desk import CONFIG, Desk

UNUSED_IMPORT = "import os\n\nVALUE = 1\n"
COMMAND = "git submodule --quiet update --init lib && python3 -c 'import own, stored, lib.shared'"


def test_parts_are_run_but_stay_out_of_the_patch(github, hosted, service):
    public, secret = github.create_repository({"shared.py": UNUSED_IMPORT}), github.create_repository({})
    public.serves_anybody = True
    hosted.commit(
        {
            CONFIG: f"tool: ruff\nrules: [F401]\nrun: {COMMAND}\n",
            ".gitattributes": "stored.py filter=lfs\n",
            "own.py": UNUSED_IMPORT,
            "stored.py": hosted.store_in_lfs(UNUSED_IMPORT.encode()),
            **submodules({"lib": public, "secret": secret}),
        }
    )
    desk = Desk(github, hosted, service)
    desk.comment(issue := hosted.open_issue("Scan"))
    result = records.newest(service.database).result(service.database)
    assert result.problem is None
    assert result.notes[0].startswith("1 submodule was not fetched")
    [left_out] = result.left_out
    assert (left_out.reason, left_out.files) == (Omission.STORED_ELSEWHERE, ("lib/shared.py", "stored.py"))
    desk.comment(issue, "/fixhunt apply")
    [offer] = desk.offers
    assert hosted.git("diff", "--name-only", "main", offer.branch) == b"own.py\n"
