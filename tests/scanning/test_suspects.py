import pytest

from fixhunt.domain.finding import Site
from fixhunt.domain.fix import Fix
from fixhunt.domain.observation import Observation
from fixhunt.scanning import suspects

OLD = b"".join(b"line %d\n" % number for number in range(1, 21))
NEW = OLD.replace(b"line 2\n", b"line 2\nmore\nmore\n").replace(b"line 10\n", b"broken\n")
FIXES = [
    Fix((Site(file, line, 1, line, "R"),), (), 0, 0) for file in ("src/a.ts", "a.ts") for line in (2, 10, 15)
]


@pytest.mark.parametrize(
    ("error", "lines"),
    [
        ("Transform failed:\n./src/a.ts:12:7: ERROR", [10]),
        ('  File "./src/a.ts", line 12', [10]),
        ("src/a.ts(12,7): error TS1005", [10]),
        ("at f (src/a.ts:16:1)", [15, 10, 2]),
        ("warning at src/a.ts:1:1", []),
        ("node_modules/b.ts:12:7", []),
    ],
)
def test_a_search_starts_at_the_line_that_a_new_error_names(error, lines):
    before, after = (Observation(1, text, "") for text in ("warning at src/a.ts:1:1", error))
    named = suspects.named_by_errors(FIXES, {"src/a.ts": NEW, "a.ts": NEW}, after, before, lambda _: OLD)
    assert [(fix.file, fix.sites[0].line) for fix in named] == [("src/a.ts", line) for line in lines]


def test_of_very_many_changed_tests_one_file_is_run():
    small = {"b.test.ts::one", "b.test.ts::two"}
    assert suspects.tests_to_search_with(frozenset({f"a.test.ts::{n}" for n in range(200)} | small)) == small
