"""A scan that is stopped still reports and stores what it found."""

import json
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest

from fixhunt.store import FILE_NAME
from tests.cli.driving import in_process_json
from tests.projects import contents, write

# The first fix is found at once. The run with the second one alone never ends.
PROJECT = {
    "a.py": "import json\n",
    "b.py": "import json\n",
    "main.py": """
        import time, a, b
        print(hasattr(a, "json"))
        while hasattr(a, "json") and not hasattr(b, "json"):
            time.sleep(1)
    """,
}


def start(command, folder, *flags):
    flags = ["--dir", folder, "--run", "python main.py", "--rules", "F401", "--timeout", "99", *flags]
    argv = ["env", "--default-signal", "fixhunt", command, "--json", "--no-upstream", *flags]
    return subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def known(document):
    found = [site["file"] for finding in document["findings"] for site in finding["sites"]]
    return found, [site["file"] for site in document["undecided_sites"]], document["safe_patch"]


@pytest.mark.usefixtures("migrated")
def test_an_interrupted_apply_reports_and_stores_its_findings_and_writes_nothing(tmp_path, fixhunt_home):
    before = contents(write(tmp_path, PROJECT))
    with start("apply", tmp_path) as scan:
        next(line for line in scan.stderr if line.startswith("found"))
        scan.send_signal(signal.SIGINT)
        document = json.loads(scan.communicate(timeout=60)[0])
    assert (scan.returncode, document["error"], document["written"]) == (130, "Interrupted.", [])
    assert (known(document), contents(tmp_path)) == ((["a.py"], ["b.py"], ""), before)
    with closing(sqlite3.connect(fixhunt_home / FILE_NAME)) as database:
        assert database.execute("select conclusion from scans").fetchall() == [("finding",)]


@pytest.mark.usefixtures("migrated")
def test_max_time_ends_a_run_that_is_under_way(tmp_path):
    with start("scan", write(tmp_path, PROJECT), "--max-time", "2", "--run", "sleep 99") as scan:
        document = json.loads(scan.communicate(timeout=60)[0])
    assert (scan.returncode, document["conclusion"], document["safe_patch"]) == (2, "undecided", "")
    assert "time limit of 2 s" in document["error"]


@pytest.mark.usefixtures("migrated")
def test_a_scan_that_stops_before_its_search_lists_every_site_as_undecided(tmp_path):
    flags = ["--run", "python main.py", "--rules", "F401", "--setup", "false", "--no-upstream"]
    _, document = in_process_json("scan", *flags, cwd=write(tmp_path, PROJECT))
    assert known(document) == ([], ["a.py", "b.py"], "")
