"""Has GitHub make a commit of what is staged, since it signs only the commits that it makes itself."""

import base64
from collections.abc import Iterator

import httpx

from fixhunt.errors import FixhuntError
from fixhunt.github.api import GitHubError, GitHubObject, Json
from fixhunt.github.git import Git
from fixhunt.github.repository import Repository

# GitHub takes 80 writes a minute and ends each after 10 s, so files travel together, but not too many.
FILES_AT_ONCE = 100
BYTES_AT_ONCE = 2_000_000


class UnfitPatchError(FixhuntError):
    """GitHub's API can't store the patch's files as they are."""


class _Stored(GitHubObject):
    sha: str


def create_commit(git: Git, message: str) -> str:
    """Store the index as a commit on HEAD, and return its id. It is on no branch, so a repeat is safe."""
    repository = git.repository
    tree = git.line("rev-parse", "HEAD^{tree}")
    for entries in _batches(git):
        tree = _store(repository, "trees", {"base_tree": tree, "tree": entries})
    # A tree's id covers every byte, name and mode in it.
    if tree != git.line("write-tree"):
        raise UnfitPatchError("GitHub stored other files than those that were tested.")
    commit: dict[str, object] = {"message": message, "tree": tree, "parents": [git.line("rev-parse", "HEAD")]}
    # GitHub signs for an App only if no author is named. For a person it never signs, and it would
    # publish their own address.
    if repository.token.installation_id is None:
        commit["author"] = {"name": repository.account.login, "email": _email(repository)}
    return _store(repository, "commits", commit)


def _batches(git: Git) -> Iterator[list[Json]]:
    batch: list[Json] = []
    size = 0
    for entry in _entries(git):
        length = len(str(entry.get("content", "")))
        if batch and (len(batch) == FILES_AT_ONCE or size + length > BYTES_AT_ONCE):
            yield batch
            batch, size = [], 0
        batch.append(entry)
        size += length
    yield batch


def _entries(git: Git) -> Iterator[Json]:
    """A tree's entry for each staged change. Deletions come first, as a file may take a folder's place."""
    fields = git.run("diff-index", "--cached", "--no-renames", "-z", "HEAD").split(b"\0")
    changes = sorted(
        zip(fields[:-1:2], fields[1::2], strict=True), key=lambda pair: not pair[0].endswith(b"D")
    )
    for change, name in changes:
        old_mode, mode, _, blob, status = change.decode().removeprefix(":").split()
        try:
            entry = {"path": name.decode(), "type": "blob"}
        except UnicodeError:
            raise UnfitPatchError(f"GitHub's API takes only file names in UTF-8, not {name!r}.") from None
        if status == "D":
            yield {**entry, "mode": old_mode, "sha": None}
        else:
            yield {**entry, "mode": mode, **_content(git.repository, git.run("cat-file", "blob", blob))}


def _content(repository: Repository, content: bytes) -> Json:
    """Text stands in the tree's own request. Anything else takes a request of its own."""
    text = content.decode(errors="replace")
    if text and "\0" not in text and text.encode() == content:
        return {"content": text}
    encoded = base64.b64encode(content).decode()
    return {"sha": _store(repository, "blobs", {"content": encoded, "encoding": "base64"})}


def _store(repository: Repository, kind: str, fields: Json) -> str:
    try:
        return _Stored.of(repository.api.post(f"{repository.path}/git/{kind}", fields, repeatable=True)).sha
    except GitHubError as error:
        if error.status == httpx.codes.CONFLICT:  # its answer while the repository is unavailable
            raise GitHubError(error.cause) from error
        raise


def _email(repository: Repository) -> str:
    """The address by which GitHub credits a commit to the account."""
    account = repository.account
    return f"{account.id}+{account.login}@users.noreply.{httpx.URL(repository.web_url).host}"
