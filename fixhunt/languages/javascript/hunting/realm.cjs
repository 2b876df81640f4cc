// A set of built-ins for programs to run in. Making one costs more than most programs do, so it serves until one changes it.
const vm = require("node:vm");
const { Snapshot } = require("./snapshot.cjs");

const BUILT_IN = vm.runInNewContext("Object.getOwnPropertyNames(globalThis)").filter((name) => name !== "console");
const FROM_NODE = Object.getOwnPropertyNames(globalThis).filter((name) => name !== "global" && !BUILT_IN.includes(name));
// Too slow to look at after each program.
const UNWATCHED = /\b(?:global|globalThis|Intl|WebAssembly|Atomics|DataView|FinalizationRegistry)\b/;
// How a stand-in provides its names. Those are easy to take away again.
const ADDS_GLOBALS = /^Object\.assign\(globalThis, \{/m;
const CALL = new vm.Script("__call()");
// A function's text and a stack trace change with any fix.
const PREPARE = new vm.Script(`
  Error.stackTraceLimit = 0;
  Object.defineProperty(Function.prototype, "toString", { value: () => "function" });
  globalThis.global = globalThis;
  ({
    builtIn: (name) => globalThis[name],
    forget: (name) => delete globalThis[name],
    unnamed: [Function.prototype, [].values(), new Map().keys(), new Set().keys(), function* () {}, async () => {}],
    newModule: () => ({ exports: {} }),
    enqueue: (task, ...values) => void Promise.resolve().then(() => task(...values)),
  })`);

class Realm {
  #snapshot = new Snapshot();
  #task;
  #names;

  /** `provide` gives the running program's own console, timers and the like, by name. */
  constructor(provide) {
    const globals = Object.defineProperty({}, "__call", { value: () => this.#task() });
    for (const name of FROM_NODE) {
      const set = (value) => Object.defineProperty(globals, name, { value, writable: true });
      Object.defineProperty(globals, name, { get: () => provide(name), set, configurable: true });
    }
    this.context = vm.createContext(globals, { microtaskMode: "afterEvaluate" });
    this.helpers = PREPARE.runInContext(this.context);
    this.#names = new Set(Object.keys(globals));
    this.#snapshot.add(globals, 0);
    const named = BUILT_IN.filter((name) => !UNWATCHED.test(name)).map(this.helpers.builtIn);
    for (const object of [...named, ...this.helpers.unnamed]) this.#snapshot.add(object, Infinity);
  }

  /** Under a time limit, and with the microtasks that follow from it. */
  call(task, timeout) {
    this.#task = task;
    CALL.runInContext(this.context, { timeout, displayErrors: false });
  }

  /** False if it can't serve another program. */
  cleanUpAfter(program) {
    const added = ADDS_GLOBALS.test(program) ? Object.keys(this.context).filter((name) => !this.#names.has(name)) : [];
    added.forEach(this.helpers.forget);
    return !UNWATCHED.test(program.replace(ADDS_GLOBALS, "")) && this.#snapshot.intact;
  }
}

module.exports = { Realm };
