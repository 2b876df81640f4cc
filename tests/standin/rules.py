"""Rules for a repository's branches. Each is a line in the hook that git runs before it takes a push."""

import shlex

_HOOK = """#!/bin/sh
refuse() { echo "$1" >&2; exit 1; }
violation() { refuse "error: GH013: Repository rule violations found for $ref. - $1"; }
read -r old new ref
"""


def require_signed_commits(repository):
    _add(
        repository,
        'for commit in $(git rev-list "$new" --not --branches); do'
        ' [ -e "signed-$commit" ] || violation "Commits must have verified signatures."; done',
    )


def block_force_pushes(repository):
    _add(
        repository,
        f'[ "$old" = {"0" * 40} ] || git merge-base --is-ancestor "$old" "$new"'
        ' || violation "Cannot force-push to this branch"',
    )


def require_pull_requests(repository, branch):
    ref = shlex.quote(f"refs/heads/{branch}")
    _add(repository, f'[ "$ref" != {ref} ] || violation "Changes must be made through a pull request."')


def refuse_once(repository, words):
    """No rule, but a passing trouble, which GitHub reports in the same way."""
    _add(repository, f"[ -e refused ] || {{ touch refused; refuse {shlex.quote(words)}; }}")


def note_signed(repository, commit):
    (repository.folder / ".git" / f"signed-{commit}").touch()


def _add(repository, line):
    hook = repository.folder / ".git/hooks/pre-receive"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text(f"{hook.read_text() if hook.exists() else _HOOK}{line}\n")
    hook.chmod(0o755)
