from hypothesis import given
from hypothesis import strategies as st

from fixhunt.report.excerpt import telling_lines

NUMBERS = [f"line {number}" for number in range(1000)]


def excerpt(lines, others, limit=4):
    return telling_lines("\n".join(lines), "\n".join(others), limit)


def test_one_changed_line_is_found_in_a_long_output():
    assert excerpt([*NUMBERS[:500], "changed", *NUMBERS[501:]], NUMBERS) == ["…", "changed", "…"]


def test_the_complaint_and_the_summary_are_kept_of_a_long_traceback():
    failed = [*NUMBERS[:50], "E   assert 1 == 2", *NUMBERS[50:99], "1 failed"]
    assert excerpt(failed, ["1 passed"]) == ["…", "E   assert 1 == 2", "…", "1 failed"]


def test_reordered_lines_are_shown_where_the_outputs_part():
    swapped = [*NUMBERS[:7], "line 8", "line 7", *NUMBERS[9:]]
    assert excerpt(swapped, NUMBERS) == ["…", "line 6", "line 8", "line 7", "line 9", "…"]


def test_an_output_that_stops_early_shows_its_end():
    assert excerpt(NUMBERS[:9], NUMBERS, limit=2) == ["…", "line 7", "line 8"]


def test_a_change_at_the_end_of_a_long_line_is_shown():
    [line] = excerpt(["x" * 5000 + " after"], ["x" * 5000 + " before"])
    assert line.endswith("x after")
    assert len(line) < 400


@given(*[st.lists(st.sampled_from(["a", "b", "", "E  c", "d"]), max_size=20)] * 2, st.integers(2, 6))
def test_an_excerpt_is_bounded_and_keeps_the_order(lines, others, limit):
    shown = [line for line in excerpt(lines, others, limit) if line != "…"]
    remaining = iter(lines)
    assert len(shown) <= limit
    assert all(line in remaining for line in shown)
