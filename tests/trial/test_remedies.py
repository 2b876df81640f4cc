import pytest

from fixhunt.trial.remedies import remedy_for


@pytest.mark.parametrize(
    ("output", "advice"),
    [
        ("ModuleNotFoundError: No module named 'django'", "needs `django`"),
        ("Error: Cannot find module '@a/b'", "needs `@a/b`"),
        ("cannot load such file -- rack (LoadError)", "needs `rack`"),
        ("bash: line 1: tox: command not found", "program `tox`"),
        ("sh: 1: jest: not found", "program `jest`"),
        ("error: No interpreter found for Python >=3.99 in search path", "needs Python >=3.99,"),
        ("uv venv --python '>=3.14'\nFailed to download cpython-3.15.0\ndns error", "needs Python >=3.14,"),
        ("Your Ruby version is 3.1.2, but your Gemfile specified 3.3.0", "another release"),
        ("pyproject.toml changed significantly since poetry.lock was last generated", "poetry.lock is out"),
        ("fatal: unable to access 'https://git.example/a/b/': 502", "comes from git.example,"),
        ("npm error code E404", "registry lacks"),
        ("getaddrinfo EAI_AGAIN example.com", "network"),
        ("a.c:1:10: fatal error: pq/fe.h: No such file or directory", "header pq/fe.h"),
        ("ImproperlyConfigured: Set the SECRET_KEY environment variable", "--env SECRET_KEY"),
    ],
)
def test_a_remedy_names_what_is_wrong(output, advice):
    assert advice in remedy_for(output)


def test_a_file_of_the_project_is_not_taken_for_a_package():
    assert remedy_for("Cannot find module './dist'") is None
