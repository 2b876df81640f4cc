"""Jupyter notebooks: a linter speaks of a cell's code, while a patch changes the JSON file around it."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from fixhunt.domain.fix import Edit, splice
from fixhunt.linters.calls import Unit
from fixhunt.linters.hunks import edits_between
from fixhunt.linters.positions import Position, Positions
from fixhunt.linters.records import EditRecord, LintRecord

_DECODER = json.JSONDecoder()
_BETWEEN_VALUES = re.compile(r"[\s:,]*")
_STRING = re.compile(rb'"((?:[^"\\]|\\.)*)"')
_ESCAPE_OR_TEXT = re.compile(rb"(?i)\\ud[89ab]..\\ud[c-f]..|\\u....|\\.|[^\\]+")
_NEXT_LINE = b'",\n    "'  # as Jupyter lays a source out


def is_notebook(file: str) -> bool:
    return file.endswith(".ipynb")


class _Cell:
    """A cell's source, which the file holds as one string or as a list of lines."""

    def __init__(self, notebook: bytes, start: int, end: int) -> None:
        self.start, self.end = start, end
        self._is_list = notebook[start] == ord("[")
        self._strings = list(_STRING.finditer(notebook, start, end))
        self._lines = [_decoded(string[1]) for string in self._strings]
        self.code = b"".join(self._lines)

    @property
    def is_regular(self) -> bool:
        """Some releases count a list's items as its lines, and misplace their remarks where that is wrong."""
        return not self._is_list or list(filter(None, self._lines)) == self.code.splitlines(keepends=True)

    def offset(self, in_code: int) -> int:
        """Where a byte of the code lies in the file."""
        return self._offsets[min(in_code, len(self.code))]

    def edit(self, edit: Edit) -> Edit:
        """An edit of the code as one of the file."""
        if not self._strings:
            return self.rewritten(edit.text)
        text = _encoded(edit.text, _NEXT_LINE if self._is_list else b"")
        return Edit(self.offset(edit.start), self.offset(edit.end), text)

    def rewritten(self, code: bytes) -> Edit:
        lines = _encoded(code, _NEXT_LINE).removesuffix(_NEXT_LINE)
        return Edit(self.start, self.end, b'[\n    "%s"\n   ]' % lines if code else b"[]")

    @cached_property
    def _offsets(self) -> list[int]:
        offsets: list[int] = []
        for string in self._strings:
            for piece in _ESCAPE_OR_TEXT.finditer(string.string, *string.span(1)):
                is_escape = piece[0].startswith(b"\\")
                offsets += [piece.start()] * len(_decoded(piece[0])) if is_escape else range(*piece.span())
        return [*offsets, self._strings[-1].end(1) if self._strings else self.start]


def placed_in_file(records: Sequence[LintRecord], notebook: bytes, unit: Unit) -> list[LintRecord]:
    """The remarks with the file's own byte offsets, and with edits of its JSON."""
    cells = _cells(notebook)
    positions = [Positions(cell.code, unit) for cell in cells]
    regular = all(cell.is_regular for cell in cells)
    # A linter doesn't say which cell an edit is in, and an import that it adds goes into an earlier one.
    doubtful = {r.rule for r in records if r.fixes and not (regular and _edits_its_own_code(r))}

    def placed(record: LintRecord) -> LintRecord:
        if record.cell is None or not 0 < record.cell <= len(cells):
            return replace(record, start=0, end=0, fixes=())
        cell, in_code = cells[record.cell - 1], positions[record.cell - 1].offset

        def in_file(edit: EditRecord) -> EditRecord:
            text = (edit.text or "").encode(errors="surrogatepass")
            moved = cell.edit(Edit(in_code(edit.start), in_code(_end(edit)), text))
            return EditRecord(moved.start, moved.end, text=moved.text.decode(errors="surrogatepass"))

        return replace(
            record,
            start=cell.offset(in_code(record.start)),
            end=cell.offset(in_code(_end(record))),
            fixes=tuple(replace(fix, edits=tuple(map(in_file, fix.edits))) for fix in record.fixes),
            diff="whole" if record.fixes and record.rule in doubtful else record.diff,
        )

    return [placed(record) for record in records]


def edits_of_code(old: bytes, new: bytes) -> list[Edit]:
    """What changed in the cells, leaving out that the linter laid the JSON out anew."""
    pairs = zip(_cells(old), _cells(new), strict=False)
    return [cell.edit(edit) for cell, fixed in pairs for edit in edits_between(cell.code, fixed.code)]


def laid_out_like(model: bytes, notebook: bytes) -> bytes:
    """The notebook's code in `model`, which is the same notebook as the linter's own --fix wrote it."""
    pairs = zip(_cells(model), _cells(notebook), strict=False)
    return splice(model, [cell.rewritten(own.code) for cell, own in pairs if cell.code != own.code])


def _edits_its_own_code(record: LintRecord) -> bool:
    def order(position: Position) -> tuple[int, ...]:
        return (position,) if isinstance(position, int) else position

    return all(
        len(fix.edits) == 1
        and order(fix.edits[0].start) <= order(_end(record))
        and order(record.start) <= order(_end(fix.edits[0]))
        for fix in record.fixes
    )


def _end(span: LintRecord | EditRecord) -> Position:
    return span.start if span.end is None else span.end


def _cells(notebook: bytes) -> list[_Cell]:
    """Empty for a file that is no notebook."""
    text = notebook.decode("latin-1")  # so that offsets count bytes

    def member(start: int, name: str) -> tuple[int, int]:
        spans = list(_values(text, start))
        return {text[slice(*key)]: value for key, value in zip(spans[::2], spans[1::2], strict=True)}[name]

    try:
        cells, _ = member(text.index("{"), '"cells"')
        return [_Cell(notebook, *member(start, '"source"')) for start, _ in _values(text, cells)]
    except (ValueError, LookupError, RecursionError):
        return []


def _values(text: str, opening: int) -> Iterator[tuple[int, int]]:
    """The span of each item of the list that opens here, or of each key and value of the object."""
    end = opening + 1
    while gap := _BETWEEN_VALUES.match(text, end):
        if text[gap.end()] in "]}":
            return
        _, end = _DECODER.raw_decode(text, gap.end())
        yield gap.end(), end


def _decoded(escaped: bytes) -> bytes:
    text: str = json.loads(b'"%s"' % escaped)
    return text.encode(errors="surrogatepass")


def _encoded(code: bytes, after_a_line: bytes) -> bytes:
    """The inside of a JSON string, with `after_a_line` behind each line break."""
    encoded = b""
    for line in code.splitlines(keepends=True):
        escaped = json.dumps(line.decode(errors="surrogatepass"), ensure_ascii=False)[1:-1]
        encoded += escaped.encode(errors="surrogatepass") + after_a_line * line.endswith((b"\n", b"\r"))
    return encoded
