"""Pushing a patch to a branch of ours, and to nothing else."""

import pytest

from fixhunt.errors import FixhuntError
from fixhunt.github.checkout import check_out_default_branch
from fixhunt.github.commits import UnfitPatchError
from fixhunt.github.push import BranchTakenError, PushRefusedError, add_commit, push_patch
from fixhunt.github.repository import RepositoryRef, open_repository
from fixhunt.settings import load_settings
from fixhunt.trial.patch import make_patch
from tests.standin import rules
from tests.standin.faults import After, Fault

BRANCH = "fixhunt/abc"


def adding(path, line="new"):
    return f"--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+{line}\n"


@pytest.fixture
def push(hosted, repository, tmp_path):
    def push(patch, branch=BRANCH):
        base, scratch = hosted.tip("main"), tmp_path / "scratch"
        return push_patch(repository, base=base, patch=patch, branch=branch, message="Fix", scratch=scratch)

    yield push
    assert list(tmp_path.glob("scratch/*")) == []


def test_files_arrive_as_they_were_edited(github, hosted, repository, push, tmp_path, monkeypatch):
    monkeypatch.setattr("fixhunt.github.commits.FILES_AT_ONCE", 4)
    rules.require_signed_commits(hosted)
    odd = 'a folder/é "*".py'
    (hosted.folder / "run.sh").touch(mode=0o755)
    dotfiles = {".gitattributes": "*.bat text eol=crlf\n", ".gitignore": "ignored.py\n"}
    hosted.commit({**dotfiles, "run.sh": "a\n", "dos.py": "a\r\nb\r\n", "w.bat": "a\nb\n", odd: b"\xe9\n"})
    monkeypatch.setenv("GIT_AUTHOR_NAME", "the operator")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    folder = tmp_path / "checkout"
    assert check_out_default_branch(repository, folder) == hosted.tip("main")
    monkeypatch.delenv("GIT_DIR")
    changes = {"run.sh": b"b \n", "dos.py": b"a\r\nc\r\n", "w.bat": b"a\r\nc\r\n", odd: b"\xe8"}
    changes |= {"ignored.py": b"new\n", "README.md": None}
    push(make_patch(changes, lambda path: (folder / path).read_bytes() if (folder / path).exists() else None))
    assert {path: hosted.read(BRANCH, path) for path in changes} == {**changes, "w.bat": b"a\nc\n"}
    assert hosted.git("ls-tree", BRANCH, "run.sh").startswith(b"100755")
    assert hosted.git("log", "-1", "--format=%an %cn", BRANCH).decode().split() == [github.bot, "GitHub"]


def test_a_repeat_changes_nothing_and_a_new_patch_replaces_ours(github, hosted, push):
    github.failures = {"git-receive-pack": [After(502)]}
    first = push(adding("a.py"))
    github.expire_tokens()
    assert push(adding("a.py")) == first == hosted.tip(BRANCH)
    assert sum("git-receive-pack" in request for request in github.requests) == 1
    assert push(adding("b.py")) == hosted.tip(BRANCH)
    assert (hosted.read(BRANCH, "a.py"), hosted.read(BRANCH, "b.py")) == (None, b"new\n")


def test_a_commit_amended_under_our_name_is_kept(hosted, push):
    ours = hosted.git("cat-file", "commit", push(adding("a.py")))
    amended = b"tree " + hosted.git("rev-parse", "main^{tree}") + ours.partition(b"\n")[2]
    theirs = hosted.git("hash-object", "-t", "commit", "-w", "--stdin", stdin=amended).decode().strip()
    hosted.git("update-ref", f"refs/heads/{BRANCH}", theirs)
    with pytest.raises(BranchTakenError):
        push(adding("b.py"))
    assert hosted.tip(BRANCH) == theirs


def test_a_branch_made_while_we_push_is_kept(github, hosted, push):
    class Race(Fault):
        def before(self):
            hosted.git("branch", BRANCH)

    github.failures = {"git-receive-pack": [Race()]}
    with pytest.raises(BranchTakenError):
        push(adding("a.py"))
    assert hosted.tip(BRANCH) == hosted.tip("main")


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        (adding(".GitHub/workflows/ci.yml"), r"changes \.github/"),
        ("diff --git a/.github/x b/x\nrename from .github/x\nrename to x\n", r"changes \.github/"),
        (adding("a/../.github/y"), "does not apply"),
        (adding(".git/config2"), "does not apply"),
        (adding("caf\udce9.py"), "only file names in UTF-8"),
        ("", "does not apply"),
    ],
)
def test_a_patch_that_is_refused(hosted, push, patch, cause):
    hosted.commit({".github/x": "x"})
    with pytest.raises(FixhuntError, match=cause):
        push(patch)
    assert hosted.branches == ["main"]


def test_only_our_branches_and_only_with_permission(github, push):
    for branch in ["main", "fixhunt/", "fixhunt/../main", "fixhunt/a:main"]:
        with pytest.raises(FixhuntError, match="pushes only"):
            push(adding("a.py"), branch)
    github.may_push = False
    with pytest.raises(FixhuntError, match="refused the push") as raised:
        push(adding("a.py"))
    assert "403" in raised.value.detail
    assert not any(token in raised.value.detail for token in github.tokens)


def test_a_persons_commit_is_unsigned_and_hides_their_address(github, hosted, monkeypatch):
    monkeypatch.delenv("GITHUB_APP_ID")
    monkeypatch.delenv("GITHUB_PRIVATE_KEY")
    monkeypatch.setenv("GITHUB_TOKEN", github.personal_token())
    with open_repository(load_settings().github, RepositoryRef.named(hosted.full_name)) as repository:
        asked = {"base": hosted.tip("main"), "branch": BRANCH, "message": "Fix"}
        push_patch(repository, patch=adding("a.py"), **asked)
        assert hosted.git("log", "-1", "--format=%ae", BRANCH).endswith(b"@users.noreply.127.0.0.1\n")
        rules.require_signed_commits(hosted)
        with pytest.raises(PushRefusedError) as raised:
            push_patch(repository, patch=adding("b.py"), **asked)
    assert "verified signatures" in raised.value.detail


def test_a_refusal_for_a_moment_is_tried_again(github, hosted, push):
    rules.refuse_once(hosted, "fatal error in commit_refs")
    github.failures = {"/git/trees": [409], "/git/commits": [After(502)]}
    assert push(adding("a.py")) == hosted.tip(BRANCH)
    assert sum("git-receive-pack" in request for request in github.requests) == 2


def test_files_that_github_altered_are_not_committed(github, hosted, push):
    class OtherTree(Fault):
        def after(self, response):
            return {"sha": hosted.git("rev-parse", "main^{tree}").decode().strip()}, 201

    github.failures = {"/git/trees": [OtherTree()]}
    with pytest.raises(UnfitPatchError):
        push(adding("a.py"))
    assert hosted.branches == ["main"]


def test_a_commit_is_added_once_and_never_replaced(github, hosted, repository, push):
    base = hosted.open_pull_request({"theirs.py": ""}, branch=BRANCH).head_sha
    rules.require_signed_commits(hosted)
    rules.block_force_pushes(hosted)
    github.failures = {"git-receive-pack": [After(502)]}
    script = "diff --git a/run b/run\nnew file mode 100755\n" + adding("run")
    commit = add_commit(repository, base=base, patch=script, branch=BRANCH, message="Fix")
    assert hosted.git("rev-parse", BRANCH, f"{BRANCH}^").decode().split() == [commit, base]
    assert hosted.git("ls-tree", BRANCH, "run").startswith(b"100755")
    with pytest.raises(BranchTakenError):
        push(adding("b.py"))


@pytest.mark.parametrize("moment", ["/git/commits", "git-receive-pack"])
def test_a_branch_that_is_rewound_while_we_add_to_it_stays_so(github, hosted, repository, moment):
    pull = hosted.open_pull_request({"regretted.py": ""})

    class Rewind(Fault):
        def before(self):
            hosted.git("branch", "--force", pull.branch, "main")

    github.failures = {moment: [Rewind()]}
    with pytest.raises(BranchTakenError):
        add_commit(repository, base=pull.head_sha, patch=adding("a.py"), branch=pull.branch, message="Fix")
    assert hosted.tip(pull.branch) == hosted.tip("main")
