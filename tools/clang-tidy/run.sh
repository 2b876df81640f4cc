#!/usr/bin/env bash
# Runs clang-tidy on each unit that holds one of the files. Usage: lint|fix PROGRAM [FLAG]... -- FILE...
# `lint` prints a YAML document of remarks per unit, and `catalog` the checks. Any other action is passed on as a flag.
set -u
action=$1 program=$2
shift 2
flags=()
while [ "$1" != -- ]; do flags+=("$1") && shift; done
shift

# The PyPI package's launcher needs Python to find the package, and the program behind it does not.
for native in "${program%/*}"/../{,lib/python*/site-packages/}clang_tidy/data/bin/clang-tidy; do
  [ ! -x "$native" ] || program=$native
done

isolated='' folder=$PWD
case " ${flags[*]} " in *" --config={} "*) isolated=yes ;; esac
until [ -z "$folder" ] || [ -f "$folder/.clang-tidy" ]; do folder=${folder%/*}; done
if [ -n "$isolated" ] || [ -z "$(find "${folder:-.}" -name .clang-tidy -print -quit)" ]; then
  case " ${flags[*]} " in *" --checks="*) ;; *) flags+=("--checks=$DEFAULT_CHECKS") ;; esac
fi
case $action in
  lint | fix) ;;
  catalog)
    checks=$("$program" --list-checks "${flags[@]}" --) || exit
    exec awk 'NR == FNR { fixless[$0]; next } { print $0 ($1 in fixless ? " has no fix" : "") }' "${0%/*}/fixless.txt" - <<<"$checks"
    ;;
  *) exec "$program" "$action" "${flags[@]}" "$@" -- ;;
esac

UNIT='\.(c|cc|cpp|cxx|c\+\+|C)$'
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Folders that CMake fills hold no sources of the project's own.
find . -type d ! -name . \( -name '.*' -o -name node_modules -o -name CMakeFiles -o -name _deps \) -prune -o -type f -print |
  grep -E "$UNIT|\.(h|hh|hpp|hxx|h\+\+|inl|ipp|tpp)$" | sort >"$scratch/sources"

database=''
for folder in . build build/* build-* cmake-build-* out/build/*; do
  [ -n "$database" ] || [ ! -f "$folder/compile_commands.json" ] || database=$folder
done

each_line() { tr '\n' '\0' | xargs -0 -r "$@"; }
base_names() { sed 's|.*/||'; }

# The files, and every file that includes one of them by name, however indirectly.
with_includers() {
  sort -u >"$scratch/reached"
  while :; do
    grep -vE "$UNIT" "$scratch/reached" | base_names | sed -E 's/[][\.*^$+?(){}|]/\\&/g; s|.*|#\\s*include\\s*["<](.*/)?&[">]|' >"$scratch/patterns"
    each_line grep -lE -f "$scratch/patterns" <"$scratch/sources" | sort -u - "$scratch/reached" >"$scratch/next"
    cmp -s "$scratch/next" "$scratch/reached" && break
    mv "$scratch/next" "$scratch/reached"
  done
  cat "$scratch/reached"
}

# A unit that the build leaves out is for another platform, or an example.
built() {
  [ -n "$database" ] || { cat; return; }
  grep -o '"file": *"[^"]*' "$database/compile_commands.json" | sed 's|.*["/]||' >"$scratch/built"
  awk -F/ 'NR == FNR { built[$0]; next } $NF in built' "$scratch/built" -
}

if [ "$*" = . ]; then
  grep -E "$UNIT" "$scratch/sources" | built >"$scratch/units"
else
  printf '%s\n' "$@" | with_includers | grep -E "$UNIT" | built >"$scratch/units"
fi
# With no unit to see them through, as in a library of headers, the files are their own units.
if [ ! -s "$scratch/units" ]; then
  if [ "$*" = . ]; then cat "$scratch/sources"; else printf '%s\n' "$@"; fi >"$scratch/units"
fi

configuration=$([ -n "$isolated" ] || "$program" --dump-config 2>/dev/null)
grep -qE "^HeaderFilterRegex: +[^' ]|^HeaderFilterRegex: +'[^']" <<<"$configuration" || flags+=("--header-filter=.*")
[ -z "$database" ] || flags+=("-p=$database")
if [ "$action" = fix ] && grep -qvE "$UNIT" "$scratch/sources"; then
  # Other files that the units include stay as they are.
  filter=$(printf '%s\n' "$@" | sed 's|^\./||; s/["\\]/\\&/g; s|.*|{"name":"&"}|' | paste -sd, -)
  flags+=("--line-filter=[$filter]")
fi

# Without a database, headers are looked for where the makefile says, then wherever the project has any.
guessed=(-I. -Iinclude -Isrc)
[ -n "$database" ] || mapfile -t -O 3 guessed < <(
  sed 's/#.*//' GNUmakefile makefile Makefile 2>/dev/null | grep -oE '(^|[ =])-I ?[[:alnum:]_./-]+' | sed -E 's/^[ =]?-I ?/-I/'
  grep -vE "$UNIT" "$scratch/sources" | sed -E 's|/[^/]*$||; p; s|/[^/]*$||' | sort -u | sed 's/^/-iquote/'
)

tidy() {
  local number=$1 unit=$2 compiler=() status
  if [ -z "$database" ]; then
    case $unit in *.c) compiler=(-- -xc) ;; *) compiler=(-- -xc++ -std=c++17) ;; esac
    compiler+=("${guessed[@]}")
  fi
  local output=--export-fixes=$scratch/$number.yaml
  [ "$action" = lint ] || output=--fix
  "$program" --quiet --warnings-as-errors='-*' --extra-arg=-Wno-error --extra-arg=-Wno-unknown-warning-option \
    "${flags[@]}" "$output" "$unit" "${compiler[@]}" >/dev/null 2>"$scratch/$number.log"
  status=$?
  # Status 1 is also that of a unit that does not compile, which its report says.
  if [ $status -gt 1 ]; then
    { tail -n 40 "$scratch/$number.log" && echo "clang-tidy crashed on $unit"; } >>"$scratch/failed"
  elif grep -q '^Error parsing' "$scratch/$number.log"; then
    # It went on without its configuration.
    head -n 5 "$scratch/$number.log" >>"$scratch/failed"
  fi
}

# Two units must not rewrite one header at once.
lanes=$(getconf _NPROCESSORS_ONLN)
if [ "$action" = fix ]; then
  ! grep -qvE "$UNIT" "$scratch/sources" || lanes=1
  [ -z "$(each_line grep -lE '#\s*include\s*("|<.*\.|[^<[:space:]])' <"$scratch/units")" ] || lanes=1
fi
for ((lane = 0; lane < lanes; lane++)); do
  awk -v lanes="$lanes" -v lane="$lane" 'NR % lanes == lane { print NR, $0 }' "$scratch/units" |
    while read -r number unit; do tidy "$number" "$unit"; done &
done
wait
[ ! -f "$scratch/failed" ] || { cat "$scratch/failed" >&2 && exit 2; }
find "$scratch" -name '*.yaml' | sort | each_line cat
