from hypothesis import given
from hypothesis import strategies as st

from fixhunt.domain.fix import splice
from fixhunt.linters.hunks import edits_between, share

TEXTS = st.text("ab (){}\r\né😀", max_size=40).map(str.encode)


@given(TEXTS, TEXTS)
def test_the_edits_make_the_new_text(old, new):
    assert splice(old, edits_between(old, new)) == new


def test_a_bracket_is_never_parted_from_its_partner():
    old, new = b"if (a) b;\nif (c) d;\nif (e) f;\n", b"if (a) {b;\n}if (c) {d;}\nif (e) {f;}\n"
    first, second, third = share(old, edits_between(old, new), [(7, 9), (10, 19), (27, 29)])
    assert first == second
    assert splice(old, third) == b"if (a) b;\nif (c) d;\nif (e) {f;}\n"
