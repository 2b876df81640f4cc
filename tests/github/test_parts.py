"""Fetching a checkout's submodules and LFS files, and naming those that stay missing."""

import os
import subprocess

import pytest

from fixhunt.errors import FixhuntError
from fixhunt.github.api import GitHubError
from fixhunt.github.checkout import check_out_default_branch, check_out_pull
from fixhunt.github.git import PlainGit
from fixhunt.github.parts import fetch_parts
from fixhunt.github.push import push_patch
from fixhunt.github.size import SizeLimit
from fixhunt.github.submodules import name_on_github
from fixhunt.settings import load_settings
from fixhunt.trial.patch import make_patch
from jobs.scans.fetch import fetch
from jobs.scans.url_scan import UrlScanSpec

IN_LFS = {".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n"}


def submodules(by_path):
    """The files of a commit that has these repositories as its submodules."""
    section = '[submodule "{0}"]\n\tpath = {0}\n\turl = ../../{1}.git\n'
    return {**by_path, ".gitmodules": "".join(section.format(p, r.full_name) for p, r in by_path.items())}


@pytest.fixture
def library(github):
    def create(files=None, *, private=False, name=None):
        created = github.create_repository(files or {"lib.py": "shared"}, name)
        created.private, created.serves_anybody = private, not private
        return created

    return create


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "checkout"


@pytest.fixture
def complete(repository, folder):
    def complete(pull=None):
        if pull:
            check_out_pull(repository, pull.number, pull.head_sha, folder)
        else:
            check_out_default_branch(repository, folder)
        return fetch_parts(load_settings().github, folder, repository, pull_number=pull and pull.number)

    return complete


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://github.com/a/b", "a/b"),
        ("http://user:secret@WWW.GitHub.com/a/b.git/", "a/b"),
        ("git@github.com:a/b.git", "a/b"),
        ("ssh://git@github.com:22/a/b.git", "a/b"),
        ("git://github.com/a/b", "a/b"),
        ("../b.git", "octo/b"),
        ("../../a/b/", "a/b"),
        ("../../../a/b", None),
        ("./b", None),
        ("https://github.com.example.invalid/a/b", None),
        ("https://github.com@example.invalid/a/b", None),
        ("https://github.com/a/../b", None),
        ("https://github.com/a/b?c", None),
        ("file:///a/b", None),
        ("a/b", None),
        ("ext::command a/b", None),
    ],
)
def test_a_url_yields_only_a_name_on_github(url, name):
    assert name_on_github(url, "https://github.com", "octo/top") == name


def test_nested_and_renamed_submodules_arrive_with_their_lfs_files(github, hosted, library, complete, folder):
    inner = library(IN_LFS, name="other/inner")
    inner.commit({"data.bin": inner.store_in_lfs(b"\0inner")})
    outer = library(submodules({"inner": inner}))
    github.registry.former_names["example/former"] = outer
    declared = '\ufeff[Submodule "a.b"]\r\n\tPath = vendor/é x/\r\n\tURL = git@127.0.0.1:example/former\r\n'
    hosted.commit({"vendor/é x": outer, ".gitmodules": declared})
    outer.commit({"later.py": ""})
    parts = complete()
    assert (folder / "vendor/é x/inner/data.bin").read_bytes() == b"\0inner"
    assert not (folder / "vendor/é x/later.py").exists()
    assert (parts.notes, set(parts.ids)) == (
        (),
        {f"vendor/é x{p}" for p in ["", "/inner", "/inner/data.bin"]},
    )
    assert list(github.tokens.values()) == [[hosted.id]]


def test_a_private_submodule_gets_a_token_of_its_own(github, hosted, library, complete, folder):
    hosted.private, secret = True, library(IN_LFS, private=True)
    hosted.commit(submodules({"lib": secret}))
    secret.commit({"data.bin": secret.store_in_lfs(b"newer")})
    assert complete(hosted.open_pull_request({"lib": secret})).notes == ()
    assert (folder / "lib/data.bin").read_bytes() == b"newer"
    assert list(github.tokens.values()) == [[hosted.id], [secret.id]]
    kept = b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())
    assert not any(token.encode() in kept for token in github.tokens)


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        ("public", "is not a private repository"),
        ("below a public one", "is not a private repository"),
        ("fork", "comes from a fork"),
        ("added", "default branch's .gitmodules does not name it"),
        ("foreign", "has another owner"),
        ("uninstalled", "App is not installed"),
    ],
)
def test_a_private_submodule_is_kept_from(github, hosted, library, complete, folder, case, reason):
    secret = library(private=True, name="other/secret" if case == "foreign" else None)
    hosted.private, secret.installed = case != "public", case != "uninstalled"
    files = submodules({"lib": secret})
    if case == "below a public one":
        files = submodules({"lib": library(files)})
    hosted.commit({} if case == "added" else files)
    [note] = complete(hosted.open_pull_request(files, fork=case == "fork")).notes
    assert reason in note
    assert list(folder.rglob("lib.py")) == []
    assert list(github.tokens.values()) == [[hosted.id]]


def test_what_is_missing_is_named_with_its_reason(github, hosted, library, complete, folder):
    public, rewritten = library(), library({"other.py": ""})
    files = submodules({"good": public, "gone": public, "optional": public})
    files[".gitmodules"] += '\tupdate = none\n[submodule "x"]\npath = local\nurl = /a/b\n'
    files[".gitmodules"] += f'[submodule "y"]\npath = ../outside\nurl = {public.url}\n'
    files |= {"gone": rewritten, "local": public, "undeclared": public, **IN_LFS}
    files |= {name: hosted.store_in_lfs(name.encode()) for name in ["lost.bin", "wrong.bin"]}
    lost, wrong = hosted.lfs_objects
    hosted.lfs_objects = {wrong: b"something longer"}
    pointer = hosted.store_in_lfs(b"fine")
    files |= {"a.bin": pointer, "b.bin": pointer.replace("\n", "\r\n"), "pointer.txt": pointer}
    (hosted.folder / "link.bin").symlink_to("pointer.txt")
    hosted.commit({**files, ".lfsconfig": f"[lfs]\nurl = {github.url}/another-server\n"})
    parts = complete()
    assert [note.partition(", since ")[2].partition(". Tests")[0] for note in parts.notes] == [
        "git could not get the pinned commit: gone",
        "the repository is not on this service's GitHub host: local",
        ".gitmodules says update = none: optional",
        ".gitmodules gives no readable URL: undeclared",
        "GitHub does not have the content, and no other LFS server is asked: lost.bin",
        "the content does not match the pointer: wrong.bin",
    ]
    assert {path for path, arrived in parts.ids.items() if arrived} == {"good", "a.bin", "b.bin"}
    assert [(folder / name).read_text() for name in ["a.bin", "b.bin", "link.bin"]] == ["fine"] * 2 + [
        pointer
    ]
    assert lost in (folder / "lost.bin").read_text()
    assert list((folder / "gone").iterdir()) == []
    assert not (folder.parent / "outside").exists()
    assert not any("another-server" in request for request in github.requests)


def test_the_size_limit_holds_for_the_sum(hosted, library, complete, folder, monkeypatch):
    monkeypatch.setenv("FIXHUNT_MAX_REPOSITORY_MB", "1")
    packed, noise = library({"zeros": bytes(400_000)}), library({"noise": os.urandom(1_100_000)})
    hosted.commit({"own": bytes(400_000), **submodules({"a": packed, "b": packed, "c": noise})})
    hosted.commit({**IN_LFS, "data.bin": hosted.store_in_lfs(bytes(400_000))})
    first, second = complete().notes
    assert ("no room: b, c." in first, "no room: data.bin." in second) == (True, True)
    assert [str(file.relative_to(folder)) for file in folder.glob("[abc]/[zn]*")] == ["a/zeros"]


def test_nesting_and_counts_are_bounded(hosted, library, complete, monkeypatch):
    for name, limit in {"MAX_DEPTH": 1, "MAX_SUBMODULES": 2, "MAX_LFS_FILES": 101}.items():
        monkeypatch.setattr(f"fixhunt.github.parts.{name}", limit)
    inner = library()
    pointers = {f"{number:03}.bin": hosted.store_in_lfs(b"%d" % number) for number in range(102)}
    hosted.commit({**submodules({"a": library(submodules({"b": inner, "c": inner}))}), **IN_LFS, **pointers})
    deep, many, files = complete().notes
    assert "deeper than 1: a/b." in deep
    assert "more than 2: a/c." in many
    assert "more than 101: 101.bin." in files


@pytest.mark.parametrize(
    ("statuses", "noted"), [([401], False), ([502], False), ([403], True), ([509], True)]
)
def test_a_lasting_refusal_of_lfs_files_is_noted(github, hosted, complete, folder, statuses, noted):
    hosted.commit({**IN_LFS, "a.bin": hosted.store_in_lfs(b"fine")})
    github.failures["objects/batch"] = statuses
    assert ["quota" in note for note in complete().notes] == [True] * noted
    assert ((folder / "a.bin").read_bytes() != b"fine") == noted


def test_an_outage_is_raised_so_that_the_job_is_tried_again(github, hosted, library, complete):
    public = library()
    hosted.commit(submodules({"lib": public}))
    github.failures[f"POST /{public.full_name}.git"] = [503] * 3
    with pytest.raises(GitHubError) as raised:
        complete()
    assert raised.value.transient


def test_a_url_scan_gets_public_parts_as_nobody(github, library, folder):
    top = library({**IN_LFS, **submodules({"lib": library(), "secret": library(private=True)})})
    top.commit({"a.bin": top.store_in_lfs(b"fine")})
    [note] = fetch(load_settings(), UrlScanSpec(url=top.url, name=top.full_name), folder).parts.notes
    assert [(folder / name).read_text() for name in ["a.bin", "lib/lib.py"]] == ["fine", "shared"]
    assert (": secret." in note, github.tokens) == (True, {})
    status = subprocess.check_output(["git", "submodule", "status", "lib"], cwd=folder, text=True)
    assert github.named("example/project-1").tip("main") in status


def test_no_path_passes_through_a_link(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to("real")
    git = PlainGit(SizeLimit("a/b", 1), tmp_path)
    assert [git.own_path(path) for path in ["link", "link/a", "../a", "/a"]] == [None] * 4
    assert git.own_path("real/a") == tmp_path / "real/a"


def test_a_push_leaves_gitlinks_and_pointers_as_they_are(hosted, library, repository):
    pointer = hosted.store_in_lfs(b"content").encode()
    base = hosted.commit({**IN_LFS, "a.bin": pointer, **submodules({"lib": library()})})

    def push(path):
        patch = make_patch({path: b"changed\n"}, {"a.bin": pointer}.get)
        push_patch(repository, base=base, patch=patch, branch="fixhunt/a", message="Fix")

    for path in ["a.bin", "lib", "lib/new.py"]:
        with pytest.raises(FixhuntError, match="a submodule or an LFS file"):
            push(path)
    push("library.py")
    assert hosted.git("diff", "--name-only", "main", "fixhunt/a") == b"library.py\n"
