"""The repository on the stand-in that the stored jobs are about. Its commits have the same ids every time."""

from tests.standin.repository import GIT_ENVIRONMENT

FILES = {
    "main.py": "import json\nimport csv\n\nprint('json' in dir())\n",
    ".github/fixhunt.yml": "run: python3 main.py\nrules: F401\n",
}


def set_scene(github, monkeypatch):
    """Pull requests 1 to 3 are open."""
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setitem(GIT_ENVIRONMENT, name, "2020-01-01T00:00:00Z")
    hosted = github.create_repository(FILES)
    for number in range(3):
        hosted.open_pull_request({"main.py": f"{FILES['main.py']}# {number}\n"})
    return hosted
