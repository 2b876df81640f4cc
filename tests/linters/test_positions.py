from hypothesis import given
from hypothesis import strategies as st

from fixhunt.linters.positions import Positions

LINES = st.lists(st.text("a\té😀\f", max_size=5), min_size=1, max_size=4)


@given(LINES, st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", "\ufeff"]), st.data())
def test_every_unit_leads_to_the_same_byte(lines, newline, bom, data):
    row = data.draw(st.integers(0, len(lines) - 1))
    within = lines[row][: data.draw(st.integers(0, len(lines[row])))]
    before = "".join(line + newline for line in lines[:row]) + within
    source, offset = (bom + newline.join(lines) + newline).encode(), len((bom + before).encode())
    assert Positions(source, "code-points").offset((row + 1, len(within) + 1)) == offset
    assert Positions(source, "utf-16").offset(len(before.encode("utf-16-le")) // 2) == offset
    assert Positions(source, "bytes").offset(offset) == offset
    assert Positions(source, "code-points").line_and_column(offset) == (row + 1, len(within) + 1)
