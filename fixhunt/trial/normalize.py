"""Masking what differs between two runs of one program. Each mask is narrow: it could hide a real change."""

import re
from datetime import UTC, datetime, timedelta

_NUMBER = r"\d+(?:[.,]\d+)?"
_UNIT = r"(?:[nµum]s|s|secs?|seconds?|(?:milli|micro|nano)-?seconds?)\b"
_MASKS = [
    (re.compile(pattern), mask)
    for pattern, mask in [
        (r"\x1b\[[0-9;?]*[A-Za-z]", ""),
        (r"(?m)^-+ generated xml file: .*\n", ""),
        (r"(?<![\w.])/(?:private/)?(?:var/)?tmp/[^\s/'\":,)\]]+(?:/pytest-\d+)?", "<tmp>"),
        (r"(?<=cache bypass, force executing )[0-9a-f]{16}\b", "<hash>"),  # Turborepo's, of the sources
        (r"\btmp[a-z0-9_]{8}\b", "<tmp>"),
        (r"\bat 0x[0-9a-fA-F]{6,}\b|\b0x(?:0000)?(?:[57]|ff|aa)[0-9a-fA-F]{10,11}\b", "<address>"),
        (rf"(?i)\b(took|time|elapsed)(:? +){_NUMBER} ?{_UNIT}", r"\1\2<time>"),
        # A whole number of seconds is more often a setting than a measurement.
        (rf"(?i)\b(in|after|duration|runtime)(:? +)(?:\d+[.,]\d+ ?{_UNIT}|\d+ ?[nµum]s\b)", r"\1\2<time>"),
        (r"\bin \d+s\b", "in <time>"),
        (r"(?i)\b(time|duration(?:_ms)?|elapsed)([\"']?[:= ] *)\d+\.\d+(?:e-\d+)?", r"\1\2<time>"),
        (rf"\({_NUMBER} ?{_UNIT}\)|(?<=<time>) \(\d+:\d\d:\d\d\)", "(<time>)"),
        (rf"(?<![\d.])\d+\.\d{{2,}} ?{_UNIT}", "<time>"),
        (r"(?m)^([=_-])\1{3,} (.*<time>.*?) \1{3,}$", r"\2"),  # a banner's width follows its text
    ]
]
_POSITIONS = [
    (re.compile(pattern), mask)
    for pattern, mask in [
        (r'(File "[^"\n]+", line )\d+', r"\1N"),
        (r"(?<=\w)(\.(?:pyi?|[cm]?[jt]sx?|rb|[ch](?:pp|c|xx)?))(?::\d+){1,2}\b", r"\1:N"),
        (r"\b(node:[\w/]+|<anonymous>)(?::\d+){1,2}\b", r"\1:N"),
        (r"\b(line|column):\d+", r"\1:N"),
    ]
]
# Tracebacks and warnings quote the source, which a fix changes by definition.
_QUOTED_SOURCE = [
    re.compile(r'(?m)^([ |]*File "[^"\n]+", line N.*\n)(?:[ |]*    (?![ |]*File ").*\n)+'),
    re.compile(r"(?m)^(\S.*:N: \w*Warning: .*\n)  .*\n"),
    re.compile(r"(?m)^(\S.*:N\n).*\n[ \t]*\^+\n"),
]
# Compilers' warnings and coverage tables describe the source, not what it does.
_ABOUT_THE_SOURCE = [
    re.compile(r"(?m)^\S+\.[ch](?:pp|c|xx)?:N: (?:warning|note): .*\n(?: +\d* \|.*\n)*"),
    re.compile(r"(?m)^(?:In file included| +) from \S+:N[:,]\n|^\d+ warnings? generated\.\n"),
    re.compile(r"(?m)^\S+\.[ch](?:pp|c|xx)?: (?:In|At) .*:\n"),
    re.compile(r"(?m)^[-|]+\nFile +\| % Stmts .*\n(?:.*\|.*\n)+"),
    re.compile(r"(?ms)^[^\n]{2}start of coverage report\n.*?end of coverage report\n"),
    # coverage.py, with or without its columns for branches and missing lines.
    re.compile(r"(?m)^Name +Stmts +Miss .*\n-+\n(?:(?:\S.* \d+(?:\.\d+)?%.*|-+)\n)+"),
    re.compile(r"(?m)^\d+ (?:empty )?files? skipped.*\n|(?<=Total coverage: )[\d.]+%"),
    # The summaries of Istanbul, SimpleCov, gcov, lcov and gcovr.
    re.compile(
        r"(?mi)^ *(?:statements|branch(?:es)?|functions|lines?)(?: executed| coverage)?[ .]*: ?[\d.]+%.*\n"
    ),
    re.compile(r"(?m)^Coverage report generated for .*\n|^File +Lines +Exec +Cover.*\n(?:(?:.*%.*|-+)\n)+"),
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
    for pattern, mask in _POSITIONS:
        text = pattern.sub(mask, text)
    for pattern in _QUOTED_SOURCE:
        text = pattern.sub(r"\1", text)
    for pattern in _ABOUT_THE_SOURCE:
        text = pattern.sub("", text)
    return text
