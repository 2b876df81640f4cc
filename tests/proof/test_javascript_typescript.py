"""TypeScript that no test loads is compiled by the project's own compiler, and its types give the inputs."""

import shutil
import subprocess

from fixhunt.domain.evidence import Evidence, SeenBy
from tests.languages.running import node_modules
from tests.projects import apply_with_git, commit, scan_folder, write

FILES = {
    "package.json": '{"name": "inn", "type": "module"}',
    ".gitignore": "node_modules\n",
    "test/little.test.js": 'import { test } from "node:test";\ntest("nothing", () => {});\n',
    "rooms.ts": "export enum Bed { Single = 1, Double }\nexport interface Room { bed: Bed; cots?: number }\n",
    "cots.ts": """
        import { Bed, type Room } from "./rooms.js";
        export const cots = (room: Room): number => room.cots || Bed.Single;
    """,
    "signs.ts": 'export const sign = (guest: string): string => "Dear " + guest;\n',
}
CHANGES = {"cots.ts": ("room.cots ||", "room.cots ??"), "signs.ts": ('"Dear " + guest', "`Dear ${guest}`")}


def printed_by(command, folder):
    done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True, check=True)
    return done.stdout.rstrip("\n")


def test_typescript_is_called_and_its_witness_replays(tmp_path):
    folder = write(tmp_path / "inn", FILES)
    shutil.copytree(node_modules() / "typescript", folder / "node_modules/typescript")
    commit(folder)
    originals = {name: (folder / name).read_bytes() for name in CHANGES}
    for name, (old, new) in CHANGES.items():
        (folder / name).write_text(originals[name].decode().replace(old, new))

    result = scan_folder(folder, "node --test", base="HEAD", jobs=1)

    assert {each.site.file: each.evidence for each in result.safe_sites} == {"signs.ts": (Evidence.CALLS,)}
    [finding] = result.findings
    assert (finding.sites[0].file, finding.seen_by) == ("cots.ts", SeenBy.CALLS)
    write(folder, originals)
    assert printed_by(finding.witness.command, folder) == finding.witness.before
    apply_with_git(folder, finding.patch)
    assert printed_by(finding.witness.command, folder) == finding.witness.after
