// Adds a reporter to Vitest's command line, and names its tests.
"use strict";
const { readdirSync, readFileSync } = require("fs");
const { join } = require("path");
const report = require("./report.cjs");

const SETTING = /\breporters\s*:\s*(\[[^\]]*\]|["'`].*?["'`])/;
const BUILT_IN = /["'`](default|basic|verbose|dot|tree|json|junit|tap|tap-flat|html)["'`]/g;

// Reporters on the command line replace those of the configuration, so these are named again.
function configuredReporters() {
  const files = readdirSync(".").filter((name) => /^vite(st)?\.config\.[cm]?[jt]s$/.test(name));
  const setting = SETTING.exec(files.map((name) => readFileSync(name, "utf8")).join("\n"));
  const names = (setting && setting[1].match(BUILT_IN)) || ['"default"'];
  return [...new Set(names.map((name) => name.slice(1, -1)))];
}

exports.arm = (words) => {
  if (["bench", "list", "init"].includes(words[0])) return words;
  const own = words.some((word) => /^--reporters?\b/.test(word)) ? [] : configuredReporters();
  const options = [...own, join(__dirname, "vitest_reporter.mjs")].map((name) => `--reporter=${name}`);
  const files = report.wantedFiles.filter((file) => file.startsWith(`${process.cwd()}/`));
  // Coverage is slow, and its thresholds would fail a fix that only adds a line.
  const isValue = (word, index) => /^--coverage\.[^=]+$/.test(words[index - 1]) && !/^-|^run$/.test(word);
  const uncovered = words.filter((word, index) => !/^--(?:no-)?coverage\b/.test(word) && !isValue(word, index));
  const once = words.includes("--run") ? [] : ["--run"]; // older releases watch even without a terminal
  return [...uncovered, "--no-coverage", ...once, ...options, ...files];
};

exports.idOf = (task) => {
  const names = [];
  for (let each = task; each && !each.filepath; each = each.suite) names.unshift(each.name);
  return report.id(task.filepath || task.file.filepath, names.filter(Boolean).join(" > "));
};
