// Prepares a process for the project's code, and runs a case's lines in it as its witness would.
"use strict";
const { createHash } = require("crypto");
const Module = require("module");
const { resolve } = require("path");
const { pathToFileURL } = require("url");
const { guard } = require("./guard.cjs");
const { plainPattern, steady } = require("./snapshot.cjs");
const WITNESS = require("./witness.json");

const AsyncFunction = (async () => {}).constructor;
const realTimers = { setTimeout, setInterval, clearTimeout, clearInterval };
const { setImmediate } = globalThis;
const tick = () => new Promise(setImmediate);
const pause = (milliseconds) => new Promise((done) => realTimers.setTimeout(done, milliseconds));
const MAX_OUTPUT = 200_000;
const MAX_TIMERS = 100;
const MAX_DELAY = 3000; // milliseconds that a witness may have to wait for its timers

/** What has happened since the present case began. */
const state = { output: "", stubs: new Set(), refused: "", uncaught: [] };
let seed;
let timers = [];
let now = 0;

function begin() {
  Object.assign(state, { output: "", stubs: new Set(), refused: "", uncaught: [] });
  seed = 123456789;
  timers = [];
  now = 0;
}

function prepare() {
  process.argv.length = 1;
  Error.stackTraceLimit = 0;
  process.stdout.write = process.stderr.write = (text, ...rest) => {
    if (state.output.length < MAX_OUTPUT) state.output += text;
    const done = rest.find((each) => typeof each === "function");
    if (done) process.nextTick(done);
    return true;
  };
  new Function(WITNESS.stubs.clock)();
  const frozen = Date.now();
  Date.now = () => state.stubs.add("clock") && frozen;
  Math.random = () => state.stubs.add("random") && (seed = (seed * 16807) % 2147483647) / 2147483647;
  for (const event of ["uncaughtException", "unhandledRejection"]) process.on(event, (error) => state.uncaught.push(error));
  guard((what) => (state.refused = what));
  begin();
}

/** From here on timers fire in their order, but without the wait. */
function skipWaits() {
  const start = (repeats) => (action, delay, ...args) => {
    const every = Math.max(Number(delay) || 1, 1);
    const timer = { due: now + every, every: repeats && every, fire: () => action(...args), isHeld: true };
    const hold = (isHeld) => () => Object.assign(timer, { isHeld });
    Object.defineProperties(timer, { ref: { value: hold(true) }, unref: { value: hold(false) } });
    timers.push(timer);
    return timer;
  };
  const clear = (timer) => void (timers = timers.filter((each) => each !== timer));
  Object.assign(globalThis, { setTimeout: start(false), setInterval: start(true), clearTimeout: clear, clearInterval: clear });
}

function fireNextTimer() {
  const timer = timers.reduce((first, each) => (each.due < first.due ? each : first));
  timers = timers.filter((each) => each !== timer);
  now = timer.due;
  if (timer.every) timers.push(Object.assign(timer, { due: now + timer.every }));
  try {
    timer.fire();
  } catch (error) {
    state.uncaught.push(error);
  }
}

const pendingWork = () => process.getActiveResourcesInfo().filter((kind) => !/^(?:Pipe|TTY|Process|Message)/.test(kind)).length;
let background = 0; // work that was going on before the case, and never ends

/** Waits until the promise and all that it started have ended. Gives `how`: "done", "failed", "stuck" or "endless". */
async function settle(promise, patience = 300) {
  let ending;
  promise.then(
    (value) => (ending = { how: "done", value }),
    (value) => (ending = { how: "failed", value }),
  );
  for (let fired = 0, waited = 0; fired < MAX_TIMERS && waited < patience && now <= MAX_DELAY; ) {
    await tick();
    await null; // lets Node count the tick itself as ended
    if (timers.some((timer) => timer.isHeld)) {
      fired++;
      fireNextTimer();
    } else if (pendingWork() <= background + 1) {
      return ending || { how: "stuck" };
    } else {
      waited += 2;
      await pause(2);
      await tick();
    }
  }
  background = Math.max(pendingWork() - 1, 0);
  return { how: "endless", ending };
}

const compiled = new Map();

/** Gives `load`, which imports a file of the project, and `reload`, which gives a new instance of it. */
async function loaderNamed(name) {
  const { lines = [], load } = WITNESS.loaders[name];
  const { _compile: compile } = Module.prototype;
  Module.prototype._compile = function (source, file, format) {
    if (format !== "module" && !file.includes("/node_modules/")) compiled.set(file, source);
    return compile.apply(this, arguments);
  };
  // A name in `import()` is resolved from this file, and not from the project as in a witness.
  const fromProject = Module.createRequire(`${process.cwd()}/`);
  let query = "";
  const imported = (file) => import(file[0] === "." ? pathToFileURL(resolve(file)) + query : Module.isBuiltin(file) ? file : pathToFileURL(esmEntry(fromProject, file)));
  const source = `${lines.join("\n")}\nreturn async (FILE) => ({ m: ${load} });`.replace(/\bimport\(/g, "imported(");
  const loadFile = await new AsyncFunction("imported", source)(imported);
  let instances = 0;

  async function reload(file) {
    const path = resolve(file);
    if (load.startsWith("await import")) {
      query = `?${++instances}`;
      return loadFile(file).finally(() => (query = ""));
    }
    if (!compiled.has(path)) return loadFile(file);
    const fresh = Object.assign(new Module(path), { filename: path, paths: Module._nodeModulePaths(resolve(path, "..")) });
    fresh._compile(compiled.get(path), path);
    return { m: fresh.exports };
  }

  return { load: loadFile, reload };
}

function esmEntry(fromProject, name) {
  const manifest = fromProject.resolve(`${name}/package.json`);
  let entry = fromProject(manifest).exports["."];
  while (typeof entry !== "string") entry = entry.import || entry.default;
  return resolve(manifest, "..", entry);
}

const HELPERS = Object.keys(WITNESS.helpers);
const helpers = new Function(`${Object.values(WITNESS.helpers).join("\n")}\nreturn { ${HELPERS} };`)();

/** What the case printed and how it ended, less what no caller relies on. */
function outcomeOf(how, error) {
  const failures = [...(how === "failed" ? [error] : []), ...state.uncaught].map((each) => (each instanceof Error ? each.name : typeof each));
  const printed = steady(state.output)
    .replace(/(?<=^|\s)-0(?=,?(?:\s|$))/g, "0")
    .replace(/\[(\w*Function)(?:: [^\]\n]*| \(anonymous\))\]/g, "[$1]")
    .replace(/(?<=^|\s)\/((?:\\.|[^\n\\])+?)\/(?=[a-z]*,?(?:\s|$))/g, (_, source) => `/${plainPattern(source)}/`);
  // Where lines break depends on the length of what was just taken out.
  const layout = printed.length === state.output.length && !printed.includes("[Function") ? printed : printed.replace(/\s+/g, " ");
  const text = [how, ...failures, state.refused, layout].join("\n");
  return text.length > 60 ? createHash("sha1").update(text).digest("base64") : text;
}

/** Runs the lines with the module `m`. `isSound` says whether they ended as the original's must. */
async function perform(lines, m, loader) {
  begin();
  const body = new AsyncFunction("m", "load", ...HELPERS, `"use strict";${lines.join("\n")}`);
  const { how, value } = await settle(body(m, async (file) => (await loader.load(file)).m, ...Object.values(helpers)));
  const isSound = how === "done" && !state.refused && !state.uncaught.length && state.output.length < MAX_OUTPUT;
  return { outcome: outcomeOf(how, value), isSound, stubs: [...state.stubs].sort() };
}

module.exports = { begin, helpers, loaderNamed, outcomeOf, perform, prepare, settle, skipWaits, state };
