"""Taking a project's own formatter over changed lines, and over no others.

A formatter rewrites whole files. So it is also run on the unmodified file, and whatever it would have changed
there already is left as it is.
"""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from fixhunt.errors import FixhuntError
from fixhunt.languages.own_tools import Formatter
from fixhunt.linters.place import as_arguments
from fixhunt.proof.remarks import line_blocks
from fixhunt.proof.toolbox import Toolbox, why_it_failed
from fixhunt.trial.workspace import Workspace

_BOM = b"\xef\xbb\xbf"
_NOT_A_LETTER = re.compile(rb"[^\w\x80-\xff]")
_FILES_PER_CALL = 400  # they are all part of one argument, whose size the kernel limits
# A presumed formatter counts if it leaves this share of a sample of files alone, and they are no mere stubs.
_SAMPLE, _CLEAN_SHARE, _MIN_LINES = 50, 0.8, 100

Texts = Mapping[str, bytes]


class Formatting:
    def __init__(self, formatter: Formatter, toolbox: Toolbox, workspace: Workspace) -> None:
        self.formatter = formatter
        self._toolbox = toolbox
        self._workspace = workspace
        self._wholes: dict[tuple[str, bytes], bytes] = {}
        self._tidied: dict[tuple[str, bytes], bytes] = {}
        self._has_worked = False

    def tidy(self, texts: Texts) -> Texts:
        own = {file: text for file, text in texts.items() if file.endswith(self.formatter.extensions)}
        if not (own and self.is_used):
            return texts
        unknown = {file: text for file, text in own.items() if (file, text) not in self._tidied}
        tidied = {**unknown, **self._changed_lines_formatted(unknown)}
        for file, text in unknown.items():
            self._tidied[file, text] = _with_newlines_of(self._original(file), tidied[file])
        return {**texts, **{file: self._tidied[file, text] for file, text in own.items()}}

    @cached_property
    def is_used(self) -> bool:
        if not self.formatter.is_presumed:
            return True
        files = sorted(file for file in self._workspace.files if file.endswith(self.formatter.extensions))
        sample = {file: self._original(file) for file in files[:: len(files) // _SAMPLE + 1]}
        sample = {file: text for file, text in sample.items() if text.strip()}
        wholes = self._whole(sample)
        clean = [text for file, text in sample.items() if _lines(text) == _lines(wholes[file])]
        is_telling = sum(text.count(b"\n") for text in clean) >= _MIN_LINES
        return is_telling and len(clean) >= _CLEAN_SHARE * len(sample)

    def _changed_lines_formatted(self, texts: Texts) -> Texts:
        wholes = {file: new for file, new in self._whole(texts).items() if _lines(new) != _lines(texts[file])}
        originals = {file: self._original(file) for file in wholes}
        ideals = self._whole(originals)
        taken = {
            file: _taking(texts[file], whole, _unformatted(originals[file], ideals[file], texts[file]))
            for file, whole in wholes.items()
        }
        # Part of a reformatting may mean something else, as with indentation. The formatter can tell.
        partial = {file: text for file, text in taken.items() if _lines(text) != _lines(wholes[file])}
        astray = {file for file, new in self._whole(partial).items() if _lines(new) != _lines(wholes[file])}
        return {file: text for file, text in taken.items() if file not in astray}

    def _original(self, file: str) -> bytes:
        return self._workspace.read(file) or b""

    def _whole(self, texts: Texts) -> Texts:
        """What the formatter makes of each text. One that it can't parse stays as it is."""
        files = sorted(file for file, text in texts.items() if (file, text) not in self._wholes)
        for first in range(0, len(files), _FILES_PER_CALL):
            batch = {file: texts[file] for file in files[first : first + _FILES_PER_CALL]}
            names = shlex.join(as_arguments(list(batch)))
            with self._workspace.copy(batch) as copy:
                command = f'set -- {names}; chmod u+w "$@"; {self.formatter.command} "$@"'
                run = self._toolbox.run(copy, command, self.formatter.package)
                self._wholes |= {(file, text): copy.read_back(file) or text for file, text in batch.items()}
            if run.exit is None or (run.exit != 0 and not self._has_worked and not self._works_on(batch)):
                raise FixhuntError(f"`{self.formatter.command}` does not work: {why_it_failed(run)}.")
            self._has_worked = True
        return {file: self._wholes[file, text] for file, text in texts.items()}

    def _works_on(self, batch: Texts) -> bool:
        """Whether a failure was the files' fault, and not that of the program or its settings."""
        file = next(iter(batch))
        with self._workspace.copy({file: b""}) as copy:
            command = f"{self.formatter.command} {shlex.join(as_arguments([file]))}"
            return self._toolbox.run(copy, command, self.formatter.package).exit == 0


def _lines(text: bytes) -> list[bytes]:
    """Without a BOM and with plain newlines, which are the file's own business."""
    return text.removeprefix(_BOM).replace(b"\r\n", b"\n").splitlines(keepends=True)


def _with_newlines_of(original: bytes, text: bytes) -> bytes:
    """A linter may write plain newlines into a file that has only CRLF."""
    had_only_crlf = 0 < original.count(b"\r\n") == original.count(b"\n")
    return re.sub(rb"\r?\n", b"\r\n", text) if had_only_crlf and b"\r\n" in text else text


def _slots(lines: range) -> range:
    """Numbers for these lines, or for the gap where there are none: line n is 2n+1, and 2n lies before it."""
    return (
        range(2 * lines.start + 1, 2 * lines.stop) if lines else range(2 * lines.start, 2 * lines.start + 1)
    )


def _unformatted(original: bytes, ideal: bytes, changed: bytes) -> set[int]:
    """The slots of the changed text that no change touched, and that the formatter disliked before."""
    lines = _lines(original)
    disliked = {slot for old, _ in _steps(lines, _lines(ideal)) for slot in _slots(old)}
    changed_lines = _lines(changed)
    return {
        slot + 2 * (new.start - old.start)
        for is_equal, old, new in line_blocks(lines, changed_lines)
        if is_equal
        for slot in range(2 * old.start, 2 * old.stop + 1)
        if slot in disliked
    }


def _taking(text: bytes, whole: bytes, barred: set[int]) -> bytes:
    """The text with those of the formatter's steps that keep off the barred slots."""
    lines, formatted = text.removeprefix(_BOM).splitlines(keepends=True), _lines(whole)
    newline = b"\r\n" if 2 * text.count(b"\r\n") > text.count(b"\n") else b"\n"
    pieces, position = [_BOM * text.startswith(_BOM)], 0
    for old, new in _steps(_lines(text), formatted):
        if barred.isdisjoint(_slots(old)):
            pieces += lines[position : old.start]
            pieces += [formatted[number].replace(b"\n", newline) for number in new]
            position = old.stop
    return b"".join([*pieces, *lines[position:]])


def _steps(old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[tuple[range, range]]:
    """The stretches that differ, cut wherever both sides have come equally far in their letters."""
    for is_equal, before, after in line_blocks(old, new):
        if is_equal:
            continue
        old_cuts, new_cuts = _cuts(old, before), _cuts(new, after)
        cuts = [(old_cuts[letters], new_cuts[letters]) for letters in old_cuts if letters in new_cuts]
        first, other_first = before.start, after.start
        for stop, other_stop in [*cuts, (before.stop, after.stop)]:
            if old[first:stop] != new[other_first:other_stop]:
                yield range(first, stop), range(other_first, other_stop)
            first, other_first = stop, other_stop


def _cuts(lines: Sequence[bytes], stretch: range) -> dict[int, int]:
    """The lines that have letters, each by the number of letters before it."""
    cuts, letters = {}, 0
    for number in stretch:
        own = len(_NOT_A_LETTER.sub(b"", lines[number]))
        if own:
            cuts[letters] = number
        letters += own
    return cuts
