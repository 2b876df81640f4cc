"""Turning a model's edits into changed files, which keep their line endings and byte order mark."""

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Annotated, Any, Self

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, model_validator

from fixhunt.domain.fix import Changes
from fixhunt.repair.sources import Sources


class AnswerRejectedError(Exception):
    """How any check turns down a model's answer. `reason` is fixhunt's own; `detail` is not yet scrubbed."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(reason)
        self.reason = reason
        self.detail = detail


def _listed(value: Any) -> Any:
    return [each for each in (value if isinstance(value, list) else [value]) if each]


def _plain_keys(value: dict[Any, Any]) -> dict[str, Any]:
    return {str(key).lower(): each for key, each in value.items() if each is not None and each is not False}


class FileEdit(BaseModel):
    path: str = Field(validation_alias=AliasChoices("path", "file", "filename"))
    search: str = Field("", validation_alias=AliasChoices("search", "old", "find"))
    replace: str = Field(validation_alias=AliasChoices("replace", "new", "content"))

    @model_validator(mode="before")
    @classmethod
    def _forgive(cls, value: Any) -> Any:
        return _plain_keys(value) if isinstance(value, dict) else value


class ModelAnswer(BaseModel):
    read: Annotated[list[str], BeforeValidator(_listed)] = []
    grep: Annotated[list[str], BeforeValidator(_listed)] = []
    run: Annotated[list[str], BeforeValidator(_listed)] = []
    edits: Annotated[list[FileEdit], BeforeValidator(_listed)] = []
    accept: bool = False
    title: str = ""
    explanation: str = ""

    @model_validator(mode="before")
    @classmethod
    def _forgive(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        value = _plain_keys(value)
        is_one_edit = "edits" not in value and value.keys() & {"path", "file", "filename"}
        return value | {"edits": [value]} if is_one_edit else value

    @model_validator(mode="after")
    def _asks_or_edits(self) -> Self:
        if not (self.read or self.grep or self.run or self.edits or self.accept):
            raise ValueError("give `edits`, `read`, `grep`, `run` or `accept`")
        return self


MAX_EDITS = 40
_MAX_NAME_BYTES = 255
_MAX_PATH_BYTES = 1024
_PLACEHOLDER = re.compile(rb"\[secret-\d+]")
_LINE_NUMBER = re.compile(r"(?m)^[> ]* ?\d+\|(?: |$)")


def apply_edits(edits: Sequence[FileEdit], sources: Sources) -> Changes:
    """Edits are made in the text that the model saw, so that no `search` can test a guess at a secret."""
    if len(edits) > MAX_EDITS:
        raise AnswerRejectedError(f"There are more than {MAX_EDITS} edits.")
    changed: dict[str, bytes] = {}
    for edit in edits:
        path = _inside(edit.path)
        if path not in changed and sources.text(path) is None and not _is_free(path, sources, changed):
            raise AnswerRejectedError(
                "An edit is to a file that is not among the project's own text files.", path
            )
        changed[path] = _edited(changed.get(path, sources.read_masked(path)), _without_line_numbers(edit))
    restored = {path: _with_secrets(path, content, sources) for path, content in changed.items()}
    changes = {path: content for path, content in restored.items() if content != sources.read(path)}
    if changes:
        return changes
    raise AnswerRejectedError("The edits change nothing.")


def _without_line_numbers(edit: FileEdit) -> FileEdit:
    """A model may copy them from an excerpt."""
    if not edit.search.strip() or not all(map(_LINE_NUMBER.match, edit.search.strip("\n").split("\n"))):
        return edit
    search, replace = (_LINE_NUMBER.sub("", text) for text in (edit.search, edit.replace))
    return FileEdit(path=edit.path, search=search, replace=replace)


def _with_secrets(path: str, edited: bytes, sources: Sources) -> bytes:
    """The edited file with its secrets put back. None may spread, or land where it would not be hidden."""
    original = sources.read(path) or b""
    masked = sources.masked(original)
    had, has = (Counter(_PLACEHOLDER.findall(content)) for content in (masked, edited))
    if any(sources.unmasked(placeholder) != placeholder for placeholder in has - had):
        raise AnswerRejectedError("An edit copies a hidden secret. Import it, or make up a value.", path)
    if masked == original:
        return edited
    restored = sources.unmasked(edited)
    uncovered = has - Counter(_PLACEHOLDER.findall(sources.masked(restored)))
    if uncovered or sources.unmasked(masked) != original:
        raise AnswerRejectedError("An edit would uncover a hidden secret. Leave its line as it is.", path)
    return restored


def _inside(written: str) -> str:
    path = PurePosixPath(written.strip())
    if path.is_absolute() or ".." in path.parts or not path.parts or written.startswith("~"):
        raise AnswerRejectedError("An edit is to a path outside the checkout.", written)
    if "\\" in written or not str(path).isprintable() or _is_too_long(path):
        raise AnswerRejectedError("An edit's path is no usable file name.", ascii(written))
    return str(path)


def _is_too_long(path: PurePosixPath) -> bool:
    return len(bytes(path)) > _MAX_PATH_BYTES or any(len(p.encode()) > _MAX_NAME_BYTES for p in path.parts)


def _is_free(path: str, sources: Sources, changed: Changes) -> bool:
    others = [*changed, *sources.changes]
    clashes = any(other.startswith(f"{path}/") or path.startswith(f"{other}/") for other in others)
    return not clashes and sources.may_create(path)


def _edited(content: bytes | None, edit: FileEdit) -> bytes:
    if content is None and edit.search.strip():
        raise AnswerRejectedError("An edit searches a file that doesn't exist.", edit.path)
    content = content or b""
    mark = BOM_UTF8 if content.startswith(BOM_UTF8) else b""
    body = content.removeprefix(mark)
    newline = b"\r\n" if 2 * body.count(b"\r\n") > body.count(b"\n") else b"\n"
    replacement = newline.join(_lines(edit.replace))
    if not edit.search.strip():
        return mark + replacement.removesuffix(newline) + newline
    found = list(re.finditer(rb"\r?\n".join(map(re.escape, _lines(edit.search))), body))
    if len(found) != 1:
        fault = f"occurs {len(found)} times" if found else "does not occur"
        raise AnswerRejectedError(
            f"An edit's `search` text {fault} in its file, and must occur exactly once.",
            f"{edit.path}:\n{edit.search}",
        )
    return mark + body[: found[0].start()] + replacement + body[found[0].end() :]


def _lines(text: str) -> list[bytes]:
    return re.split(rb"\r?\n", text.removeprefix("\ufeff").encode(errors="replace"))
