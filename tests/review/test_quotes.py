import pytest

from fixhunt.review.reviewer import documented_sentence

DOCS = """\
## Why is this bad at all?
The fix is **not** safe for subclasses, e.g. those of
[`tuple`](https://docs.python.org/3/). Comments are kept.

```python
the fix may drop this line
```

    Terminals indent their prose.
"""
FIRST = "The fix is **not** safe for subclasses, e.g. those of `tuple`."


@pytest.mark.parametrize("docs", [DOCS, DOCS.replace("\n", "\r\n")])
@pytest.mark.parametrize(
    ("quote", "sentence"),
    [
        ("“the fix is not safe for subclasses, e.g. those of tuple”", FIRST),
        ("safe for subclasses, e.g. those", FIRST),
        (f"{FIRST} Comments are kept.", FIRST),
        ("Comments are kept", "Comments are kept."),
        ("Terminals indent their prose.", "Terminals indent their prose."),
        ("The fix is safe for subclasses, e.g. those of tuple.", ""),
        ("the fix may drop this line", ""),
        ("Why is this bad at all?", ""),
        ("The fix", ""),
        ("…", ""),
    ],
)
def test_only_a_whole_sentence_of_the_documentation_is_a_quote(docs, quote, sentence):
    assert documented_sentence(quote, docs) == sentence
