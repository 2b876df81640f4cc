from click.testing import CliRunner

from bench.checkouts import main
from tests.projects import write

TEST = "import unittest, a\nclass T(unittest.TestCase):\n    def test(self):\n        self.assertTrue(a)\n"


def test_only_a_checkout_whose_tests_ran_counts(tmp_path, migrated):
    write(tmp_path, {"tested/a.py": "import os\n", "tested/test_a.py": TEST, "un|tested/a.py": "import os\n"})
    lines = CliRunner().invoke(main, [str(tmp_path), "--jobs", "2"]).output.splitlines()
    assert lines[2].startswith("| tested | ruff | its own | no-difference |")
    assert lines[3].startswith("| un\\|tested | ruff | its own | **none** |")
    assert lines[-1] == "1 of 2 reached a tested verdict at the first try."
