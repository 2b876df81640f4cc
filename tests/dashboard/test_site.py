import json
import re
from dataclasses import replace
from html import unescape

import pytest
from click.testing import CliRunner
from sqlalchemy import update

from fixhunt.domain.finding import Reproducer
from fixhunt.domain.result import Tool
from fixhunt.errors import FixhuntError
from fixhunt.settings import load_settings
from fixhunt.store import shipped
from fixhunt.store.bank_rows import deposit
from ghapp.dashboard.site.command import render
from ghapp.dashboard.site.folder import MANIFEST, publish
from jobs.repositories import RepositoryRow
from jobs.service import open_service_database
from tests.dashboard.seeding import seed
from tests.report.samples import FINDING


def rendered(out, *flags):
    result = CliRunner().invoke(render, ["--out", str(out), "--json", *flags], catch_exceptions=False)
    files = [file for file in out.rglob("*") if file.is_file()]
    for file in files:
        for address in (
            re.findall(r'(?:href|src)="([^"#]+)"', file.read_text()) if file.suffix == ".html" else ()
        ):
            if not address.startswith("http"):
                assert (file.parent / unescape(address).partition("?")[0]).resolve() in files
    return json.loads(result.stdout), "".join(file.read_text() for file in files).lower()


def test_what_is_private_needs_asking_and_goes_again(migrated, tmp_path, monkeypatch):
    monkeypatch.setattr(shipped, "FOLDER", tmp_path / "no sweeps")
    engine, out = open_service_database(load_settings()), tmp_path.resolve() / "a site"
    assert "no findings yet" in rendered(out)[1]
    seed(engine)
    result, text = rendered(out, "--include-private", "--include-errors")
    assert (result["findings"], "acme/vault" in text, "/home/dev/shop" in text) == (4, True, True)

    result, text = rendered(out, "--include-errors")
    assert (result["findings"], result["left_out"], (out / "errors.html").exists()) == (2, 2, True)
    assert ("acme/shop" in text, "acme/vault" in text, "/home/dev" in text) == (True, False, False)

    with engine.begin() as connection:
        connection.execute(update(RepositoryRow).values(private=True))
    result, text = rendered(out)
    assert (result["findings"], "acme" in text, list(out.glob("errors*"))) == (1, False, [])

    checked = replace(FINDING, reproducer=Reproducer("a.py", "our_own_code()", "", "Python 3"))
    deposit(engine, Tool("ruff", "1.0"), [checked], private=True)
    assert "our_own_code" not in rendered(out)[1]
    assert "our_own_code" in rendered(out, "--include-private")[1]


def files(folder, **texts):
    folder.mkdir(exist_ok=True)
    for name, text in texts.items():
        (folder / name).write_text(text)
    return folder


def test_only_its_own_files_are_replaced_or_removed(tmp_path):
    out = files(tmp_path / "out", CNAME="theirs")
    publish(files(tmp_path / "first", kept="1", stale="1", edited="1"), out)
    files(out, edited="theirs")
    assert publish(files(tmp_path / "second", kept="2"), out) == (1, ["edited"])
    with pytest.raises(FixhuntError, match="CNAME is in the site's way"):
        publish(files(tmp_path / "third", CNAME="3"), out)
    left = {file.name: file.read_text() for file in out.iterdir() if file.name != MANIFEST}
    assert left == {"CNAME": "theirs", "edited": "theirs", "kept": "2"}


def test_a_list_of_files_never_leads_out_of_the_folder(tmp_path):
    out, empty = tmp_path / "out", files(tmp_path / "empty")
    publish(files(tmp_path / "beside", page="1"), out)
    digests = json.loads((out / MANIFEST).read_text())["page"]
    (out / "link").symlink_to(tmp_path / "beside")
    names = ["../beside/page", "link/page", str(tmp_path / "beside/page")]
    (out / MANIFEST).write_text(json.dumps(dict.fromkeys(names, digests)))
    assert publish(empty, out) == (0, [])
    (out / MANIFEST).write_text("{")
    with pytest.raises(FixhuntError, match="damaged"):
        publish(empty, out)
