"""What a scan needs of JavaScript and TypeScript."""

import re

from fixhunt.languages.javascript.call_sites import call_sites
from fixhunt.languages.javascript.detect import recipes
from fixhunt.languages.javascript.evidence.examiner import JavaScriptExaminer
from fixhunt.languages.javascript.probe import JavaScriptProbe
from fixhunt.languages.javascript.runtime import oldest_runtime
from fixhunt.languages.javascript.syntax import same_syntax_tree
from fixhunt.languages.language import Language


class JavaScript(Language):
    name = "javascript"
    build_error = re.compile(
        r"(?m)^\s*(?:# )?SyntaxError\b(?!.*\bJSON\b)|\berror TS\d+:|\bCannot find (?:module|package) '"
        r"|\bERR_(?:MODULE_NOT_FOUND|REQUIRE_ESM|UNKNOWN_BUILTIN_MODULE|UNKNOWN_FILE_EXTENSION)\b"
        r"|\bTransform failed\b"
        r"|\bFailed to (?:parse source|resolve import)\b"
        r"|\bis not defined in ES module scope"
    )
    no_tests = re.compile(
        r"(?m)^(?:Error: )?No test(?:s| files) found|^1\.\.0\s*$|^[#\u2139] tests 0$|^\s*0 passing"
        r"|Error: no test specified|\bMissing script: |^Could not find '"
        r"|Couldn.t find any files to test|^No specs found|\bERR_PNPM_NO_SCRIPT\b|\bnode: bad option: "
    )
    dependency_files = (
        "package.json",
        "*/package.json",
        "*/*/package.json",
        "package-lock.json",
        "npm-shrinkwrap.json",
        "pnpm-lock.yaml",
        "pnpm-workspace.yaml",
        "yarn.lock",
        "bun.lock*",
        ".yarnrc*",
        ".npmrc",
        "patches/*.patch",
    )
    runtime_command = "node --version"
    recipes = staticmethod(recipes)
    call_sites = staticmethod(call_sites)
    probe = JavaScriptProbe
    examiner = JavaScriptExaminer
    same_syntax_tree = staticmethod(same_syntax_tree)
    oldest_runtime = staticmethod(oldest_runtime)


LANGUAGE = JavaScript()
