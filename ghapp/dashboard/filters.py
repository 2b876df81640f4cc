"""How templates show text, numbers and times."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from markupsafe import Markup
from pygments import highlight  # type: ignore[import-untyped]
from pygments.formatters import HtmlFormatter  # type: ignore[import-untyped]
from pygments.lexer import Lexer  # type: ignore[import-untyped]
from pygments.lexers import find_lexer_class_for_filename  # type: ignore[import-untyped]

from ghapp.dashboard.advice import reworded

SHOWN = 60_000  # characters
# Some lexers take quadratic time on odd input, so longer code is shown plain.
LEXED = 8_000
LEXED_LINE = 500

_FORMATTER = HtmlFormatter(nowrap=True)
_LINE = Markup('<span class="line {}">{}\n</span>')
_CLASSES = {"+": "added", "-": "removed", " ": "kept"}


def highlighted(code: str, file: str) -> Markup:
    """In the language that the file's name stands for."""
    lines = _lines(code)
    return Markup("\n").join(_coloured(lines, file, LEXED))


def highlighted_diff(patch: str) -> Markup:
    drawn: list[Markup] = []
    file, budget, lines, start = "", LEXED, _lines(patch), 0
    while start < len(lines):
        end = start
        while end < len(lines) and lines[end][:1] in _CLASSES and not _is_header(lines, end):
            end += 1
        if end == start:
            if lines[start].startswith("+++ "):
                file = lines[start].partition("\t")[0].rstrip('"')
            drawn.append(_LINE.format("hunk", lines[start]))
        else:
            drawn += _hunk(lines[start:end], file, budget)
            budget -= sum(map(len, lines[start:end]))
        start = max(end, start + 1)
    return Markup().join(drawn)


def _is_header(lines: list[str], index: int) -> bool:
    """A removed line can start with two dashes too, but no hunk begins right after it and its successor."""
    start = index - lines[index].startswith("+++ ")
    return [line[:4] for line in lines[start : start + 3]] == ["--- ", "+++ ", "@@ -"]


def _hunk(lines: list[str], file: str, budget: int) -> list[Markup]:
    """Each side is lexed by itself, since the two together are no program."""
    old, new = (iter(_coloured([x[1:] for x in lines if x[0] != other], file, budget)) for other in "+-")
    drawn = []
    for line in lines:
        code = next(old if line[0] == "-" else new)
        if line[0] == " ":
            next(old)
        drawn.append(_LINE.format(_CLASSES[line[0]], line[0] + code))
    return drawn


def _lines(text: str) -> list[str]:
    lines = text[:SHOWN].replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
    return lines + [f"… {len(text) - SHOWN:,} more characters left out"] * (len(text) > SHOWN)


def _coloured(lines: list[str], file: str, budget: int) -> list[Markup]:
    """One for each line."""
    code = "\n".join(lines) + "\n"
    lexer = _lexer(file.rpartition(".")[2][:20])
    # Pygments would drop a byte order mark, and take a carriage return for a line's end.
    is_plain = "\r" in code or code.startswith("\ufeff")
    if not (lexer and lines) or is_plain or len(code) > budget or max(map(len, lines)) > LEXED_LINE:
        return [Markup.escape(line) for line in lines]
    return [Markup(line) for line in highlight(code, lexer, _FORMATTER).split("\n")[: len(lines)]]


@lru_cache(maxsize=64)
def _lexer(suffix: str) -> Lexer | None:
    found = find_lexer_class_for_filename(f"file.{suffix}")
    return found(stripnl=False) if found else None


# What a browser would hide or obey: controls but tab and line ends, invisible and reordering marks, and
# bytes that were not UTF-8.
_HIDDEN = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060\u2066-\u2069\ufeff"
    r"\ud800-\udfff]|\r(?!\n)"
)
_UNITS = (("year", 365 * 86400), ("month", 30 * 86400), ("day", 86400), ("hour", 3600), ("minute", 60))


def visible(value: object) -> object:
    """Spell hidden characters out, as in `\\x1b`. Markup stays markup, and other values pass."""
    if not isinstance(value, str) or not _HIDDEN.search(value):
        return value
    spelled = _HIDDEN.sub(lambda found: found[0].encode("unicode_escape").decode(), value)
    return Markup(spelled) if isinstance(value, Markup) else spelled


def with_code(text: str) -> Markup:
    """A message whose `backticks` mark code. One without a partner stays as it is."""
    parts = enumerate(re.split(r"`([^`]+)`", text))
    return Markup().join(Markup("<code>{}</code>").format(part) if at % 2 else part for at, part in parts)


def cut(text: str, limit: int = 20_000) -> str:
    """Keep the start and, mostly, the end, where programs say what went wrong."""
    if len(text) <= limit:
        return text
    head = limit // 3
    return f"{text[:head]}\n… {plural(len(text) - limit, 'character')} left out …\n{text[head - limit :]}"


def number(value: float) -> str:
    return f"{value:,.0f}"


def plural(count: int, one: str, many: str = "") -> str:
    return f"{number(count)} {one if count == 1 else many or one + 's'}"


def duration(span: timedelta | float) -> str:
    seconds = span.total_seconds() if isinstance(span, timedelta) else span
    if seconds < 10:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def utc(moment: datetime, form: str = "%Y-%m-%d %H:%M UTC") -> str:
    return _aware(moment).strftime(form)


def ago(moment: datetime) -> str:
    seconds = (datetime.now(UTC) - _aware(moment)).total_seconds()
    for unit, size in _UNITS:
        if count := int(abs(seconds) // size):
            return f"{plural(count, unit)} ago" if seconds > 0 else f"in {plural(count, unit)}"
    return "just now"


def web_url(url: str | None) -> str:
    """The address if it is safe to link to, else nothing."""
    return url if url and re.fullmatch(r"https?://\S+", url, re.IGNORECASE) else ""


def _aware(moment: datetime) -> datetime:
    """SQLite forgets the zone; everything is stored in UTC."""
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


BY_NAME: dict[str, Callable[..., object]] = {
    "ago": ago,
    "cut": cut,
    "duration": duration,
    "highlighted": highlighted,
    "highlighted_diff": highlighted_diff,
    "number": number,
    "plural": plural,
    "reworded": reworded,
    "utc": utc,
    "visible": visible,
    "web_url": web_url,
    "with_code": with_code,
}
