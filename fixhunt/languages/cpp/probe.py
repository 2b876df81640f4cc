"""Instrumenting C and C++ source, to learn which sites a command runs.

The compilers' own coverage needs flags, which every build takes in another way, and a reader of the same
release. Marks in the source need only a header, which the compiler finds through CPATH.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import partial

from fixhunt.domain.fix import Fix
from fixhunt.languages.cpp.marks import CppMarker
from fixhunt.languages.language import SOME_TEST, Reach, Read
from fixhunt.languages.marking import PROBING, MarkedFiles

_BOM = b"\xef\xbb\xbf"
_HEADER = b"#include <fixhunt_marks.h>\n#line 1\n"
_SOURCE = re.compile(r"(?i)\.(?:[ch](?:pp|xx|\+\+)?|cc|hh|inl|[it]pp)$")
_MACRO = re.compile(rb"(?m)^[ \t]*#[ \t]*define[ \t]+(\w+)\(")
_MODULE = re.compile(rb"(?m)^(?:export\s+)?module\b[\w\s.:]*;")  # nothing may precede it
_REPORT = re.compile(r"mark-(\d+)")


class CppProbe:
    def __init__(self, files: Collection[str], read: Read, fixes: Sequence[Fix]) -> None:
        self.env = PROBING
        sources = (read(file) or b"" for file in files if _SOURCE.search(file))
        macros = {name.decode() for source in sources for name in _MACRO.findall(source)}
        self._marked = MarkedFiles(read, fixes, partial(_marker_for, macros))
        # A file without marks stays as it is: it may be a fragment that is included in the midst of another.
        self.changes = {
            file: self._marked.text_of(file, (len(_BOM) * (read(file) or b"").startswith(_BOM), _HEADER))
            for file, insertions in self._marked.insertions.items()
            if insertions
        }

    def read(self, reports: Mapping[str, bytes]) -> Reach:
        names = filter(None, map(_REPORT.fullmatch, reports))
        return self._marked.reach({int(name[1]): [SOME_TEST] for name in names})


def _marker_for(macros: Collection[str], source: bytes) -> CppMarker | None:
    return None if _MODULE.search(source) else CppMarker(source, macros)
