"""Reading a model's answer, and applying its edits."""

import pytest

from fixhunt.domain.error import Frame
from fixhunt.llm.models import MalformedAnswerError, read_answer
from fixhunt.planning.options import CheckoutOptions, ServiceScan
from fixhunt.planning.plan import plan_checkout
from fixhunt.project import Project
from fixhunt.repair.edits import AnswerRejectedError, FileEdit, ModelAnswer, apply_edits
from fixhunt.repair.showing import Reader, file_list
from fixhunt.repair.sources import Sources
from fixhunt.repair.suite import without_progress
from fixhunt.settings import load_settings
from fixhunt.trial.opening import opened
from tests.projects import commit, write


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    files = {
        "a.py": b"\xef\xbb\xbfone\r\ntwo\r\ntwo\r\n",
        "caf\u00e9 au lait.py": b"# caf\xe9\nold\n",
        "image.png": b"\0",
        ".env": "",
        ".gitignore": "node_modules\nlocal.py\n",
        "local.py": "",
        "node_modules/x/index.js": "",
        "lib/b.py": "",
        "keys.py": b'PASSWORD = "open-sesame"\r\nSIZE = 1\r\n',
        "tests/fixtures/one.txt": "SIZE",
    }
    folder = write(tmp_path_factory.mktemp("project"), files)
    (folder / "link").symlink_to("lib")
    commit(folder)
    with opened(Project.at(folder), load_settings(), unconfined=True) as workspace:
        yield Sources.of(workspace)


def edited(sources, path, search="", replace="new"):
    return apply_edits([FileEdit(path=path, search=search, replace=replace)], sources)


def test_a_file_keeps_its_line_endings_and_other_bytes(sources):
    assert edited(sources, "./a.py", "one\ntwo", "1\n2") == {"a.py": b"\xef\xbb\xbf1\r\n2\r\ntwo\r\n"}
    assert edited(sources, "a.py", "", "x\ny") == {"a.py": b"\xef\xbb\xbfx\r\ny\r\n"}
    assert edited(sources, "caf\u00e9 au lait.py", "old") == {"caf\u00e9 au lait.py": b"# caf\xe9\nnew\n"}


def test_an_edit_keeps_a_hidden_secret_and_cannot_copy_it(sources):
    shown = Reader(sources, []).read("keys.py").text  # with line numbers, which a model may copy
    assert "open-sesame" not in shown
    assert edited(sources, "keys.py", shown, shown.replace("SIZE", "WIDTH")) == {
        "keys.py": b'PASSWORD = "open-sesame"\r\nWIDTH = 1\r\n'
    }
    with pytest.raises(AnswerRejectedError, match="copies a hidden secret"):
        edited(sources, "lib/b.py", "", sources.text("keys.py"))


def test_what_is_shown_is_not_crowded(sources):
    reader = Reader(sources, [Frame("a.py", 2, "")])
    assert reader.read("a.py:2-2").text == ">   2| two"
    assert reader.read("./a.py").text == "    1| one\n…\n    3| two"
    assert reader.read("a.py").text == "(You have these lines already.)"
    assert reader.grep("size", "a.py").text.endswith(
        "keys.py:2: SIZE = 1\n--\ntests/fixtures/one.txt:1: SIZE\n"
    )
    assert file_list(sources, "a.py").endswith("lib/b.py\nlink\ntests/fixtures/ has 1 not listed")
    assert without_progress("tests/a.py ..F.  [ 50%]\n..........F\n..\nE 1\n") == "..\nE 1\n"


@pytest.mark.parametrize(
    ("path", "search", "reason"),
    [
        ("a.py", "two", "occurs 2 times"),
        ("a.py", "three", "does not occur"),
        ("b.py", "one", "doesn't exist"),
        ("keys.py", "open-", "does not occur"),
        ("keys.py", "PASSWORD", "would uncover a hidden secret"),
        *((path, "", "outside the checkout") for path in ("../a.py", "/a.py", "lib/../../a.py", "", "~/a")),
        *((path, "", "no usable file name") for path in ("a\nb.py", "a\0", "a\\b.py", "a" * 300)),
        *(
            (path, "", "not among the project's own")
            for path in (".env", ".git/config", "link", "link/c.py", "lib", "a.py/c", "image.png", "local.py")
        ),
        ("node_modules/x/index.js", "", "not among the project's own"),
    ],
)
def test_an_edit_that_cannot_be_made_says_why(sources, path, search, reason):
    with pytest.raises(AnswerRejectedError, match=reason):
        edited(sources, path, search)


@pytest.mark.parametrize(
    "text",
    [
        '{"edits": [{"path": "a", "search": "b", "replace": "c"}], "read": null, "grep": ""}',
        'Here:\n```json\n{"Edits": {"file": "a", "old": "b", "new": "c"}}\n```',
        '{"path": "a", "find": "b", "content": "c", "mood": "good"}',
    ],
)
def test_an_answer_is_read_forgivingly(text):
    assert read_answer(text, ModelAnswer).edits == [FileEdit(path="a", search="b", replace="c")]


@pytest.mark.parametrize("text", ['{"title": "Done"}', '{"edits": [{"path": "a"}]}', '{"edits": 3}', "Done."])
def test_an_answer_that_does_nothing_is_malformed(text):
    with pytest.raises(MalformedAnswerError):
        read_answer(text, ModelAnswer)


@pytest.mark.parametrize("path", ["a.py", "lib/b.py", "lib/new.py"])
def test_the_service_edits_no_submodule_and_no_lfs_file(sources, path):
    service = ServiceScan("", "scope", {"lib": "", "a.py": ""})
    options = CheckoutOptions(sources.workspace.project.directory, service=service)
    limited = Sources.of(sources.workspace, plan_checkout(options, load_settings()).can_patch).with_changes(
        {}
    )
    assert edited(limited, "library.py") == {"library.py": b"new\n"}
    with pytest.raises(AnswerRejectedError, match="not among the project's own"):
        edited(limited, path)
