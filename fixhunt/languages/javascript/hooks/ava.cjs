// Reports AVA's tests from the messages that its workers send, and tells the probe which one is running.
"use strict";
const { ChildProcess } = require("child_process");
const { existsSync } = require("fs");
const { Worker } = require("worker_threads");
const report = require("./report.cjs");

const FILE_FAILURES = ["uncaught-exception", "unhandled-rejection", "hook-failed", "process-exit"];

function record({ type, testFile, title, skip, todo, err }) {
  const id = report.id(testFile, title);
  if (type === "test-passed") report.outcome(id, "passed");
  if (type === "selected-test" && (skip || todo)) report.outcome(id, "skipped");
  if (type === "test-failed") {
    report.outcome(id, "failed");
    report.raised(id, err && (err.originalError || err));
  }
  if (FILE_FAILURES.includes(type)) report.outcome(report.id(testFile), "failed");
}

// Called in AVA's main process, with its command line.
exports.arm = (words) => {
  report.enter();
  for (const { prototype } of [Worker, ChildProcess]) {
    const { emit } = prototype;
    prototype.emit = function (event, message) {
      const heard = emit.apply(this, arguments); // AVA's own listener adds the file's name
      if (event === "message" && message && message.ava && message.ava.testFile) record(message.ava);
      return heard;
    };
  }
  const files = report.wantedFiles.filter((file) => file.startsWith(`${process.cwd()}/`) && existsSync(file));
  return [...words.filter((word) => word !== "--fail-fast"), ...files, "--no-fail-fast"];
};

// Called in a worker of an instrumented run. A file's tests run at once, so each carries its own name.
exports.nameTests = (state) => {
  const { AsyncLocalStorage } = require("async_hooks");
  const options = state.require("./options.cjs");
  const running = new AsyncLocalStorage();
  Object.defineProperty(report, "current", { get: () => running.getStore() || "", set() {} });
  const named = (title, body) => (...given) => running.run(report.id(options.get().file, title.trim()), body, ...given);
  const naming = (declare) =>
    new Proxy(declare, {
      get: (_, key) => (["serial", "failing", "only"].includes(key) ? naming(declare[key]) : declare[key]),
      apply(_, self, [title, body, ...rest]) {
        const plain = typeof title === "string" && typeof body === "function";
        return Reflect.apply(declare, self, plain ? [title, named(title, body), ...rest] : arguments[2]);
      },
    });
  let chain;
  const set = (declare) => (chain = naming(declare));
  Object.defineProperty(state.exports.refs, "runnerChain", { get: () => chain, set });
};
