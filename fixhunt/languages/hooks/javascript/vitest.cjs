// Adds a reporter to Vitest's command line, and names its tests.
"use strict";
const { readdirSync, readFileSync } = require("fs");
const { join } = require("path");
const report = require("./report.cjs");

const PROGRAM = /\/(\.bin\/vitest|vitest\/vitest\.mjs)$/;
const SETTING = /\breporters\s*:\s*(\[[^\]]*\]|["'`].*?["'`])/;
const BUILT_IN = /["'`](default|basic|verbose|dot|tree|json|junit|tap|tap-flat|html)["'`]/g;

// Reporters on the command line replace those of the configuration, so these are named again.
function configuredReporters() {
  const files = readdirSync(".").filter((name) => /^vite(st)?\.config\.[cm]?[jt]s$/.test(name));
  const setting = SETTING.exec(files.map((name) => readFileSync(name, "utf8")).join("\n"));
  const names = (setting && setting[1].match(BUILT_IN)) || ['"default"'];
  return [...new Set(names.map((name) => name.slice(1, -1)))];
}

exports.arm = () => {
  const { argv } = process;
  if (!PROGRAM.test(argv[1]) || ["bench", "list", "init"].includes(argv[2])) return;
  const own = argv.some((word) => /^--reporters?\b/.test(word)) ? [] : configuredReporters();
  const options = [...own, join(__dirname, "vitest_reporter.mjs")].map((name) => `--reporter=${name}`);
  argv.splice(argv.includes("--") ? argv.indexOf("--") : argv.length, 0, ...options);
  const files = report.wantedFiles.filter((file) => file.startsWith(`${process.cwd()}/`));
  if (!argv.includes("--")) argv.push(...files);
};

exports.idOf = (task) => {
  const names = [];
  for (let each = task; each && !each.filepath; each = each.suite) names.unshift(each.name);
  return report.id(task.filepath || task.file.filepath, names.filter(Boolean).join(" > "));
};
