// Tries a few calls one after another, and writes the lines that make them again.
//
// A step is a `callable` with `inputs`, and the `holder` that it is called on: "m", or an earlier result's name.
"use strict";
const { EventEmitter } = require("events");
const { Stream } = require("stream");
const { types } = require("util");
const { doubtAbout } = require("./arguments.cjs");
const { isDeliberate } = require("./guard.cjs");
const { SHOWING, bind } = require("./script.cjs");
const { begin, helpers, settle, state } = require("./stage.cjs");
const trace = require("./tracing.cjs");

const isIterator = (value) => Object(value) === value && typeof value.next === "function" && (Symbol.iterator in value || Symbol.asyncIterator in value);
const isPlain = (value) => Array.isArray(value) || (Object(value) === value && Object.getPrototypeOf(value) === Object.prototype);

function callOf({ holder, callable: { path, kind } }, args) {
  if (kind === "get") return holder + path;
  if (kind === "set") return `(${holder}${path} = ${args || "undefined"})`;
  return `${kind === "new" ? "new " : ""}${holder}${path}(${args})`;
}

async function drain(iterator) {
  let left = 30;
  for await (const _ of iterator) if (!--left) break;
}

class Episode {
  constructor(m, catalog, classes) {
    Object.assign(this, { catalog, steps: [], lines: [], closing: [], doubt: "", failure: "" });
    this.scope = new Map([["m", m], ["spy", (value) => () => value], ["show", helpers.show]]);
    this.imported = [...classes].filter(([, { line }]) => line);
    for (const [name, { value }] of this.imported) this.scope.set(name, value);
    this.taken = new Set();
    this.holders = new Map(); // the callables of each result that has some
    this.marks = new Set();
    this.features = new Set();
    this.operands = [];
    begin();
  }

  /** All lines so far, after the imports that they need. */
  script() {
    const lines = [...this.lines, ...this.closing];
    const needed = this.imported.filter(([name]) => lines.some((line) => line.includes(`new ${name}(`)));
    return [...needed.map(([, { line }]) => line), ...lines];
  }

  evaluate(source) {
    return new Function(...this.scope.keys(), `"use strict";return ${source};`)(...this.scope.values());
  }

  /** Makes the call. If the original can't take it, the episode is over and ends before it. */
  async take(step) {
    if (this.failure || !this.scope.has(step.holder)) return;
    const { about } = step.callable;
    const { variables, args } = bind(step.inputs, about.parameters.map((parameter) => parameter.name), this.taken);
    const call = callOf(step, args);
    trace.start();
    const { showing, value, error } = await this.observe(variables, call);
    this.operands.push(...trace.operands);
    if (trace.fuel < 0) this.failure = "takes too long";
    else if (state.refused) this.failure = state.refused;
    else if (!showing) this.failure = "never ends";
    else if (state.uncaught.length || (error && !isDeliberate(error[0]))) this.failure = "fails on every input that was tried";
    if (this.failure) return;
    for (const mark of trace.marks) this.marks.add(mark);
    for (const feature of trace.features) this.features.add(feature);
    this.steps.push(step);
    this.doubt ||= doubtAbout(step.inputs);
    this.lines.push(...variables.map(([name, source]) => `const ${name} = ${source};`));
    this.closing.push(...variables.map(([name]) => `show(${name});`));
    this.write(call, showing, error ? undefined : value, variables.map(([name]) => name));
  }

  async observe(variables, call) {
    let value;
    try {
      for (const [name, source] of variables) this.scope.set(name, this.evaluate(source));
    } catch (error) {
      return { showing: "throws", error: [new ReferenceError("The input can't be built.")] };
    }
    try {
      value = this.evaluate(call);
    } catch (error) {
      return { showing: "throws", error: [error] };
    }
    const showing = types.isPromise(value) ? "promise" : isIterator(value) ? "iterator" : "value";
    const ending = await settle(showing === "promise" ? value : showing === "iterator" ? drain(value) : Promise.resolve());
    if (ending.how === "failed") return { showing, error: [ending.value] };
    return ending.how === "done" ? { showing, value: showing === "value" ? value : ending.value } : {};
  }

  write(call, showing, value, variables) {
    const isKnown = [...this.holders.keys()].some((name) => this.scope.get(name) === value);
    const offered = isKnown ? [] : this.catalog.offeredBy(value);
    // A result that is no longer a copy looks the same, until its caller changes it.
    const alike = variables.find((name) => isPlain(value) && Array.isArray(value) === Array.isArray(this.scope.get(name)));
    if (!offered.length && !(alike && showing === "value")) {
      this.lines.push(SHOWING[showing](call));
      return;
    }
    const count = [...this.scope.keys()].filter((name) => /^result\d*$/.test(name)).length;
    const name = count ? `result${count + 1}` : "result";
    this.scope.set(name, value);
    this.lines.push(`const ${name} = ${showing === "promise" ? `await ${call}.then((value) => value)` : call};`);
    if (!offered.length) {
      this.lines.push(`show(${name});`, `show(${name} === ${alike});`);
      return;
    }
    // What an object tells its listeners is part of what it does.
    if (value instanceof EventEmitter && !(value instanceof Stream)) {
      this.lines.push(`${name}.emit = new Proxy(${name}.emit, { apply: (emit, self, given) => (show({ given }), emit.apply(self, given)) });`);
    }
    this.holders.set(name, offered);
    this.closing.push(`show(${name});`);
    if (typeof value[Symbol.iterator] === "function" && !Array.isArray(value)) this.closing.push(SHOWING.iterator(name));
  }
}

module.exports = { Episode };
