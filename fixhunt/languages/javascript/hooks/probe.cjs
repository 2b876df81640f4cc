// Records the marks that an instrumented run passes, and the files that V8 compiles.
"use strict";
const { existsSync, readFileSync, statSync } = require("fs");
const { dirname, join, relative } = require("path");
const inEveryScope = require("./scopes.cjs");
const report = require("./report.cjs");
const listeners = require("./evidence/listeners.cjs");
const values = process.env.FIXHUNT_VALUES && require("./evidence/values.cjs");

const REPORT = report.MARKS;
// The pipe is made after the copy's files and before the command starts.
const pipe = statSync(join(report.exchange, "junit.xml"));
const runStarted = pipe.birthtimeMs || pipe.ctimeMs;

let lastTest;
let passed = new Set();

function recordMark(scope, mark) {
  const test = report.testIn(scope);
  if (test !== lastTest) {
    lastTest = test;
    passed = new Set();
    report.append(REPORT, test);
  }
  if (!passed.has(mark)) {
    passed.add(mark);
    report.append(REPORT, mark);
  }
  if (values) values.noteMark(mark);
  return true;
}

// A mark assigns to a property of this, which is harmless wherever it is missing.
function offerTo(scope) {
  const enter = (...given) => values && values.enter(scope, ...given);
  const pass = (mark) => recordMark(scope, +mark);
  const value = new Proxy({ enter, ...listeners(pass) }, { set: (_, mark) => pass(mark) });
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
inEveryScope(offerTo);
try {
  const session = new (require("inspector").Session)();
  session.connect();
  session.on("Debugger.scriptParsed", recordScript);
  session.post("Debugger.enable");
  session.post("Debugger.setSkipAllPauses", { skip: true });
} catch (error) {
  // Some processes have no inspector, such as the one in which `node --test` starts the others.
}
