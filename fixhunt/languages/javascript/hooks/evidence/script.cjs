// Writes inputs and calls as the lines of a witness.
//
// An input is JSON. Text, finite numbers, booleans, null and arrays stand for themselves. The rest are:
//   { source }            this source, such as "undefined"
//   { source, doubt }     the same, where the project gives no evidence for its type
//   { entries }           a plain object, as pairs
//   { make, from }        a call with one argument, such as `new Set([1])`
//   { make, args }        a call of one of the project's constructors
//   { callback }          a function that prints its arguments and returns this input
//   { instance }          an object of the class with this name, which can't be written as it was
"use strict";

const NAME = /^[A-Za-z_$][\w$]*$/;
const UNDEFINED = { source: "undefined" };
// A witness uses these names itself.
const TAKEN = /^(?:m|show|showEach|spy|load|require|error|seed|console|process|fs|compile|arguments|result\d*)$/;

const member = (key) => (NAME.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`);
// A literal `__proto__` would set the prototype.
const keyOf = (key) => (key === "__proto__" ? '["__proto__"]' : NAME.test(key) ? key : JSON.stringify(key));

function sourceOf(input) {
  if (input === null || typeof input !== "object") return JSON.stringify(input);
  if (Array.isArray(input)) return `[${input.map(sourceOf).join(", ")}]`;
  if (input.entries) {
    const members = input.entries.map(([key, value]) => `${keyOf(key)}: ${sourceOf(value)}`);
    return members.length ? `{ ${members.join(", ")} }` : "{}";
  }
  if (input.make) return `${input.make}(${(input.args || [input.from]).map(sourceOf).join(", ")})`;
  if ("callback" in input) return `spy(${sourceOf(input.callback).replace(/^undefined$/, "")})`;
  return input.source;
}

const isMutable = (input) => Array.isArray(input) || Boolean(input && (input.entries || input.make));

/** Gives each mutable argument a variable, so that it can be shown afterwards. `taken` gains their names. */
function bind(inputs, names, taken) {
  const variables = [];
  const args = inputs.map((input, index) => {
    if (!isMutable(input)) return sourceOf(input);
    const base = NAME.test(names[index] || "") && !TAKEN.test(names[index]) ? names[index] : "input";
    let name = base;
    for (let number = 2; taken.has(name); number++) name = base + number;
    taken.add(name);
    variables.push([name, sourceOf(input)]);
    return name;
  });
  return { variables, args: args.join(", ") };
}

// How to show a call, by what the original gave. Each fails or prints otherwise if it gives another kind.
const SHOWING = {
  value: (call) => `show(${call});`,
  throws: (call) => `try { show(${call}); } catch (error) { console.log("throws", error); }`,
  promise: (call) => `await ${call}.then(show, (error) => console.log("rejects", error));`,
  iterator: (call) => `await showEach(${call}).catch((error) => console.log("throws", error));`,
};

module.exports = { SHOWING, UNDEFINED, bind, member, sourceOf };
