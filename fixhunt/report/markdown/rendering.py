"""Fills the Markdown templates. Every value is escaped, unless a filter has made it safe as code."""

import re
from collections.abc import Callable, Iterable
from typing import Protocol, TypeVar
from urllib.parse import quote

import jinja2

from fixhunt.report.phrases import counted
from fixhunt.report.text import bounded, output_lines, plain

PROSE_LENGTH = 2000

_CODE_SPAN = re.compile(r"`([^`]+)`")
# An underscore inside a word, and a dash, number or the like after the start of a line, mean nothing.
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$#]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(\d*)([-+=.)])(?=[\s=-]|$)")
# GitHub finds mentions, references and addresses after it has undone the escapes. A word joiner hides them.
_LINK_START = re.compile(r"@|#(?=\d)|\bGH-(?=\d)|:(?=//)|\bwww(?=\.)", re.IGNORECASE)


class _Markdown(str):
    """Text that is not to be escaped again."""


def printable(text: str) -> str:
    return plain(text).plain


def unlinked(text: str) -> str:
    return _LINK_START.sub("\\g<0>\u2060", text)


def prose(value: object) -> str:
    """One line in which only `code spans` keep their meaning."""
    if isinstance(value, _Markdown):
        return value
    line = " ".join(printable(str(value)).split())
    line = line if len(line) <= PROSE_LENGTH else f"{line[:PROSE_LENGTH]}…"
    parts = _CODE_SPAN.split(line)
    parts[::2] = [unlinked(_MARKUP.sub(r"\\\g<0>", words)) for words in parts[::2]]
    # Two spans that touch would read as one with a longer delimiter.
    parts[2:-1:2] = [words or " " for words in parts[2:-1:2]]
    parts[1::2] = [code(span) for span in parts[1::2]]
    return _BLOCK_START.sub(r"\1\\\2", "".join(parts))


def code(text: str) -> str:
    line = " ".join(printable(text).split())[:PROSE_LENGTH] or " "
    ticks = _delimiter(line, 1)
    return _Markdown(f"{ticks} {line} {ticks}" if "`" in line else f"{ticks}{line}{ticks}")


def cell(text: str) -> str:
    """Code in a table, where a bar ends the cell even inside a span."""
    return _Markdown(code(text).replace("|", "\\|"))


def link(url: str) -> str:
    return _Markdown(f"<{quote(url, safe=':/', errors='replace')}>")


def block(text: str, language: str = "text") -> str:
    """A fenced block that holds `text` unchanged. It must stand at the start of a line."""
    fence = _delimiter(text, 3)
    body = text.removesuffix("\n")
    return _Markdown(f"{fence}{language}\n{body}\n{fence}")


def _delimiter(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


_environments: dict[str, jinja2.Environment] = {}  # by package


class Render(Protocol):
    def __call__(self, template: str, /, **values: object) -> str: ...


def renderer(package: str) -> Render:
    """Fills the templates in that package's `templates` folder, which may include those of this one."""
    if package not in _environments:
        _environments[package] = jinja2.Environment(
            loader=jinja2.ChoiceLoader(
                [jinja2.PackageLoader(package), jinja2.PackageLoader("fixhunt.report.markdown")]
            ),
            finalize=prose,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        _environments[package].filters.update(
            code=code,
            cell=cell,
            block=block,
            link=link,
            counted=counted,
            printable=printable,
            unlinked=unlinked,
        )

    def render(template: str, /, **values: object) -> str:
        return _environments[package].get_template(f"{template}.md").render(values).strip() + "\n"

    return render


render = renderer("fixhunt.report.markdown")


def compile_templates() -> None:
    """For a process that forks a child for each job, which would otherwise compile them anew."""
    for package, environment in _environments.items():
        for name in jinja2.PackageLoader(package).list_templates():
            environment.get_template(name)


MAX_BYTES = 64_000  # GitHub takes 65,535; the rest is for a marker and a footer

Room = TypeVar("Room")


def fitted(write: Callable[[Room], str], rooms: Iterable[Room]) -> str:
    """What `write` makes of the first room that is small enough."""
    fitting = (text for text in map(write, rooms) if len(text.encode()) <= MAX_BYTES)
    return next(fitting, None) or render("answer_too_long")


def excerpt(text: str, lines: int) -> str:
    return printable("\n".join(bounded(output_lines(text), lines)))
