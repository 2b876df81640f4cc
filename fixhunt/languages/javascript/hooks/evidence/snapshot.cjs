// Describes a value as text without running any of the project's code: no getter, trap or iterator.
"use strict";
const { tmpdir } = require("os");
const { Stream } = require("stream");
const { types } = require("util");

// Taken now, since tests replace such things with mocks.
const { getOwnPropertyDescriptor, getPrototypeOf, ownKeys } = Reflect;
const { stringify } = JSON;
const { isArray } = Array;
const eachOfMap = Map.prototype.forEach;
const eachOfSet = Set.prototype.forEach;
const { getTime } = Date.prototype;
const getter = (type, name) => getOwnPropertyDescriptor(type.prototype, name).get;
const sourceOf = getter(RegExp, "source");
const hrefOf = getter(URL, "href");
const FLAGS = { g: "global", i: "ignoreCase", m: "multiline", s: "dotAll", u: "unicode", y: "sticky" };

const MAX_PARTS = 3000;
const MAX_DEPTH = 12;
const started = Date.now();
const DAY = 86_400_000;
const ROOT = process.env.FIXHUNT_TOP || process.cwd();
const escaped = (text) => text.replace(/\W/g, "\\$&");
const UNSTEADY = new RegExp(
  [
    `${escaped(tmpdir())}/[^\\s/'"]+`,
    `${new Date(started).toISOString().slice(0, 7)}-\\d\\dT[\\d:.]+Z?`,
    "[\\da-f]{8}(?:-[\\da-f]{4}){3}-[\\da-f]{12}",
    "(?<=\\.[cm]?[jt]sx?):\\d+:\\d+",
    "(?<=/copy-)\\d{3}\\b", // in the path of a copy that is not mounted
    "(?<=localhost|127\\.0\\.0\\.1|\\[::1?\\]):\\d{5}",
  ].join("|"),
  "g",
);
// The state of these belongs to Node or to a test runner, and holds ids and timings.
const FOREIGN = /^(?:Timeout|Immediate|Server|Agent|ChildProcess|Worker|Module|process|Test|TestContext|ExecutionContext|Window|Console)$/;

/** The text without what differs from run to run by itself. */
const steady = (text) => text.split(ROOT).join(".").replace(UNSTEADY, "<varies>");

/** A pattern's source, less the ways to spell it that mean the same. */
function plainPattern(source) {
  const spelled = source.replace(/\[0-9\]/g, "\\d").replace(/\[\^0-9\]/g, "\\D");
  return spelled.replace(/\\(.)|(\[(?:\\.|[^\]\\])*\])/g, (whole, escape, set) => {
    if (set) return set.replace(/\\(.)/g, (inner, character) => (/[\w\\\]^-]/.test(character) ? inner : character));
    return /[\w\\^$.*+?()[{|]/.test(escape) ? whole : escape;
  });
}

/** A data property of the object or its prototypes. */
function peek(object, key) {
  for (let holder = object; holder && !types.isProxy(holder); holder = getPrototypeOf(holder)) {
    const found = getOwnPropertyDescriptor(holder, key);
    if (found) return found.value;
  }
  return undefined;
}

function className(object) {
  const name = peek(peek(getPrototypeOf(object), "constructor"), "name");
  return typeof name === "string" ? name : "";
}

const flagsOf = (pattern) => Object.keys(FLAGS).filter((flag) => getter(RegExp, FLAGS[flag]).call(pattern)).join("");
const isNow = (time) => Math.abs(time - started) < DAY;

function primitive(value) {
  if (typeof value === "string") return stringify(value.length > 6 ? steady(value) : value);
  if (typeof value === "number") return isNow(value) || isNow(value * 1000) ? "<now>" : `${value}`;
  return typeof value === "bigint" ? `${value}n` : String(value);
}

/** What a built-in kind of object holds outside its properties. */
function contents(object, part) {
  const parts = [];
  if (types.isMap(object)) eachOfMap.call(object, (value, key) => parts.push(part(key), part(value)));
  else if (types.isSet(object)) eachOfSet.call(object, (value) => parts.push(part(value)));
  else if (types.isDate(object)) parts.push(primitive(getTime.call(object)));
  else if (types.isRegExp(object)) parts.push(plainPattern(sourceOf.call(object)), flagsOf(object));
  else if (types.isNativeError(object)) parts.push(part(peek(object, "message")), part(peek(object, "cause")));
  else if (isArray(object)) parts.push(object.length);
  else if (object instanceof URL) parts.push(primitive(hrefOf.call(object)));
  else if (types.isStringObject(object)) parts.push(String.prototype.valueOf.call(object));
  else if (types.isNumberObject(object)) parts.push(Number.prototype.valueOf.call(object));
  return parts;
}

/** Gives the text, and adds the number of its parts to `cost.parts`. */
function snapshot(top, cost) {
  const seen = new Map();
  let left = MAX_PARTS;

  function describe(value, depth) {
    if (left-- <= 0) return "…";
    if (Object(value) !== value) return primitive(value);
    if (types.isProxy(value)) return "<proxy>";
    if (typeof value === "function") return "<function>";
    if (seen.has(value)) return `<again ${seen.get(value)}>`;
    seen.set(value, seen.size);
    const name = className(value);
    if (types.isArrayBufferView(value)) {
      return `${name}(${Buffer.from(value.buffer, value.byteOffset, Math.min(value.byteLength, 4096)).toString("hex")})`;
    }
    const isOpaque = types.isPromise(value) || types.isModuleNamespaceObject(value) || FOREIGN.test(name);
    if (isOpaque || depth > MAX_DEPTH || getOwnPropertyDescriptor(value, "globalThis")) return `<${name}>`;
    const isStream = value instanceof Stream;
    const parts = contents(value, (inner) => (left > 0 ? describe(inner, depth + 1) : ""));
    for (const key of ownKeys(value)) {
      if (left <= 0) break;
      const found = getOwnPropertyDescriptor(value, key);
      if (!found.enumerable || key === "stack") continue;
      if (isStream && (typeof key !== "string" || key[0] === "_" || Object(found.value) === found.value)) continue;
      parts.push(`${String(key)}:${"value" in found ? describe(found.value, depth + 1) : "<accessor>"}`);
    }
    return `${name}{${parts.join()}}`;
  }

  try {
    return describe(top, 0);
  } catch (error) {
    return "<unreadable>";
  } finally {
    cost.parts += MAX_PARTS - Math.max(left, 0);
  }
}

/** The value as an input for a new call, in the form that `script.cjs` describes. Undefined if it is large. */
function asInput(top) {
  let left = 120;

  function convert(value) {
    if (left-- <= 0 || (typeof value === "string" && value.length > 1000)) throw new RangeError("too large");
    if (value === null || typeof value === "string" || typeof value === "boolean") return value;
    if (typeof value === "number") return Number.isFinite(value) ? value : { source: `${value}` };
    if (typeof value === "symbol") return { source: "Symbol()" };
    if (Object(value) !== value) return { source: primitive(value) };
    if (types.isProxy(value)) return { instance: "Proxy" };
    if (typeof value === "function") return { callback: { source: "undefined" } };
    const own = (key) => convert(getOwnPropertyDescriptor(value, key).value);
    if (isArray(value)) return Object.keys(value).map(own);
    if (types.isDate(value)) return { make: "new Date", from: convert(getTime.call(value)) };
    if (types.isRegExp(value)) return { source: `/${sourceOf.call(value)}/${flagsOf(value)}` };
    if (types.isNativeError(value)) return { make: "new Error", from: convert(peek(value, "message")) };
    if (types.isMap(value)) return { make: "new Map", from: [...Map.prototype.entries.call(value)].map(convert) };
    if (types.isSet(value)) return { make: "new Set", from: [...Set.prototype.values.call(value)].map(convert) };
    const name = className(value);
    if (types.isUint8Array(value)) {
      const bytes = [...Uint8Array.prototype.values.call(value.length > left ? convert((left = 0)) : value)];
      return { make: name === "Buffer" ? "Buffer.from" : "new Uint8Array", from: bytes };
    }
    if (name && name !== "Object") return { instance: name };
    return { entries: Object.keys(value).map((key) => [key, own(key)]) };
  }

  try {
    return convert(top);
  } catch (error) {
    return undefined;
  }
}

module.exports = { asInput, className, peek, plainPattern, snapshot, steady };
