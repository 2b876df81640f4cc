"""A build has more to do after any edit. That is no difference."""

import os

from fixhunt.domain.result import Conclusion
from tests.projects import blamed, scan_by_tests, write

PROGRAM = {
    "a.py": "import os\n",
    "b.py": "import json\n",
    "main.py": "import a, b\nprint(hasattr(b, 'json'), a.__name__)\n",
}
# Like a compiler's cache, it knows the sources by their content.
BY_CONTENT = 'for f in a.py b.py; do cmp -s $f cache/$f.old || { echo "building $f $(cksum <$f)"; %s; }; done'


def cached(folder):
    return write(folder, PROGRAM | {f"cache/{name}.old": PROGRAM[name] for name in ("a.py", "b.py")})


def test_a_build_that_goes_by_dates_has_the_same_work_in_every_run(tmp_path):
    write(tmp_path, PROGRAM | {"a.built": ""})
    os.utime(tmp_path / "a.py", (0, 0))
    result = scan_by_tests(tmp_path, "[ a.built -nt a.py ] || echo building; python -c 'import a, b'", "F401")
    assert (result.conclusion, result.runs) == (Conclusion.NO_DIFFERENCE, 4)


def test_the_echo_of_a_build_that_goes_by_content_hides_no_real_change(tmp_path):
    result = scan_by_tests(cached(tmp_path), f"{BY_CONTENT % ':'}; python main.py", "F401")
    assert (blamed(result), len(result.safe_sites)) == ([("F401", [("b.py", 1)])], 1)


def test_a_line_that_only_looks_like_the_echo_is_still_compared(tmp_path):
    main = "import a, b, os\nprint(os.path.getsize('b.py'))\nprint(int(hasattr(b, 'json')))\n"
    result = scan_by_tests(write(tmp_path, PROGRAM | {"main.py": main}), "python main.py", "F401")
    assert (blamed(result), len(result.safe_sites)) == ([("F401", [("b.py", 1)])], 2)


def test_a_slow_rebuild_is_no_hang(tmp_path, monkeypatch):
    monkeypatch.setattr("fixhunt.scanning.experiment.timeout_after", lambda _: 2)
    result = scan_by_tests(cached(tmp_path), f"{BY_CONTENT % 'sleep 1.2'}; python -c 'import a, b'", "F401")
    assert (result.conclusion, len(result.safe_sites)) == (Conclusion.NO_DIFFERENCE, 2)
