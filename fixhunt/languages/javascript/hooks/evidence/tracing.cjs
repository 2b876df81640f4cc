// Hears the marks and comparisons of instrumented code, which guide the search for inputs.
"use strict";
const listeners = require("./listeners.cjs");

// A call that passes more marks is taken to hang. Unlike a time limit, this is the same in every scan.
const FUEL = 30_000;

const trace = {
  marks: new Set(),
  features: new Set(), // how each comparison came out
  operands: [], // text and numbers that were compared
  fuel: Infinity,
  spent: 0, // by all calls so far
  start() {
    if (this.fuel !== Infinity) this.spent += FUEL - this.fuel;
    Object.assign(this, { marks: new Set(), features: new Set(), operands: [], fuel: FUEL });
  },
};

const kindOf = (value) => (value === null ? "null" : typeof value);

function relation(left, right) {
  if (typeof left === "number" && typeof right === "number") return Math.max(-2, Math.min(2, Math.ceil(left - right)));
  if (kindOf(left) !== kindOf(right)) {
    const isSimple = Object(left) !== left && Object(right) !== right;
    return `${kindOf(left)} ${kindOf(right)} ${isSimple && left == right}`;
  }
  return left === right;
}

function compared(number, left, right) {
  const feature = `${number} ${relation(left, right)}`;
  if (!trace.features.has(feature)) trace.operands.push(left, right);
  trace.features.add(feature);
}

function pass(mark) {
  if (--trace.fuel < 0) throw new RangeError("This call takes too long.");
  trace.marks.add(+mark);
  return true;
}

const value = new Proxy(listeners(pass, compared), { set: (_, mark) => pass(mark) });
Object.defineProperty(globalThis, "_fixhunt_", { value });

module.exports = trace;
