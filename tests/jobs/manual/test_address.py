import pytest

from fixhunt.errors import FixhuntError
from jobs.scans.address import Address, read_address, read_branch

GITHUB = "https://github.com"


@pytest.mark.parametrize(
    "typed",
    [
        "https://github.com/Octo/shop.js",
        "\ufeff https://github.com/Octo/shop.js.git/\r\n",
        "HTTPS://WWW.GitHub.com:443/Octo/shop.js?tab=readme#usage",
        "http://github.com/Octo/shop.js/issues/3",
        "github.com/Octo/shop.js",
        "Octo/shop.js",
        "git@github.com:Octo/shop.js.git",
        "ssh://git@github.com/Octo/shop.js.git",
        "git clone https://github.com/Octo/shop.js.git",
        "<https://github.com/Octo/shop.js>",
    ],
)
def test_an_address_is_read_as_people_paste_it(typed):
    assert read_address(typed, (), GITHUB) == Address(f"{GITHUB}/Octo/shop.js", "Octo/shop.js", True)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "Give the"),
        ("https://github.com.example/a/b", "not an allowed host"),
        ("https://gist.github.com/a/b", "not an allowed host"),
        ("https://github.com:8443/a/b", "not an allowed host"),
        ("http://github.com:443/a/b", "not an allowed host"),
        ("https://g\u0456thub.com/a/b", "not an allowed host"),
        ("git@git.example:a/b", "not an allowed host"),
        ("https://github.com@git.example/a/b", "user name or a token"),
        ("https://me:secret@github.com/a/b", "user name or a token"),
        ("https://git.example\\@github.com/a/b", "not one repository"),
        ("https://github.com/a/b https://github.com/c/d", "not one repository"),
        (f"https://github.com/a/{'b' * 3000}", "not one repository"),
        ("https://github.com:port/a/b", "not an HTTP"),
        ("https://[/a/b", "not an HTTP"),
        ("file:///srv/a/b", "not an HTTP"),
        ("git://github.com/a/b", "not an HTTP"),
        ("/srv/a/b", "not an HTTP"),
        ("https://github.com/a", "names no repository"),
        ("https://github.com/a/../b", "names no repository"),
        ("https://github.com/a/%2e%2e", "names no repository"),
        ("https://github.com/a/b/pull/7", "pull request"),
        ("https://github.com/a/b/tree/x:y", "No branch"),
    ],
)
def test_anything_else_is_refused_with_its_cause(typed, cause):
    with pytest.raises(FixhuntError, match=cause) as refusal:
        read_address(typed, (), GITHUB)
    assert "secret" not in refusal.value.cause


@pytest.mark.parametrize(
    ("hosts", "typed", "url"),
    [
        (["Git.Example"], "git.example/group/sub/x.git", "https://git.example/group/sub/x.git"),
        (["git.example"], "http://git.example/x", "https://git.example/x"),
        (["git.example"], "https://github.com/a/b", None),
        (["git.example:8443"], "https://git.example:8443/x", "https://git.example:8443/x"),
        (["git.example:8443"], "http://git.example:8443/x", None),
        (["git.example:8443"], "https://git.example/x", None),
        (["http://git.example:81/"], "http://git.example:81/x", "http://git.example:81/x"),
        (["127.0.0.1:81"], "http://127.0.0.1:81/x", "http://127.0.0.1:81/x"),
        (["127.0.0.1:81"], "http://127.0.0.1:82/x", None),
        (["git.example:x"], "https://git.example/x", None),
    ],
)
def test_the_setting_names_exact_hosts_and_replaces_the_default(hosts, typed, url):
    if url:
        assert read_address(typed, hosts, GITHUB).url == url
    else:
        with pytest.raises(FixhuntError, match="host"):
            read_address(typed, hosts, GITHUB)


def test_a_pages_address_tells_the_branch():
    assert read_address(f"{GITHUB}/a/b/tree/fix/caf%C3%A9/my%20folder/x", (), GITHUB).tree == "fix/café"
    address = read_address("https://git.example/g/x/-/tree/main", ["git.example"], GITHUB)
    assert address == Address("https://git.example/g/x", "git.example/g/x", False, "main")


def test_a_branch_is_never_a_refspec():
    assert read_branch(" refs/heads/release/2.x ") == "release/2.x"
    for name in ["a:b", "*", "a..b", "a b", "a/", "a^", "x.lock"]:
        with pytest.raises(FixhuntError, match="No branch"):
            read_branch(name)
