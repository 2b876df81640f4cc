// Makes and varies inputs within a shape. Edges come often: empty, one, duplicates, a constant's neighbours.
//
// A context has `random`; the function's `words`, `numbers` and `patterns`, nearest first; `used`, the text and
// numbers of this case so far; `names`, the words in the inputs that are being varied; `sweep`, which counts the
// fresh tries; and `construct`, which gives an instance of one of the project's classes.
"use strict";
const { UNDEFINED, sourceOf } = require("./script.cjs");
const { UNKNOWN, narrowed, optionsOf, shapeOf } = require("./shapes.cjs");
const { EDGES: EDGE_TEXTS, makeText, varyText } = require("./texts.cjs");

/** No input of this shape can be written. */
class Unmakeable extends Error {}

/** Choices that are the same in every scan. */
class Random {
  constructor(text) {
    this.state = [...text].reduce((hash, character) => (hash * 31 + character.codePointAt(0)) % 2147483646, 7) + 1;
  }

  fraction() {
    this.state = (this.state * 48271) % 2147483647;
    return this.state / 2147483647;
  }

  below = (limit) => Math.floor(this.fraction() * limit);
  chance = (share) => this.fraction() < share;
  pick = (items) => items[this.below(items.length)];
  early = (items) => items[Math.floor(this.fraction() ** 2.5 * items.length)];
}

const WHOLE = [0, 1, 2, 3, -1, 1, 2, 0, 5, 10, 4, 7, -2, 9, 100, -10, 25, 1000, 1234];
const FRACTIONS = [0.5, 1.5, 2.5, -0.5, -1.5, 0.1, 19.99];
const EDGE_NUMBERS = [0, 1, -1, 2, 10, 100, 1000, 2 ** 32 + 1, ...FRACTIONS];
const DATES = [0, 951782400000, 1704067199000, 1704067200000, 1700000000000, 1720000000000, 1699990000000];
const FUNCTIONS = ["(value) => value", "() => true", "() => false", "(a, b) => a + b", "(a, b) => (a > b) - (a < b)"];
const [NUMBER, STRING] = [{ kind: "number" }, { kind: "string" }];
const SIMPLE = [NUMBER, STRING, STRING, { kind: "boolean" }, { kind: "literal", value: null }, { kind: "literal", value: UNDEFINED }];
const ANY = { kind: "any" };
const MAX_DEPTH = 4;
const SWEEP = EDGE_TEXTS.length;

function makeNumber(shape, { random, numbers }) {
  const choice = random.below(10);
  if (choice < 4 && numbers.length) {
    const near = random.early(numbers) + random.pick([0, 0, 1, -1]);
    const number = random.chance(0.15) ? near * random.pick([-1, 2, 1.5, 10]) : near;
    return (shape.isWhole ? Math.trunc(number) : number) || 0;
  }
  return choice === 4 && !shape.isWhole ? random.pick(FRACTIONS) : random.early(WHOLE);
}

/** Often one that the case has already, since ties and matches decide so much. */
function reused(kind, context, makeNew) {
  const earlier = context.used.filter((each) => typeof each === kind);
  const input = earlier.length && context.random.chance(0.3) ? context.random.pick(earlier) : makeNew();
  context.used.push(input);
  return input;
}

function makeList(item, context, depth) {
  const { random, numbers } = context;
  const near = numbers.length && random.chance(0.1) ? Math.trunc(random.early(numbers)) + random.below(2) : -1;
  const usual = depth >= MAX_DEPTH ? 0 : random.pick(depth > 1 ? [0, 1, 1, 2] : [0, 1, 1, 2, 2, 3, 3, 4, 6]);
  const items = [];
  for (let left = near >= 0 && near <= 20 && !depth ? near : usual; left > 0; left--) {
    items.push(items.length && random.chance(0.15) ? random.pick(items) : make(item, context, depth + 1));
  }
  return items;
}

const unique = (pairs) => [...new Map(pairs)];

function makeKey(shape, context) {
  if (shape && shape.kind !== "string" && shape.kind !== "unknown") return String(make(shape, context));
  const { random, words } = context;
  const names = [...context.names, ...words].filter((word) => /^[\w.-]+$/.test(word) && word !== "__proto__");
  return reused("string", context, () => (names.length && random.chance(0.5) ? random.early(names) : random.pick([..."abc"])));
}

/** Undefined if the shape can't be made, as with an optional member of a class that isn't at hand. */
function tryToMake(shape, context, depth) {
  try {
    return make(shape, context, depth);
  } catch (error) {
    if (error instanceof Unmakeable) return undefined;
    throw error;
  }
}

function makeObject(shape, context, depth) {
  const share = depth >= MAX_DEPTH ? 0 : context.random.pick([0.2, 0.5, 0.9]);
  const entries = shape.members.map(([name, member, optional]) => {
    if (!optional) return [name, make(member, context, depth + 1)];
    if (!context.random.chance(share)) return [name, undefined];
    return [name, shape.isExact && context.random.chance(0.08) ? UNDEFINED : tryToMake(member, context, depth + 1)];
  });
  return { entries: entries.filter(([, value]) => value !== undefined) };
}

function makeAny(context, depth) {
  const containers = depth < 2 ? [{ kind: "array", item: ANY }, { kind: "record", item: ANY }] : [];
  return make(context.random.pick([...SIMPLE, ...containers]), context, depth);
}

const GUESSES = [
  ["a number", { kind: "number", isWhole: true }],
  ["text", STRING],
  ["an array", { kind: "array", item: { kind: "number", isWhole: true } }],
];

/** The same kind for a whole call, since a mix of types is the least likely use. */
function makeGuess({ name }, context, depth) {
  const [what, shape] = (context.guess ||= context.random.early(GUESSES));
  return { source: sourceOf(make(shape, context, depth)), doubt: `\`${name}\` is ${what}` };
}

function makeFunction({ item = UNKNOWN }, context, depth) {
  if (item.kind === "unknown" && context.random.chance(0.4)) return { source: context.random.pick(FUNCTIONS) };
  if (item.kind === "boolean" && context.random.chance(0.4)) return { source: "(value) => value > 1" };
  if (item.kind === "unknown") return { callback: context.random.pick([UNDEFINED, 1, 0]) };
  return { callback: make(item, context, depth + 1) };
}

function makeOption({ options }, context, depth) {
  const start = context.random.below(options.length);
  for (let offset = 0; offset < options.length; offset++) {
    const input = tryToMake(options[(start + offset) % options.length], context, depth);
    if (input !== undefined) return input;
  }
  throw new Unmakeable(options[0].name);
}

/** The first tries go through the edges in turn, so that none is left to chance. */
function edgeOr(edges, context, makeOther) {
  const isEdge = context.sweep < SWEEP * 2 && (context.sweep < SWEEP || context.random.chance(0.5));
  return isEdge ? edges[context.sweep % edges.length] : makeOther();
}

const edgeNumbers = (shape) => (shape.isWhole ? EDGE_NUMBERS.filter(Number.isInteger) : EDGE_NUMBERS);

const MAKERS = {
  number: (shape, context) => edgeOr(edgeNumbers(shape), context, () => reused("number", context, () => makeNumber(shape, context))),
  string: (shape, context) => edgeOr(EDGE_TEXTS, context, () => reused("string", context, () => makeText(shape, context))),
  boolean: (_, { random }) => random.chance(0.5),
  bigint: (_, context) => ({ source: `${BigInt(makeNumber({ isWhole: true }, context))}n` }),
  literal: (shape) => shape.value,
  // Something that is only passed along, such as an item of a list. Numbers are the least surprising.
  unknown: (_, { random }) => random.early([1, 2, 3, 0, 10]),
  any: (_, context, depth) => makeAny(context, depth),
  guess: makeGuess,
  union: makeOption,
  array: (shape, context, depth) => makeList(shape.item, context, depth),
  tuple: (shape, context, depth) => shape.items.map((item) => make(item, context, depth + 1)),
  object: makeObject,
  record: (shape, context, depth) => ({
    entries: unique(makeList(shape.item, context, depth).map((value) => [makeKey(shape.key, context), value])),
  }),
  set: (shape, context, depth) => ({ make: "new Set", from: makeList(shape.item, context, depth) }),
  map: (shape, context, depth) => ({
    make: "new Map",
    from: makeList({ kind: "tuple", items: [shape.key, shape.item] }, context, depth),
  }),
  function: makeFunction,
  promise: (shape, context, depth) => ({ make: "Promise.resolve", from: make(shape.item, context, depth + 1) }),
  date: (_, { random }) => ({ make: "new Date", from: random.pick(DATES) }),
  error: (_, context) => ({ make: "new Error", from: makeText(STRING, context) }),
  regexp: (_, { random }) => ({ source: random.pick(["/a/", "/a/g", "/\\d+/", "/^$/", "/[a-z]/i"]) }),
  bytes: (shape, context, depth) => ({
    make: shape.make || "Buffer.from",
    from: makeList({ kind: "number", isWhole: true }, context, depth).map((number) => number & 255),
  }),
  instance: (shape, context, depth) => context.construct(shape.name, depth + 1),
};

function make(shape, context, depth = 0) {
  if (depth > 2 * MAX_DEPTH) throw new Unmakeable("a recursive type");
  return MAKERS[shape.kind](shape, context, depth);
}

function varyList(items, item, context) {
  const { random } = context;
  const at = random.below(items.length);
  const changed = [...items];
  const changes = [
    () => changed.splice(random.below(items.length + 1), 0, make(item, context, 1)),
    () => changed.splice(at, 1, vary(items[at], item, context)),
    () => changed.splice(at, 1, vary(items[at], item, context)),
    () => changed.splice(at, 1, vary(items[at], item, context)),
    () => changed.splice(at, 1),
    () => changed.splice(at + 1),
    () => changed.push(items[at]),
    () => changed.reverse(),
  ];
  (items.length ? random.pick(changes) : changes[0])();
  return changed.slice(0, 30);
}

function varyObject({ entries }, shape, context) {
  const { random } = context;
  const members = shape.members || [...entries.map(([key]) => key), makeKey(shape.key, context)].map((key) => [key, shape.item, true]);
  if (!members.length) return { entries };
  const present = members.filter(([name]) => entries.some(([key]) => key === name));
  const [name, member, optional] = random.pick(present.length && random.chance(0.6) ? present : members);
  const old = entries.find(([key]) => key === name);
  if (old && optional && random.chance(0.25)) return { entries: entries.filter((entry) => entry !== old) };
  return { entries: unique([...entries, [name, old ? vary(old[1], member, context) : make(member, context, 1)]]) };
}

/** An input like this one, with one small change. */
function vary(input, whole, context) {
  const { random } = context;
  if (optionsOf(whole).length && random.chance(0.15)) return make(whole, context, 1);
  const shape = narrowed(whole, input);
  // Such as `undefined` for an optional member, which has no parts to change.
  if (shapeOf(input).kind === "literal") return make(shape, context, 1);
  if (shape.kind === "string") return varyText(input, context);
  if (shape.kind === "boolean") return !input;
  if (shape.kind === "number" && random.chance(0.6)) return random.pick([input + 1, input - 1, -input, input * 2]) || 0;
  if (shape.kind === "array") return varyList(input, shape.item, context);
  if (shape.kind === "object" || shape.kind === "record") return varyObject(input, shape, context);
  if (shape.kind === "set") return { ...input, from: varyList(input.from, shape.item, context) };
  return make(shape, context, 1);
}

/** A recorded input, with new objects in place of the instances that can't be written as they were. */
function completed(input, context) {
  if (input === null || typeof input !== "object") return input;
  if (Array.isArray(input)) return input.map((item) => completed(item, context));
  if (input.instance) return context.construct(input.instance, 1);
  if (input.entries) return { entries: completed(input.entries, context) };
  return input.from ? { ...input, from: completed(input.from, context) } : input;
}

module.exports = { Random, SWEEP, Unmakeable, completed, make, tryToMake, vary };
