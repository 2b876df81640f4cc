// What importing a module leaves behind, as lines that each show one small part of it.
"use strict";
const { inspect } = require("util");
const { attempt } = require("./callables.cjs");
const { member } = require("./script.cjs");

const MAX_EXPORTS = 300;
const BUILT_INS = ["Array", "Object", "String", "Number", "Function", "Promise", "Map", "Set", "Math", "JSON", "Symbol", "Reflect"];
const SHARED = ["globalThis", "process.env", ...BUILT_INS, ...BUILT_INS.slice(0, 8).map((name) => `${name}.prototype`)];
const EVENTS = ["exit", "beforeExit", "SIGINT", "SIGTERM", "warning"];

const keysOf = (value) => (Object(value) === value ? Object.keys(value).filter((key) => key !== "__esModule").slice(0, MAX_EXPORTS) : []);
const isPlain = (value) => Object(value) === value && [null, Object.prototype].includes(Object.getPrototypeOf(value));

/** An expression for each export. A plain object is taken apart, so that a new member is no difference. */
function exportsOf(value, path, depth = 0) {
  if (depth > 1 || !(typeof value === "function" || isPlain(value) || !depth) || Array.isArray(value) || Object(value) !== value) {
    return [typeof value === "function" ? `typeof ${path}` : path];
  }
  const members = keysOf(value).flatMap((key) => exportsOf(attempt(() => value[key]), path + member(key), depth + 1));
  if (typeof value === "function") return [`typeof ${path}`, ...members];
  return members.length || !depth ? members.slice(0, MAX_EXPORTS) : [path];
}

/** What the process shares among its modules, by the expression that reads it. */
function sharedState() {
  const found = new Map(EVENTS.map((event) => [`process.listenerCount("${event}")`, process.listenerCount(event)]));
  for (const path of SHARED) {
    const holder = new Function(`return ${path}`)();
    for (const key of Object.getOwnPropertyNames(holder)) {
      const property = Object.getOwnPropertyDescriptor(holder, key);
      // Node defines many globals when they are first read.
      found.set(path + member(key), "value" in property ? property.value : sharedState);
    }
  }
  return found;
}

function changedSince(before) {
  const isChanged = ([path, value]) => value !== sharedState && before.get(path) !== sharedState && !Object.is(before.get(path), value);
  const changed = [...sharedState()].filter(isChanged).slice(0, 50);
  return changed.map(([path, value]) => (typeof value === "function" ? `typeof ${path}` : path));
}

/** What can be read of a module without changing it, by the path from the module. */
function readings(m, { readers }, words) {
  const found = new Map();
  const read = (path, action) => found.set(path, attempt(() => inspect(action(), { depth: 9, customInspect: false })));
  for (const key of keysOf(m)) {
    read(member(key), () => m[key]);
    if (readers[key] === 0) read(`${member(key)}()`, () => m[key]());
    for (const word of readers[key] === 1 ? words : []) read(`${member(key)}(${JSON.stringify(word)})`, () => m[key](word));
  }
  if (!isPlain(m)) read("", () => m);
  return found;
}

/** Imports the module's dependencies one by one, and then the module. Gives lines on what later imports changed. */
async function registrations(job, loader) {
  const earlier = [];
  for (const dependency of job.dependencies) {
    const { m } = await loader.load(`./${dependency.module}`).catch(() => ({}));
    if (m) earlier.push([dependency, m, readings(m, dependency, job.registered)]);
  }
  await loader.load(`./${job.module}`);
  return earlier.flatMap(([dependency, m, before]) => {
    const changed = [...readings(m, dependency, job.registered)].filter(([path, text]) => text && before.get(path) !== text);
    const file = JSON.stringify(`./${dependency.module}`);
    return changed.slice(0, 20).map(([path]) => `show((await load(${file}))${path});`);
  });
}

module.exports = { changedSince, exportsOf, registrations, sharedState };
