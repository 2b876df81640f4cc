// Reports Jest's results as its core returns them, which leaves the project's reporters alone.
"use strict";
const { existsSync } = require("fs");
const report = require("./report.cjs");

function record(file) {
  let explained = false;
  for (const { ancestorTitles, title, status, failureMessages } of file.testResults) {
    explained = explained || status === "failed";
    const outcome = status === "passed" || status === "failed" ? status : "skipped";
    const id = report.id(file.testFilePath, [...ancestorTitles, title].join(" "));
    report.outcome(id, outcome);
    if (status === "failed") report.raised(id, (failureMessages || [])[0]);
  }
  if (file.testExecError && !explained) report.outcome(report.id(file.testFilePath), "failed");
}

// Every test runs, whatever changed and whatever fails. Coverage is slow, and its thresholds judge the source.
const EVERYTHING = {
  all: true,
  bail: 0,
  changedFilesWithAncestor: false,
  changedSince: undefined,
  collectCoverage: false,
  coverage: false,
  lastCommit: false,
  onlyChanged: false,
  onlyFailures: false,
  watch: false,
  watchAll: false,
};

function narrowed(argv) {
  const files = report.wantedFiles.filter((file) => existsSync(file));
  if (!files.length) return argv;
  return { ...argv, _: files, runTestsByPath: true, passWithNoTests: true };
}

module.exports = (core) => {
  const { runCLI } = core.exports;
  if (!runCLI) return;
  core.exports = {
    __esModule: true,
    ...core.exports,
    async runCLI(argv, ...rest) {
      report.enter();
      const run = await runCLI(narrowed({ ...argv, ...EVERYTHING }), ...rest);
      run.results.testResults.forEach(record);
      return run;
    },
  };
};
