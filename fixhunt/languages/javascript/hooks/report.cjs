// What the runners' hooks share: ids, the wanted tests, and writing to the exchange folder.
"use strict";
// Taken now, since tests replace such things with mocks.
const { openSync, writeSync } = require("fs");
const { join, relative, resolve } = require("path");
const { fileURLToPath } = require("url");
const { threadId } = require("worker_threads");
const { stringify } = JSON;

const exchange = process.env.FIXHUNT_EXCHANGE;
// The first Node process settles what paths are relative to, so a workspace's ids name their package.
const top = process.env.FIXHUNT_TOP || process.cwd();
process.env.FIXHUNT_TOP = top;
const descriptors = new Map();

function append(name, value) {
  try {
    if (!descriptors.has(name)) descriptors.set(name, openSync(join(exchange, name), "a"));
    writeSync(descriptors.get(name), `${stringify(value)}\n`);
  } catch (error) {
    // A process that gave up its rights can't report, and must go on as it would have.
  }
}

const pathOf = (file) => (file.startsWith("file:") ? fileURLToPath(file) : file);
const wanted = JSON.parse(process.env.FIXHUNT_ONLY || "[]").map((id) => id.replace(/ #\d+$/, ""));

const MARKS = `marks-${process.pid}-${threadId}`;
let entered = false;

// This process is a test runner's, unlike that of another step of the command.
function enter() {
  process.env.FIXHUNT_INSIDE_RUNNER = "1";
  if (!entered && process.env.FIXHUNT_MARKS) append(MARKS, true);
  entered = true;
}

const FRAME = /^\s+at (?:async )?(?:(.*?) \()?(.+?):(\d+):\d+\)?$/;

// `error` may have crossed from another process, as a plain object or as the text of its stack.
function raised(id, error) {
  if (!process.env.FIXHUNT_RAISED || !error) return;
  const stack = String(error.stack || error).replace(/\x1b\[[\d;]*m/g, "");
  const [, heading, message] = /^([\w$.]+)(?: \[\w+\])?(?:: (.*))?$/m.exec(stack) || [];
  const names = [error.name, heading, error instanceof Error && error.constructor.name].filter(Boolean);
  const frames = stack.split("\n").map((line) => FRAME.exec(line)).filter(Boolean);
  const places = frames.map(([, name, file, line]) => [file.startsWith("file:///") ? pathOf(file) : file, line, name || ""]);
  append("raised.jsonl", [id, names, String(error.message || message || ""), places]);
}

const JEST = Symbol.for("$$jest-matchers-object");
let lastTest;
let lastId;

/** The id of the test that is running with this global object. */
function testIn(scope) {
  const jest = scope[JEST] && scope[JEST].state;
  const task = scope.__vitest_worker__ && scope.__vitest_worker__.current;
  const test = (jest && jest.currentTestName) || (task && !task.tasks && task) || module.exports.current;
  if (test !== lastTest) {
    lastTest = test;
    const inJest = jest && test === jest.currentTestName;
    lastId = inJest ? module.exports.id(jest.testPath, test) : test === task ? require("./vitest.cjs").idOf(task) : test;
  }
  return lastId;
}

module.exports = {
  MARKS,
  append,
  enter,
  exchange,
  jestFileIn: (scope) => scope[JEST] && scope[JEST].state.testPath,
  pathOf,
  raised,
  testIn,
  top,
  wanted,
  wantedFiles: [...new Set(wanted.map((id) => resolve(top, id.split("::")[0])))],
  current: "", // the test that is running in this process
  id: (file, name) => [file && relative(top, pathOf(file)), name].filter(Boolean).join("::"),
  outcome: (id, outcome) => append("outcomes.jsonl", [id, outcome]),
};
