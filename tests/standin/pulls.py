"""The stand-in's routes for pull requests."""

from flask import abort, g, request

from tests.standin.rest import REPOSITORY, invalid, paged, refuse_long_text, resource
from tests.standin.shapes import pull_json

PULLS = f"{REPOSITORY}/pulls"

pulls = resource("pulls")


@pulls.get(PULLS)
def list_pulls():
    # GitHub ignores a head that names no owner.
    owner, named, branch = request.args.get("head", "").partition(":")
    wanted = [
        pull
        for pull in reversed(list(g.repository.pulls.values()))
        if request.args.get("state", "open") in {pull.state, "all"}
        and (not named or (owner.lower(), branch) == (_owner(pull), pull.branch))
    ]
    return paged(wanted, lambda pull: pull_json(g.repository, pull, listed=True))


@pulls.post(PULLS)
def create_pull():
    refuse_long_text()
    repository, asked = g.repository, request.json
    branch, base = asked["head"].rpartition(":")[2], asked["base"]
    with repository.lock:
        if not (repository.tip(branch) and repository.tip(base)):
            invalid("The head or the base is not a branch")
        if repository.tip(branch) == repository.tip(base):
            invalid(f"No commits between {base} and {branch}")
        if any(
            (p.branch, p.base, p.state, p.fork) == (branch, base, "open", False)
            for p in repository.pulls.values()
        ):
            invalid(f"A pull request already exists for {asked['head']}.")
        pull = repository.propose(
            branch, base=base, title=asked["title"], body=asked.get("body"), author=g.login
        )
    return pull_json(repository, pull), 201


@pulls.get(f"{PULLS}/<int:number>")
def read_pull(number):
    return pull_json(g.repository, _pull(number))


@pulls.patch(f"{PULLS}/<int:number>")
def update_pull(number):
    refuse_long_text()
    pull = _pull(number)
    for name in {"title", "body", "base"} & set(request.json):
        setattr(pull, name, request.json[name])
    return pull_json(g.repository, pull)


@pulls.get(f"{PULLS}/<int:number>/files")
def list_files(number):
    pull = _pull(number)
    diffs = g.repository.diffs(pull)

    def with_patch(file):
        return {**file, "patch": diffs[file["filename"]]} if file["filename"] in diffs else file

    return paged(g.repository.changed_files(pull)[:3000], with_patch)


def _pull(number):
    return g.repository.pulls.get(number) or abort(404, "Not Found")


def _owner(pull):
    return "contributor" if pull.fork else g.repository.full_name.partition("/")[0].lower()
