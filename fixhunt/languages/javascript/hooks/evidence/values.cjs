// Records what instrumented functions do while the tests run: the cases of the `values` step.
"use strict";
const { createHash } = require("crypto");
const fs = require("fs");
const { join } = require("path");
const { inspect, types } = require("util");
const { promiseHooks } = require("v8");
const { threadId } = require("worker_threads");
const report = require("../report.cjs");
const { asInput, className, peek, snapshot, steady } = require("./snapshot.cjs");

const { stringify } = JSON;
const { then } = Promise.prototype;
const settled = Promise.resolve();
const REPORT = `cases-${process.pid}-${threadId}`;
// For each function in each file of tests. Past these, a test still gets its first call recorded.
const MAX_CALLS = 1500;
const MAX_PARTS = 60_000;
const MAX_REPORTED = 60; // of the calls that passed no new set of marks
const ACCIDENT = /^(?:Cannot (?:read|set|convert|destructure|use 'in')|Maximum call stack)|is not (?:a function|defined|iterable|a constructor)/;

// In a snapshot: something whose contents it can't show.
const OPAQUE = /<(?!again)\w+>|…|\b(?!Object|Array|Map|Set|RegExp|Date)[A-Z]\w*\{/;

const isReplay = process.env.FIXHUNT_VALUES === "replay";
const wanted = isReplay && new Set(JSON.parse(fs.readFileSync(join(report.exchange, "request.json"), "utf8")));
const digest = (text) => createHash("sha1").update(text).digest("base64").slice(0, 16);
const open = new Set();
const tallies = new Map();
const watched = new WeakSet();
let looking = false; // at a value, which may call a built-in that the project has replaced

function look(action) {
  if (looking) return undefined;
  looking = true;
  try {
    return action();
  } catch (error) {
    return undefined;
  } finally {
    looking = false;
  }
}

/** Has `notice` told of each call of this method while a recorded call is under way. */
function watch(holder, name, notice) {
  const method = holder && peek(holder, name);
  if (typeof method !== "function" || watched.has(method)) return;
  const apply = (target, self, args) => {
    if (open.size) look(() => notice(args));
    return Reflect.apply(target, self, args);
  };
  const watching = new Proxy(method, { apply });
  watched.add(watching);
  Reflect.set(holder, name, watching);
}

function noteEffect(name, args, reaches) {
  const text = name + snapshot(args, { parts: 0 });
  for (const call of open) if (reaches(call) && call.effects.length < 1000) call.effects.push(text);
}

function noteChance() {
  for (const call of open) call.usedChance = true;
}

/** A runner gives each file of tests a console of its own, and a test may put a mock there. */
function watchEffects(scope) {
  for (const name of ["log", "info", "warn", "error", "debug", "table", "dir"]) {
    watch(scope.console, name, (args) => noteEffect(name, args, () => true));
  }
  // While a call is suspended, the runner itself writes. A test's assertions may make it do so at any time.
  const isRunning = (call) => !call.suspends && !call.isTest;
  for (const name of ["stdout", "stderr"]) watch(process[name], "write", ([text]) => noteEffect(name, text, isRunning));
  watch(scope.Math, "random", noteChance);
  watch(scope.Date, "now", noteChance);
  watch(scope.performance, "now", noteChance);
}

function emit(fields) {
  if (!isReplay) report.append(REPORT, fields);
  else if (wanted.has(fields.key)) report.append(REPORT, { key: fields.key, outcome: fields.outcome });
}

const awaited = new WeakMap();
let isHooked = false;

/** Calls back once the promise has settled. A handler for its rejection would hide that it had none. */
function whenSettled(promise, done) {
  const check = () => {
    const state = inspect(promise, { depth: 0, customInspect: false, showProxy: true, breakLength: Infinity });
    const [, unfulfilled, reason] = /^[^{]*\{\s*(?:<(pending|rejected)> ?([^\n,]*))?/.exec(state);
    if (unfulfilled === "rejected") done("rejects", reason);
    else if (!unfulfilled) then.call(promise, (value) => look(() => done("resolves", value)));
    else awaited.set(promise, [...(awaited.get(promise) || []), check]);
  };
  if (!isHooked) {
    isHooked = true;
    promiseHooks.onSettled((each) => {
      const checks = awaited.get(each);
      if (awaited.delete(each)) then.call(settled, () => checks.forEach(look));
    });
  }
  check();
}

/** `this` and the outer variables that a function changes. They may not exist yet. */
function stateOf(read) {
  try {
    return read && read();
  } catch (error) {
    return undefined;
  }
}

class Call {
  constructor(fields) {
    Object.assign(this, { marks: new Set(), effects: [], usedChance: false }, fields);
    this.yielded = this.yielded.bind(this);
    open.add(this);
  }

  yielded(value) {
    look(() => this.effects.length < 1000 && this.effects.push(snapshot(value, this.tally)));
    return value;
  }

  threw(error) {
    this.thrown = [error];
  }

  left(result) {
    open.delete(this);
    look(() => {
      const after = this.isTest ? "" : snapshot([stateOf(this.read), this.passed], this.tally);
      const finish = (how, value) => this.finish(how, value, after);
      if (this.thrown) finish("throws", this.thrown[0]);
      else if (types.isPromise(result) && className(result) === "Promise") whenSettled(result, finish);
      else finish(this.kind === "async" ? "resolves" : "returns", result);
    });
  }

  finish(how, value, after) {
    const { key, subject, test, tally } = this;
    const outcome = digest([this.kind, how, snapshot(value, tally), after, ...this.effects].join("\n"));
    if (isReplay) return emit({ key, outcome });
    const reason = how === "rejects" ? value : how === "throws" && types.isNativeError(value) && peek(value, "message");
    if (reason && ACCIDENT.test(String(reason).replace(/^\w*Error: /, ""))) return undefined;
    if (this.usedChance && !(this.isTest && value === undefined)) return undefined;
    const marks = [...this.marks].sort();
    const isNew = !tally.paths.has(marks.join()) && tally.paths.size < 300;
    if (!isNew && !this.isFirst && tally.reported++ >= MAX_REPORTED) return undefined;
    tally.paths.add(marks.join());
    return emit({ key, subject, outcome, marks, test, code: this.inputs ? stringify(this.inputs) : "" });
  }

  /** Ends the top level of a module. Each of `variables` is a name, its reader and the marks that it stands for. */
  loaded(variables) {
    for (const [name, read, marks] of this.usedChance ? [] : variables) {
      const text = look(() => snapshot(read(), this.tally)) || "<unreadable>";
      const fields = { key: `${this.key} ${name}`, subject: this.subject, test: this.test, outcome: digest(text) };
      emit({ ...fields, marks: OPAQUE.test(text) ? [] : marks });
    }
    this.usedChance &&= this.effects.length > 0;
    this.left();
  }
}

function tallyOf(subject, test) {
  const id = `${subject}\n${test.includes("::") ? test.slice(0, test.indexOf("::")) : ""}`;
  if (!tallies.has(id)) tallies.set(id, { calls: 0, parts: 0, reported: 0, paths: new Set(), repeats: new Map() });
  return tallies.get(id);
}

// Without a test's name, the processes of a run are told apart by what they were started with.
const PROGRAM = steady(process.argv.slice(1).join(" "));

/**
 * Starts the record of a call, unless there have been enough.
 *
 * `kind` is "", "async", "generator" or "module". All but the first can be suspended while other code runs,
 * so they count only `own`, the marks in their own text.
 */
function enter(scope, [subject, kind, isTest, own], read, args) {
  if (looking) return undefined;
  const test = report.testIn(scope);
  const tally = tallyOf(subject, test);
  const isFirst = tally.test !== test;
  tally.test = test;
  const isSpent = tally.calls++ >= MAX_CALLS || tally.parts >= MAX_PARTS;
  if (isSpent && (!isFirst || tally.calls > 1e6 || tally.parts > 3 * MAX_PARTS)) return undefined;
  return look(() => {
    watchEffects(scope);
    const passed = Array.from(args);
    while (passed.length && passed[passed.length - 1] === undefined) passed.pop();
    const place = test || (scope.__vitest_worker__ || {}).filepath || report.jestFileIn(scope) || PROGRAM;
    const same = digest(`${steady(place)}\n${isTest ? "" : snapshot([stateOf(read), passed], tally)}`);
    const repeat = tally.repeats.get(same) || 0;
    tally.repeats.set(same, repeat + 1);
    if (repeat >= (isTest ? 50 : 4)) return undefined;
    const inputs = isReplay || isTest || kind === "module" ? undefined : asInput(passed);
    const key = `${subject} ${same} ${repeat}`;
    const suspends = kind === "async" || kind === "generator";
    return new Call({ key, subject, kind, isTest, own, suspends, test, tally, isFirst, read, passed, inputs });
  });
}

function noteMark(mark) {
  if (!looking) for (const call of open) if (!call.kind || call.own.includes(mark)) call.marks.add(mark);
}

// A script may end its process before its last line.
process.on("exit", (code) => {
  for (const call of open) if (call.kind === "module" && !code) call.left("exits");
});

module.exports = { enter, noteMark };
