import re

import pytest

from tests.languages.running import probe, trials_in
from tests.projects import commit, scan_folder, write

# Each name says whether the code that it stands in runs, or that no mark can tell.
COMMON = """\
#define _GNU_SOURCE
#include <assert.h>
#include <string.h>
#define TWICE(x) ((x) + (int)sizeof "unknown1")
#define drop(x) 0
typedef int no1;
int unknown2 = 1;
static int size(const char *text) { return text ? (int)strlen(text) : 0; }
int idle(int no2) { (void)sizeof "no3"; return no2; }
int branches(int n) {
  int yes1 = size("yes2"), sum = 0, i;
  const char *none = n > 5 ? "no4" : 0;
  if (n > 5) size("no5"); else if (size("yes3")) size("yes4"); else size("no6");
  if (n > 5 && size("no7")) { size("no8"); }
  sum += n ? size("yes5") : size("no9");
  for (i = 0; i < 0; i += size("no10")) size("no11");
  do { break; } while (size("no12"));
  switch (n) {
    case 0: size("no13"); break;
    case 1:
    case 2: size("yes6"); break;
    default: size("no14");
  }
#if defined(NEVER_DEFINED) && unknown9
  size("no15");
#else
  size("yes7");
#endif
  assert(size("unknown3"));
  sum += drop(size("unknown4"));
  if (!none) goto done;
  size("no16");
done:
  return __LINE__ == 34 && sum && yes1 ? 0 : 1;
}
"""
C = COMMON + "int main(void) { return branches(1); }\n"
CPP = f"""{COMMON}
#define LIB_API
#define NEVER(n) if (n < 0)
constexpr int square(int n) {{ return n * n + (int)sizeof "no17"; }}
static_assert(square(2) == 9, "no18");
template <class T> T unused(T no19) {{ return no19; }}
class LIB_API Shape {{
 public:
  Shape() : sides(size("yes8")) {{}}
  explicit Shape(int) : sides(size("no20")) {{}}
  int declared(int no21) const;
  int scaled(int by = size("unknown5")) const {{ return by * sides * size("yes9"); }}
  int sides = size("unknown6");
}};
int main() {{
  auto never = [] {{ return size("no22"); }};
  (void)never;
  NEVER(1) size("unknown7");
  NEVER(2) {{ size("no24"); }}
  size("a long \\
line, yes10"
#ifdef NEVER_DEFINED
       "unknown8"
#endif
  );
  try {{ Shape().scaled(2); }} catch (int) {{ size("no23"); }}
  return branches(1);
}}
"""
NAMES = r"\b(?:yes|no|unknown)\d+"
STRICT = "-O1 -Wall -Wextra -Wshadow -pedantic -Werror -U_GNU_SOURCE"


@pytest.mark.parametrize(
    ("compiler", "file", "source"),
    [
        ("cc -std=c89", "main.c", C),
        ("c++ -std=c++11", "main.cpp", CPP),
        ("c++ -std=c++20", "é x.cpp", "\ufeff" + CPP.replace("\n", "\r\n")),
    ],
    ids=["C89", "C++11", "C++20 from Windows"],
)
def test_only_code_that_ran_is_reached(tmp_path, compiler, file, source):
    write(tmp_path, {file: source.encode()})
    with trials_in(tmp_path, f"{compiler} {STRICT} -o program '{file}' && ./program") as trials:
        _, reached, run = probe(trials, NAMES, "cpp")
    assert (run.exit, run.stderr) == (0, "")
    words = {
        name: "unknown" if tests is None else "yes" if tests else "no" for name, tests in reached.items()
    }
    assert words == {name: name.rstrip("0123456789") for name in re.findall(NAMES, source)}


HEADER = "static int used(void) {\n  return 1;\n}\n\nstatic int unused(void) {\n  return 2;\n}\n"
PASSES = "cc -o test test.c && ./test"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (PASSES, ["exercised", "not_exercised"]),
        (f"env -u CPATH {PASSES}", ["unknown", "unknown"]),
        (f"{PASSES} && ! grep -q MARK numbers.h", ["unknown", "unknown"]),
        (f"{PASSES} && printf '1..2\\nok 1 a\\nnot ok 2 b\\n'", ["unknown", "not_exercised"]),
    ],
    ids=["usual", "marks break the build", "marks break the tests", "any test may be the failing one"],
)
def test_the_safe_patch_has_what_passing_tests_ran(tmp_path, command, expected):
    test = '#include "numbers.h"\nint main(void) { return used() != 1; }\n'
    commit(write(tmp_path, {"numbers.h": HEADER, "test.c": test}))
    write(tmp_path, {"numbers.h": HEADER.replace("return", "return 0 +")})
    result = scan_folder(tmp_path, command, base="HEAD")
    sites = sorted((*result.safe_sites, *result.unproven_sites), key=lambda each: each.site.line)
    assert [each.coverage.value for each in sites] == expected
    assert len(result.safe_sites) == expected.count("exercised")
