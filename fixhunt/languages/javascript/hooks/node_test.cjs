// Reports node:test's tests in the process that runs them. A --test-reporter would displace the project's.
"use strict";
const { existsSync } = require("fs");
const { resolve } = require("path");
const { Readable } = require("stream");
const { isMainThread } = require("worker_threads");
const report = require("./report.cjs");

const file = process.argv[1];
const started = [];
const running = [];
const seen = new Set();

const idOf = (names) => report.id(file, names.join(" > "));

// A program such as borp starts a process for each file, and those report for themselves.
let startsFiles = false;

function onEvent(event, { name, nesting, skip, todo, file: place, details = {} }) {
  if (event === "test:enqueue" && !nesting && /\.[cm]?[jt]sx?$/.test(name) && !process.env.NODE_TEST_CONTEXT) {
    startsFiles = startsFiles || (place ? report.pathOf(place) === resolve(name) : existsSync(name));
  }
  if (startsFiles) return;
  if (event === "test:dequeue") {
    report.enter();
    running.splice(nesting, Infinity, name);
    report.current = idOf(running);
  } else if (event === "test:start") {
    started.splice(nesting, Infinity, name);
  } else if (event === "test:pass" || event === "test:fail") {
    const failsByItself = event === "test:fail" && (details.error || {}).failureType !== "subtestsFailed";
    if (details.type === "suite" && !failsByItself && !skip) return;
    const outcome = skip || todo ? "skipped" : event === "test:pass" ? "passed" : "failed";
    seen.add(outcome);
    report.outcome(idOf([...started.slice(0, nesting), name]), outcome);
    if (outcome === "failed") report.raised(idOf([...started.slice(0, nesting), name]), (details.error || {}).cause);
  }
}

function standForTheFile() {
  if (report.wanted.length && !report.wantedFiles.includes(file)) process.exit(0);
  report.enter();
  process.on("exit", (code) => {
    const failed = Boolean(code || process.exitCode);
    if (!seen.size || (failed && !seen.has("failed"))) report.outcome(idOf([]), failed ? "failed" : "passed");
  });
}

// A plain script fails by crashing. A file that uses node:test and crashes has merely failed to load.
function onCrash(error) {
  if (!process.moduleLoadList.includes("NativeModule test")) report.raised(report.id(file, report.current), error);
}

module.exports = () => {
  if (!isMainThread || process.execArgv.includes("--test")) return;
  if (process.env.NODE_TEST_CONTEXT) standForTheFile();
  if (process.env.FIXHUNT_RAISED) process.on("uncaughtExceptionMonitor", onCrash);
  const inherited = Object.getPrototypeOf(Readable.prototype);
  Object.defineProperty(Readable.prototype, "emit", {
    configurable: true,
    writable: true,
    value: function emit(event, data) {
      if (typeof event === "string" && event.startsWith("test:") && this.constructor.name === "TestsStream") {
        onEvent(event, data);
      }
      return inherited.emit.apply(this, arguments);
    },
  });
};
