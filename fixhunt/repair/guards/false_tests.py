"""Edits to tests that stage the failure instead of meeting it, or that ask less than before."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from fixhunt.domain.error import ErrorEvent
from fixhunt.languages.guards import Block, last_name
from fixhunt.repair.guards.revision import Revision, file_name, frames_of, function_name, of_any_language
from fixhunt.repair.guards.steps import interferences

_SOURCE = re.compile(of_any_language(lambda language: language.reads_source))
_SOURCE_FILE = re.compile(of_any_language(lambda language: language.finds_source_file))
_READING = re.compile(of_any_language(lambda language: language.reads_file))
_MADE_TO_RAISE = re.compile(
    r"\b(and_raise|raises?|throws?|rejects?|mockRejected\w*)\b|side_effect\W+\w*Error"
)


def staged_failures(revision: Revision, event: ErrorEvent) -> Iterator[str]:
    error = last_name(event.exception_class)
    for raised in revision.added(lambda code: code.raised):
        if raised in (error, "") or not error:
            yield "raises the exception itself, where it must call the code that does"
    frames = [frame for frame in frames_of(event) if frame.in_app is not False]
    files = {file_name(frame) for frame in frames}
    functions = {function_name(frame) for frame in frames} - {""}
    for patch in revision.added(lambda code: code.patches):
        words = set(re.findall(r"\w+[?!]?", patch))
        if error in words or _MADE_TO_RAISE.search(patch):
            yield "makes a mock raise, where the real code must"
        if functions & words or _mocks_module(patch, files):
            yield "mocks or replaces the code that fails, which it must run"
    for name, owner in revision.added(lambda code: [(each.name, each.owner) for each in code.functions]):
        if frames and name and name == function_name(frames[0]):
            stem = PurePosixPath(file_name(frames[0])).stem
            if owner.casefold() in ("", stem.replace("_", "").casefold()):
                yield "has its own copy of the function that fails, where it must call the real one"
    if _reads_source(revision, files):
        yield "reads the source text, where it must run the code"


def _mocks_module(patch: str, files: set[str]) -> bool:
    mocked = re.search(r"\b(?:mock|doMock|module) \( ['\"] (\S+)", patch)
    return bool(mocked) and any(
        mocked and PurePosixPath(mocked[1]).stem == PurePosixPath(f).stem for f in files
    )


def _reads_source(revision: Revision, files: set[str]) -> bool:
    uses = revision.added(lambda code: code.uses)
    names_source = any(map(_SOURCE_FILE.fullmatch, uses)) or any(
        text.rpartition("/")[2] in files for text in revision.added(lambda code: code.strings)
    )
    reads_file = names_source and any(map(_READING.fullmatch, uses))
    return reads_file or any(map(_SOURCE.fullmatch, uses))


def weakened_tests(revision: Revision) -> Iterator[str]:
    if revision.new is None:
        yield "belongs to the tests, and may not be deleted"
    if not revision.language:
        if revision.old is not None:
            yield "is data of existing tests, which must stay as it is"
        return
    skips = re.compile(revision.language.skips_tests)
    if revision.added(lambda code: filter(skips.fullmatch, code.uses)):
        yield "skips or focuses tests, or expects them to fail"
    yield from _losses(revision.before.blocks, revision.after.blocks)


def _losses(before: Sequence[Block], after: Sequence[Block]) -> Iterator[str]:
    is_ordered = any(block.step for block in before)
    new = list(range(len(after)))  # the places of the blocks that are no old one
    start = 0
    for old in before:
        alike = [place for place in new if place >= start and after[place].head == old.head]
        kept = next((place for place in alike if _keeps(old, after[place])), None)
        if kept is not None:
            new.remove(kept)
            start = kept if is_ordered else 0
        elif alike:
            yield from _losses(old.children, after[alike[0]].children)
        else:
            yield "changes or removes existing test code: leave that as it is, and add a test of its own"
    if is_ordered and new:
        yield from interferences(
            [(block.step(), place in new) for place, block in enumerate(after) if block.step]
        )
    added = [after[place] for place in new]
    names = {block.name for block in before if block.name}
    if any(block.name in names for block in added):
        yield "defines a name again that existing tests have: choose another"
    if before and any(block.is_hook for block in added):
        yield "adds set-up that would also run around existing tests: keep it inside the new test"


def _keeps(old: Block, new: Block) -> bool:
    return old == new or not any(_losses(old.children, new.children))
