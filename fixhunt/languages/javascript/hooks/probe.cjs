// Records the marks that an instrumented run passes, and the files that V8 compiles.
"use strict";
const { existsSync, readFileSync, statSync } = require("fs");
const { dirname, join, relative } = require("path");
const vm = require("vm");
const report = require("./report.cjs");
const vitest = require("./vitest.cjs");

const REPORT = report.MARKS;
const JEST = Symbol.for("$$jest-matchers-object");
// The pipe is made after the copy's files and before the command starts.
const pipe = statSync(join(report.exchange, "junit.xml"));
const runStarted = pipe.birthtimeMs || pipe.ctimeMs;

let lastTest;
let passed = new Set();

function recordMark(scope, mark) {
  const jest = scope[JEST] && scope[JEST].state;
  const task = scope.__vitest_worker__ && scope.__vitest_worker__.current;
  const test = (jest && jest.currentTestName) || (task && !task.tasks && task) || report.current;
  if (test !== lastTest) {
    lastTest = test;
    passed = new Set();
    const inJest = jest && test === jest.currentTestName;
    report.append(REPORT, inJest ? report.id(jest.testPath, test) : test === task ? vitest.idOf(task) : test);
  }
  if (!passed.has(mark)) {
    passed.add(mark);
    report.append(REPORT, +mark);
  }
  return true;
}

// A mark assigns to a property of this, which is harmless wherever it is missing.
function offerTo(scope) {
  const value = new Proxy({}, { set: (_, mark) => recordMark(scope, mark) });
  Reflect.defineProperty(scope, "_fixhunt_", { value, configurable: true, writable: true });
}

const packages = new Map();

function packageOf(folder) {
  if (!packages.has(folder)) {
    const manifest = join(folder, "package.json");
    const { name } = existsSync(manifest) ? JSON.parse(readFileSync(manifest, "utf8").trim()) : {};
    const above = () => (folder === dirname(folder) ? ["", report.top] : packageOf(dirname(folder)));
    packages.set(folder, name ? [name, folder] : above());
  }
  return packages.get(folder);
}

const own = new Set(JSON.parse(process.env.FIXHUNT_MARKS));
const scripts = new Set();

function recordScript({ params: { url } }) {
  if (!/^(file:|\/)/.test(url) || scripts.has(url)) return;
  scripts.add(url);
  try {
    const file = report.pathOf(url);
    const [name, folder] = packageOf(dirname(file));
    if (!own.has(name) || (!name && !file.startsWith(`${folder}/`))) return;
    const installed = /\/node_modules\/|\/\.yarn\//.test(`/${relative(report.top, file)}`);
    report.append(REPORT, [name, relative(folder, file), installed, statSync(file).ctimeMs > runStarted]);
  } catch (error) {
    // The name that a script was given need not be a file's.
  }
}

if (process.env.FIXHUNT_INSIDE_RUNNER) report.enter();
offerTo(globalThis);
const { createContext } = vm;
vm.createContext = function () {
  const context = createContext.apply(this, arguments);
  offerTo(vm.runInContext("this", context));
  return context;
};
try {
  const session = new (require("inspector").Session)();
  session.connect();
  session.on("Debugger.scriptParsed", recordScript);
  session.post("Debugger.enable");
  session.post("Debugger.setSkipAllPauses", { skip: true });
} catch (error) {
  // Some processes have no inspector, such as the one in which `node --test` starts the others.
}
