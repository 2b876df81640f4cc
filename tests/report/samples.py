"""Scan results to render and store."""

from fixhunt.domain.evidence import Evidence
from fixhunt.domain.finding import Finding, Kind, Site
from fixhunt.domain.observation import Observation, Outcome
from fixhunt.domain.result import Coverage, RuleResult, SafeSite, ScanResult, SetAside, Tool, Verdict

PATCH = """\
diff --git a/shop/keys.py b/shop/keys.py
--- a/shop/keys.py
+++ b/shop/keys.py
@@ -11,3 +11,3 @@
 def extend(key):
-    return key + (4, 5)
+    return (*key, 4, 5)
 # end
"""

TEST = "tests/test_keys.py::test_extend"

FINDING = Finding(
    rule="RUF005",
    kind=Kind.CHANGES_BEHAVIOR,
    sites=(Site("shop/keys.py", 12, 12, 12, "RUF005", "Consider unpacking instead of concatenation"),),
    patch=PATCH,
    effect="1 test that passed now fails.",
    minimal=True,
    confirmed=True,
    tests=(TEST,),
    before=Observation(0, ".\n1 passed\n", "", seconds=0.4, outcomes={TEST: Outcome.PASSED}),
    after=Observation(1, "F\nE   assert tuple is Key\n1 failed\n", "", outcomes={TEST: Outcome.FAILED}),
)


def safe_sites(**counts):
    site = Site("shop/cart.py", 1, 1, 1, "I001")
    return tuple(SafeSite(site, Coverage(label)) for label, count in counts.items() for _ in range(count))


CLEAN = ScanResult(
    tool=Tool("ruff", "0.17.8", "pinned in uv.lock"),
    command="python -m pytest",
    runs=4,
    seconds=3.25,
    rules=(RuleResult("I001", 3, Verdict.NO_DIFFERENCE, in_safe_patch=3),),
    safe_patch=PATCH.replace("keys", "cart"),
    safe_sites=safe_sites(exercised=2, not_exercised=1),
    scanned_digests={"shop/cart.py": "0" * 64},
)

GUILTY = ScanResult(
    tool=CLEAN.tool,
    command=CLEAN.command,
    runs=11,
    seconds=8.5,
    rules=(*CLEAN.rules, RuleResult("RUF005", 1, Verdict.FINDING)),
    findings=(FINDING,),
    safe_patch=CLEAN.safe_patch,
    safe_sites=CLEAN.safe_sites,
    scanned_digests=CLEAN.scanned_digests,
    set_aside=(SetAside("tests/test_clock.py::test_now", "differs between two unmodified runs"),),
    notes=("The network was off.",),
)

HUNK = Site("a.py", 2, 1, 2, "hunk", new_lines=(7, 9))

VERIFIED = ScanResult(
    base="b" * 40,
    rules=(RuleResult("hunk", 1, Verdict.NO_DIFFERENCE, in_safe_patch=1),),
    safe_patch=PATCH,
    safe_sites=(SafeSite(HUNK, Coverage.EXERCISED, evidence=(Evidence.CALLS,)),),
    sites_by_file={"a.py": 1},
)
