// What Node gives one program: a console and timers of its own, and other objects on loan.
const { isBuiltin } = require("node:module");
const path = require("node:path");
const { format } = require("node:util");
const { Snapshot } = require("./snapshot.cjs");

const MAX_OUTPUT = 16 * 1024;
const MAX_TIMERS = 200;
const FILE = path.resolve("program.js");
// A function's name, a promise's inner state and the engine's quotes of the source change with harmless fixes.
const FUNCTION_NAME = /(?<=\[\w*Function)(?:: [^\]\n]*| \(anonymous\))/g;
const PROMISE_STATE = /(?<=Promise \{)[^}]*/g;
const QUOTED_SOURCE = /^.*(?= is not (?:a function|a constructor|iterable))| \(reading '.*'\)/gm;

const withoutIntrospection = (text) => text.replace(FUNCTION_NAME, "").replace(PROMISE_STATE, "").replace(QUOTED_SOURCE, "");

class Stop {
  constructor(ending, error = "") {
    Object.assign(this, { ending, error });
  }
}

class Host {
  output = "";
  stop = null;
  timedOut = false;
  loans = new Snapshot();
  #timers = new Set();
  #timersRun = 0;
  #now = 0;
  #own;

  constructor(enqueue) {
    this.#own = this.#ownGlobals(enqueue);
  }

  provide(name) {
    return this.#own[name] ?? this.#lend(globalThis[name]);
  }

  require = (name) => {
    if (!isBuiltin(name)) throw new Error(`Cannot find module '${name}'`);
    return this.#own[name.replace(/^node:/, "")] ?? this.#lend(require(name));
  };

  /** The task of the timer that is due first, without waiting for it. */
  nextTimer() {
    const [timer] = [...this.#timers].sort((a, b) => a.due - b.due);
    if (!timer || this.stop) return null;
    if (++this.#timersRun > MAX_TIMERS) this.#end("hang");
    this.#now = timer.due;
    if (timer.every) timer.due += timer.every;
    else this.#timers.delete(timer);
    return timer.task;
  }

  fail(error) {
    this.timedOut ||= error?.code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
    this.stop ??= this.timedOut ? new Stop("hang") : new Stop("error", `${error?.constructor?.name}`);
  }

  #lend(value) {
    this.loans.add(value, 1);
    return value;
  }

  #end(ending, error) {
    throw (this.stop ??= new Stop(ending, error));
  }

  #ownGlobals(enqueue) {
    const write = (text) => {
      if (this.output.length > MAX_OUTPUT) this.#end("hang");
      if (!this.stop) this.output += withoutIntrospection(String(text).slice(0, MAX_OUTPUT));
      return true;
    };
    const log = (...values) => void write(`${format(...values)}\n`);
    const quiet = () => {};
    const schedule = (task, delay, values, repeats) => {
      const wait = Math.max(Number(delay) || 1, 1);
      const timer = { task: () => task(...values), due: this.#now + wait, every: repeats && wait };
      this.#timers.add(timer);
      return timer;
    };
    const clear = (timer) => void this.#timers.delete(timer);
    return {
      __proto__: null,
      console: { log, info: log, debug: log, dir: log, table: log, error: quiet, warn: quiet, trace: quiet, assert: quiet },
      process: {
        platform: process.platform,
        argv: [process.execPath, FILE],
        env: {},
        cwd: () => path.dirname(FILE),
        stdout: { write },
        stderr: { write: quiet },
        nextTick: enqueue,
        exit: (status) => (status ? this.#end("error", "exit") : this.#end("ok")),
      },
      queueMicrotask: enqueue,
      setTimeout: (task, delay, ...values) => schedule(task, delay, values, false),
      setInterval: (task, delay, ...values) => schedule(task, delay, values, true),
      setImmediate: (task, ...values) => schedule(task, 1, values, false),
      clearTimeout: clear,
      clearInterval: clear,
      clearImmediate: clear,
    };
  }
}

/** Node loads its parts on first use, and one that a time-out interrupts stays broken. */
function preload(program) {
  for (const [, name] of program.matchAll(/(?:require\(|from|import\(?)\s*["'`]([\w:/]+)/g)) if (isBuiltin(name)) require(name);
  for (const [name] of program.matchAll(/\b\w+/g)) Reflect.get(globalThis, name);
}

module.exports = { Host, preload };
