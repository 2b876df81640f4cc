import pytest

from fixhunt.trial.normalize import normalize, without_positions


def seen(text):
    return without_positions(normalize(text.encode(), "/tmp/work/project"))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("===== 3 passed in 9.99s =====", "==== 3 passed in 10.01s ====="),
        ("Ran 2 tests in 0.001s", "Ran 2 tests in 1.5s"),
        ("a.cpp:3:1: warning: unused\n    3 | int a = 0;\nok", "ok"),
        (
            "---|---\nFile | % Stmts | Lines\na.js | 50 | 3\nok",
            "---|---\nFile | % Stmts | Lines\na.js | 60 | 2\nok",
        ),
        ("26.900 milli-seconds", "27.100 milli-seconds"),
        tuple(f"a:test: cache bypass, force executing {digit * 16}" for digit in "1f"),
        ("2871.76 tests/s, 8615.29 assertions/s", "903.10 tests/s, 2709.30 assertions/s"),
        ("ok (3 ms)", "ok (12 ms)"),
        ("<A object at 0x7f3a2c0b1d90>", "<A object at 0x7f0000aa11c0>"),
        ("/tmp/pytest-of-me/pytest-1/a0/x", "/tmp/pytest-of-me/pytest-22/a0/x"),
        ("/tmp/tmpab12cd_f/tmp0123abcd.txt", "/tmp/tmpzzzzzzzz/tmpyyyyyyyy.txt"),
        ("at f (src/a.js:3:14)", "at f (src/a.js:2:9)"),
        (
            "  File \"a.py\", line 3, in f\n    x = 'a'\n    ^^^\nE",
            '  File "a.py", line 2, in f\n    x = "a"\nE',
        ),
    ],
)
def test_noise_is_masked(one, other):
    assert seen(one) == seen(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("0x1f", "0x20"),
        ("total 1.50", "total 1.51"),
        ("duration: 90", "duration: 0"),
        ("retry after 30 seconds", "retry after 1 seconds"),
        ("wait 5s", "wait 6s"),
        ("1999-01-02 10:00:00", "1999-01-02 11:00:00"),
        ("/tmp/work/project/a.txt", "/tmp/work/project/b.txt"),
        ("ratio 3:4", "ratio 3:5"),
        (
            '  File "a.py", line 3, in f\n    x\nValueError: a',
            '  File "a.py", line 3, in f\n    x\nValueError: b',
        ),
    ],
)
def test_results_are_not(one, other):
    assert seen(one) != seen(other)
