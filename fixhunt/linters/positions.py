"""Converting a linter's positions into byte offsets, and those into lines and columns."""

from bisect import bisect_right
from codecs import BOM_UTF8
from functools import cached_property
from itertools import accumulate

from fixhunt.linters.calls import Unit

# An offset from the start of the file, or a 1-based line and column.
Position = int | tuple[int, int]


class Positions:
    def __init__(self, source: bytes, unit: Unit) -> None:
        self._source = source
        self._unit = unit
        # Only linters that count bytes count the byte order mark.
        self._skipped = len(BOM_UTF8) if unit != "bytes" and source.startswith(BOM_UTF8) else 0
        self._lines = source[self._skipped :].splitlines(keepends=True)
        self._starts = list(accumulate(map(len, self._lines), initial=self._skipped))

    def offset(self, position: Position) -> int:
        if isinstance(position, int):
            if position < 0:  # a fix that removes the byte order mark starts before the text
                return 0
            index = bisect_right(self._starts_in_units, position) - 1
            within = position - self._starts_in_units[index]
        else:
            index, within = max(position[0] - 1, 0), max(position[1] - 1, 0)
        if index >= len(self._lines):
            return len(self._source)
        return self._starts[index] + self._bytes_in(self._lines[index], within)

    def line_and_column(self, offset: int) -> tuple[int, int]:
        index = max(min(bisect_right(self._starts, offset), len(self._lines)) - 1, 0)
        return index + 1, len(_decode(self._source[self._starts[index] : offset])) + 1

    @cached_property
    def _starts_in_units(self) -> list[int]:
        return list(accumulate(map(self._length, self._lines), initial=0))

    def _length(self, line: bytes) -> int:
        if self._unit == "bytes" or line.isascii():
            return len(line)
        return len(_utf16(line)) // 2 if self._unit == "utf-16" else len(_decode(line))

    def _bytes_in(self, line: bytes, units: int) -> int:
        if self._unit == "bytes" or line.isascii():
            return min(units, len(line))
        if self._unit == "utf-16":
            units = len(_utf16(line)[: units * 2].decode("utf-16-le", "surrogatepass"))
        return len(_decode(line)[:units].encode("utf-8", "surrogateescape"))


def _decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def _utf16(data: bytes) -> bytes:
    return _decode(data).encode("utf-16-le", "surrogatepass")
