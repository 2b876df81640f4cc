import json

import pytest

from fixhunt.languages.language import Recipe, Situation
from fixhunt.languages.registry import language_named
from fixhunt.project import Project
from tests.projects import write

PROXY = "YARN_HTTP_PROXY=$http_proxy YARN_HTTPS_PROXY=$https_proxy"
QUIET = "--no-audit --no-fund"
STRICT = f"{QUIET} --engine-strict"
PNPM_STRICT = "--config.engine-strict=true"


def detect(folder, files, language="javascript", *, own=True, present=True, below=""):
    write(folder, files)
    situation = Situation(Project(folder, folder / below), None, None, own, lambda _: present)
    return next(language_named(language).recipes(situation))


def package(scripts=None, **fields):
    manifest = {"scripts": scripts or {"test": "jest"}, "devDependencies": {"left-pad": "1"}, **fields}
    return {"package.json": b"\xef\xbb\xbf" + json.dumps(manifest, indent="\t").encode()}


@pytest.mark.parametrize(
    ("scripts", "run"),
    [
        ({"test": 'echo "Error: no test specified" && exit 1'}, None),
        ({"test": "eslint .", "pretest": "tsc"}, None),
        ({"pretest": "tsc", "test": "node --test"}, "npm test"),
        (
            {
                "pretest": "npm run lint",
                "lint": "x",
                "test": "npm run tests-only",
                "tests-only": "nyc tape t",
                "posttest": "aud",
            },
            "npm run tests-only",
        ),
        ({"test": "xo && ava 'a && b'"}, "npm exec -c 'ava '\"'\"'a && b'\"'\"''"),
        ({"test": "run-s test:*", "test:lint": "x", "test:unit": "jest"}, "npm run test:unit"),
        (
            {"test": "npx prettier -c . && npm run build && mocha", "build": "tsc"},
            "npm run build && npm exec -c mocha",
        ),
        ({"test": "jest --watchAll"}, "npm exec -c jest"),
        ({"test": "vitest watch"}, "npm exec -c vitest"),
        ({"test": "standard", "test:unit": "tap"}, "npm run test:unit"),
        ({"test": "npm test"}, None),
    ],
)
def test_the_part_of_a_script_that_runs_tests(tmp_path, scripts, run):
    assert detect(tmp_path, package(scripts)).run == run


@pytest.mark.parametrize(
    ("files", "recipe"),
    [
        ({}, Recipe("npm test", f"npm install --no-package-lock {STRICT}")),
        ({"package-lock.json": "{}"}, Recipe("npm test", f"npm ci {STRICT}")),
        ({"node_modules/a/index.js": ""}, Recipe("npm test")),
        (
            {"pnpm-lock.yaml": "lockfileVersion: '9.0'"},
            Recipe("pnpm test", f"pnpm install --frozen-lockfile {PNPM_STRICT}"),
        ),
        ({"yarn.lock": "# v1"}, Recipe("yarn test", "yarn install --frozen-lockfile")),
        (
            {"yarn.lock": "__metadata:\r\n  version: 8"},
            Recipe("yarn test", f"{PROXY} yarn install --immutable"),
        ),
    ],
)
def test_package_managers(tmp_path, files, recipe):
    assert detect(tmp_path, package() | files) == recipe


def test_a_missing_manager_is_fetched_only_to_install(tmp_path):
    files = package(packageManager="pnpm@9.1.0+sha512.abc") | {"node_modules/a/index.js": ""}
    assert detect(tmp_path, files, present=False) == Recipe("npm test")
    assert detect(tmp_path, files, present=False, own=False).setup.endswith(
        f" pnpm@9.1.0 && pnpm install {PNPM_STRICT}"
    )


@pytest.mark.parametrize(
    ("script", "run"),
    [
        ("next lint && npm run unit", "npm run unit"),
        ("node node_modules/eslint/bin/eslint.js . && npm run unit", "npm run unit"),
        ('concurrently -g "npm:lint" "npm:unit"', "npm run unit"),
        ("concurrently -k npm:serve npm:unit", "npm test"),
    ],
)
def test_a_linter_is_left_out_however_it_is_started(tmp_path, script, run):
    scripts = {"test": script, "lint": "eslint .", "unit": "jest", "serve": "node ."}
    assert detect(tmp_path, {"package.json": json.dumps({"scripts": scripts})}).run == run


def test_yarn_1_workspaces_may_lack_tests(tmp_path):
    files = {"package.json": '{"workspaces": ["a"]}', "yarn.lock": "# yarn lockfile v1"}
    assert detect(tmp_path, files).run == "npm test --workspaces --if-present"


def test_workspaces(tmp_path):
    files = {
        "package.json": '{"workspaces": ["a"]}',
        "package-lock.json": "{}",
        "a/package.json": package()["package.json"],
    }
    assert detect(tmp_path, files).run == "npm test --workspaces --if-present"
    assert detect(tmp_path, files, below="a") == Recipe("npm test", f"cd .. && npm ci {STRICT}")


def test_tests_of_a_build_get_one(tmp_path):
    files = package({"test": "mocha", "build": "tsc"}) | {"src/a.ts": "", "test/a.js": "require('../dist/a')"}
    assert detect(tmp_path, files).run == "npm run build && npm test"


@pytest.mark.parametrize(
    "manifest", ["", "[]", '{"scripts": 1}', '{"scripts": {"test": null}', "[" * 100_000]
)
def test_a_broken_manifest_leaves_the_runner_that_needs_none(tmp_path, manifest):
    assert detect(tmp_path, {"package.json": manifest, "test/a.js": "require('node:test')"}) == Recipe(
        "node --test"
    )


def test_ruby(tmp_path):
    assert detect(tmp_path, {"Rakefile": "Rake::TestTask.new"}, "ruby") == Recipe("rake test")
    assert detect(tmp_path, {"Gemfile": "", "spec/a/b_spec.rb": ""}, "ruby") == Recipe("bundle exec rspec")
    assert detect(tmp_path, {}, "ruby", present=False).setup.endswith("bundle install")


def test_cpp(tmp_path):
    assert detect(tmp_path, {"Makefile": "all:\ncheck: all\n"}, "cpp") == Recipe("make -B check")
    assert detect(
        tmp_path, {"CMakeLists.txt": 'option(A_BUILD_TESTS "" OFF)', "build/a.o": ""}, "cpp"
    ) == Recipe(
        "cmake --build build-fixhunt --parallel 2 && cd build-fixhunt && ctest --output-on-failure",
        "cmake -S . -B build-fixhunt -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DA_BUILD_TESTS=ON",
    )
