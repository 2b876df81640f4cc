"""Masking what differs between two runs of one program. Each mask is narrow: it could hide a real change."""

import re
from datetime import UTC, datetime, timedelta

from fixhunt.languages.registry import all_outputs

_NUMBER = r"\d+(?:[.,]\d+)?"
_UNIT = r"(?:[nµum]s|s|secs?|seconds?|(?:milli|micro|nano)-?seconds?)\b"
_MASKS = [
    (re.compile(pattern), mask)
    for pattern, mask in [
        (r"\x1b\[[0-9;?]*[A-Za-z]", ""),
        (r"(?<![\w.])/(?:private/)?(?:var/)?tmp/[^\s/'\":,)\]]+(?:/pytest-\d+)?", "<tmp>"),
        (r"\bat 0x[0-9a-fA-F]{6,}\b|\b0x(?:0000)?(?:[57]|ff|aa)[0-9a-fA-F]{10,11}\b", "<address>"),
        (rf"(?i)\b(took|time|elapsed)(:? +){_NUMBER} ?{_UNIT}", r"\1\2<time>"),
        # A whole number of seconds is more often a setting than a measurement.
        (rf"(?i)\b(in|after|duration|runtime)(:? +)(?:\d+[.,]\d+ ?{_UNIT}|\d+ ?[nµum]s\b)", r"\1\2<time>"),
        (r"\bin \d+s\b", "in <time>"),
        (r"(?i)\b(time|duration(?:_ms)?|elapsed)([\"']?[:= ] *)\d+\.\d+(?:e-\d+)?", r"\1\2<time>"),
        (rf"\({_NUMBER} ?{_UNIT}\)|(?<=<time>) \(\d+:\d\d:\d\d\)", "(<time>)"),
        (rf"(?<![\d.])\d+\.\d{{2,}} ?{_UNIT}", "<time>"),
        (r"(?m)^([=_-])\1{3,} (.*<time>.*?) \1{3,}$", r"\2"),  # a banner's width follows its text
        *(mask for language in all_outputs() for mask in language.masks),
    ]
]
_SUFFIXES = "|".join(language.suffixes for language in all_outputs())
_POSITIONS = [
    *(re.compile(pattern) for language in all_outputs() for pattern in language.positions),
    re.compile(rf"(?<=\w)(\.(?:{_SUFFIXES}):)\d+(?::\d+)?\b"),
    re.compile(r"\b((?:line|column):)\d+"),
]
# Tracebacks and warnings quote the source, which a fix changes by definition.
_QUOTED_SOURCE = [re.compile(pattern) for language in all_outputs() for pattern in language.quoted_source]
# Compilers' warnings and coverage tables describe the source, not what it does.
_ABOUT_THE_SOURCE = [
    *(re.compile(pattern) for language in all_outputs() for pattern in language.about_the_source),
    # The summaries of Istanbul, SimpleCov, gcov, lcov and gcovr.
    re.compile(
        r"(?mi)^ *(?:statements|branch(?:es)?|functions|lines?)(?: executed| coverage)?[ .]*: ?[\d.]+%.*\n"
    ),
]


def normalize(output: bytes, project: str) -> str:
    text = output.decode(errors="backslashreplace").replace(project, ".")
    for pattern, mask in _MASKS:
        text = pattern.sub(mask, text)
    return _mask_the_clock(text)


def steady_id(test: str, project: str) -> str:
    return without_positions(normalize(test.encode(errors="replace"), project))


def _mask_the_clock(text: str) -> str:
    """Only a moment near now is the clock's; any other date is the program's own result."""
    days = "|".join(f"{datetime.now(UTC) + timedelta(days=shift):%Y-%m-%d}" for shift in (-1, 0, 1))
    return re.sub(rf"(?:{days})[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?", "<now>", text)


def without_positions(text: str) -> str:
    """The text without line numbers. It is for comparing only: a reader needs them."""
    for pattern in _POSITIONS:
        text = pattern.sub(r"\1N", text)
    for pattern in _QUOTED_SOURCE:
        text = pattern.sub(r"\1", text)
    for pattern in _ABOUT_THE_SOURCE:
        text = pattern.sub("", text)
    return text
