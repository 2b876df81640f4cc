// Edits the command lines of runners and their wrappers, so that they run every test and judge only the tests.
// Choosing tests by what changed, stopping at a failure and a coverage gate would each distort a comparison.
"use strict";
const { existsSync, realpathSync } = require("fs");
const { join } = require("path");

/** The words without these flags. Those in `valued` may have their value in the next word. */
function without(words, flags, valued = /^$/) {
  const isValue = (index) => index > 0 && valued.test(words[index - 1]) && !words[index].startsWith("-");
  return words.filter((word, index) => ![flags, valued].some((each) => each.test(word.split("=")[0])) && !isValue(index));
}

function turbo(words) {
  if (/^(?:-|(?:prune|ls|query|gen|daemon|info|telemetry|bin|boundaries)$)/.test(words[0] || "-")) return words;
  // A filter such as `...[origin/main]` picks the packages that changed.
  const joined = words.join("\0").replace(/(^|\0)(--filter|-F)\0/g, "$1--filter=").split("\0");
  const unfiltered = joined.filter((word) => !/^--filter=.*\[.*\]/.test(word));
  return [...without(unfiltered, /^--(?:affected|continue|force|no-cache)$/, /^--(?:env-mode|cache|since)$/), "--continue"];
}

function nx([command = "", ...rest]) {
  const kept = without(rest, /^--nx-?[bB]ail$/);
  const [, affected, target] = /^(affected)(?::(.+))?$/.exec(command) || [];
  if (!affected) return [command, ...kept].filter(Boolean);
  const all = without(kept, /^--(?:uncommitted|untracked|all)$/, /^--(?:base|head|files)$/);
  return ["run-many", ...(target ? [`--target=${target}`] : []), ...all, "--all"];
}

const GATE = /^--(?:check-coverage|100)$/;
const ungated = (words) => words.filter((word) => !GATE.test(word.split("=")[0]));

function olderTap(words, program) {
  // Releases 15 and 16 check coverage unasked, and much older ones refuse the flag against that.
  const checks = parseInt(require(join(program, "../../package.json")).version, 10) >= 15;
  return [...without(words, /^(?:--bail|-b|--changed|--check-coverage|--100)$/), ...(checks ? ["--no-check-coverage"] : [])];
}

const PROGRAMS = [
  [/\/ava\/(?:entrypoints\/)?cli\.m?js$/, (words) => require("./ava.cjs").arm(words)],
  [/\/vitest\/vitest\.mjs$/, (words) => require("./vitest.cjs").arm(words)],
  [/\/turbo\/bin\/turbo$/, turbo],
  [/\/nx\/(?:dist\/)?bin\/nx\.js$/, nx],
  [/\/lerna\/(?:dist\/)?cli\.js$/, (words) => without(words, /^--bail$/, /^--since$/)],
  [/\/c8\/bin\/c8\.js$/, (words) => ["--check-coverage=false", "--100=false", ...ungated(words)]],
  [/\/nyc\/bin\/nyc\.js$/, (words) => ["--check-coverage=false", ...ungated(words)]],
  [/\/borp\/borp\.js$/, ungated],
  [/\/tap\/bin\/run\.js$/, olderTap],
  [/\/tap\/dist\/esm\/run\.mjs$/, (words) => without(words, /^(?:--bail|-b|--changed|-n)$/)],
  [/\/lab\/bin\/lab$/, (words) => without(words, /^(?:--bail|--lint|-L|--types|-Y)$/, /^(?:--threshold|-t)$/)],
  [/\/uvu\/bin\.js$/, (words) => without(words, /^(?:--bail|-b)$/)],
];

// A wrapper such as `make test` or `ts-scripts test` may start these, and any fix changes what they say.
const LINTER = /\/node_modules\/(?:eslint|prettier|xo|(?:semi|ts-)?standard|oxlint|oxfmt|tslint|jshint|jscs|@biomejs\/biome|size-limit)\/(?:bin\b|(?:dist\/)?cli\b)/;

function onlyJudges(program, words) {
  if (!LINTER.test(program) || words.some((word) => /^(?:--fix|--write|-w|--version|-v)$/.test(word))) return false;
  return !program.includes("/prettier/") || words.some((word) => /^(?:--check|-c|--list-different|-l)$/.test(word));
}

module.exports = () => {
  const { argv } = process;
  const program = existsSync(argv[1] || "") ? realpathSync(argv[1]) : argv[1];
  if (process.env.FIXHUNT_SKIP_LINT && onlyJudges(program, argv.slice(2))) process.exit(0);
  const [, edit] = PROGRAMS.find(([pattern]) => pattern.test(program)) || [];
  if (!edit) return;
  const own = argv.slice(2, argv.includes("--") ? argv.indexOf("--") : argv.length);
  argv.splice(2, own.length, ...edit(own, program));
};
