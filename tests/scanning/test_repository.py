import pytest

from fixhunt.domain.result import Conclusion
from fixhunt.planning.options import ServiceScan
from tests.projects import UNITTEST, blamed, printers, scan_by_tests, write


@pytest.mark.parametrize(
    ("accept", "known"),
    [
        ("[{rule: t201, file: ./printers.py}]", True),
        ("[T201 print*.py]", True),
        ("[T201]", True),
        ("[{rule: T201, file: other.py}]", False),
        ("[F401]", False),
    ],
)
def test_an_accepted_finding_fails_nothing_and_stays_out_of_the_patch(tmp_path, accept, known):
    write(tmp_path, {**printers(2, heard=[0]), ".github/fixhunt.yml": f"accept: {accept}\n"})
    result = scan_by_tests(tmp_path, "python main.py", "T201", unsafe=True)
    assert (len(result.accepted), len(result.findings)) == (known, not known)
    assert [safe.site.line for safe in result.safe_sites] == [4]


def test_generated_and_vendored_files_are_left_out_and_named(tmp_path):
    marks = b"*_pb2.py linguist-generated=true\r\nvendor/** linguist-vendored\r\n"
    marks += b"vendor/ours.py -linguist-vendored\r\n"
    files = dict.fromkeys(["main.py", "é_pb2.py", "vendor/theirs.py", "vendor/ours.py"], "import os\n")
    result = scan_by_tests(write(tmp_path, {**files, ".gitattributes": marks}), "python main.py", "F401")
    assert [safe.site.file for safe in result.safe_sites] == ["main.py", "vendor/ours.py"]
    assert result.notes[0].endswith("generated or vendored: vendor/theirs.py, é_pb2.py.")
    assert [(each.reason, each.fixes) for each in result.left_out] == [("generated", 2)]


def test_set_up_is_reused_until_something_that_it_depends_on_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("FIXHUNT_CACHE", str(tmp_path / "cache"))
    program = "import a\nprint(open('stamp').read(), hasattr(a, 'json'))\n"
    project = write(
        tmp_path / "project", {"main.py": program, "a.py": "import json\n", "prepare.sh": "date +%N >stamp"}
    )

    def stamp(**options):
        result = scan_by_tests(project, "python main.py", "F401", setup="sh prepare.sh", **options)
        return result.findings[0].before.stdout.split()[0]

    stamps = [stamp()]
    write(project, {"a.py": "import json  # edited\n"})
    assert stamp() == stamps[0]
    for change in ({"requirements.txt": "x"}, {"prepare.sh": "date +%N > stamp"}, {"stamp": "the user's"}):
        write(project, change)
        stamps.append(stamp())
    stamps.append(stamp(fresh=True))
    assert len(set(stamps)) == 5
    config = "tool_version: 0.17.8"
    scoped = [stamp(service=ServiceScan(config, scope)) for scope in ("1/pull/1", "1/pull/2", "1/pull/1")]
    assert scoped[0] == scoped[2] != scoped[1]


def test_a_refused_connection_gets_a_hint(tmp_path):
    tests = """
        import json, socket, unittest
        class T(unittest.TestCase):
            def test_alone(self): pass
            def test_database(self):
                socket.create_connection(("127.0.0.1", 5432))
    """
    result = scan_by_tests(write(tmp_path, {"test_a.py": tests}), UNITTEST, "F401")
    assert result.conclusion is Conclusion.NO_DIFFERENCE
    assert "--host-net" in result.notes[0]


FLAKY = """
    import contextlib, io, random, unittest
    import printers
    class T(unittest.TestCase):
        def test_heard(self):
            with contextlib.redirect_stdout(io.StringIO()) as out:
                printers.say_5()
            self.assertTrue(out.getvalue())
    for n in range(20):
        setattr(T, f"test_coin_{n}", lambda self: self.assertLess(random.random(), 0.5))
    def load_tests(loader, tests, pattern):
        cases = list(loader.loadTestsFromTestCase(T))
        return unittest.TestSuite(random.sample(cases, len(cases)))
"""


def test_flaky_tests_in_a_random_order_are_set_aside_and_hide_no_culprit(tmp_path):
    write(tmp_path, {**printers(8, heard=[]), "test_a.py": FLAKY})
    result = scan_by_tests(tmp_path, UNITTEST, "T201", unsafe=True)
    assert blamed(result) == [("T201", [("printers.py", 12)])]
    assert len(result.safe_sites) == 7
    assert {aside.reason for aside in result.set_aside} >= {"flaky"}
    assert all("coin" in aside.test for aside in result.set_aside)


@pytest.mark.parametrize("back_end", ["bubblewrap", "landlock"])
def test_runs_side_by_side_share_no_port_and_no_temporary_file(tmp_path, monkeypatch, back_end):
    monkeypatch.setenv("FIXHUNT_SANDBOX", back_end)
    program = """
        import json, socket, tempfile, time
        server = socket.create_server(("127.0.0.1", 8765))
        open(f"{tempfile.gettempdir()}/lock", "x").close()
        time.sleep(0.3)
    """
    result = scan_by_tests(write(tmp_path, {"main.py": program}), "python main.py", "F401", jobs=4)
    assert (result.conclusion, result.notes) == (Conclusion.NO_DIFFERENCE, ())
