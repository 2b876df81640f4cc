// Shapes: the types of inputs, as the examiner writes them (see evidence/shapes.py) or as inputs show them.
"use strict";

const UNKNOWN = { kind: "unknown" };
const COLLECTIONS = { "new Set": "set", "new Date": "date", "new Error": "error", "Promise.resolve": "promise" };

const optionsOf = (shape) => (shape.kind === "union" ? shape.options : shape.kind === "unknown" ? [] : [shape]);
const isGuess = (shape) => shape.kind === "guess";

/** The shape that takes what any of these does. Shapes of one kind are merged. */
function union(shapes) {
  const merged = new Map();
  for (const shape of shapes.flatMap(optionsOf)) {
    const id = shape.kind === "literal" || shape.kind === "instance" || shape.isExact ? JSON.stringify(shape) : shape.kind;
    merged.set(id, merged.has(id) ? merge(merged.get(id), shape) : shape);
  }
  // A guess gives way to whatever is known, unless that is only `null` or `undefined`.
  const isKnown = [...merged.values()].some((shape) => !isGuess(shape) && shape.kind !== "literal");
  const options = [...merged.values()].filter((shape) => !(isKnown && isGuess(shape)));
  return options.length > 1 ? { kind: "union", options } : options[0] || UNKNOWN;
}

function merge(one, other) {
  if (one.kind === "object") {
    const names = [...new Set([...one.members, ...other.members].map(([name]) => name))];
    const members = names.map((name) => {
      const found = [one, other].flatMap((shape) => shape.members.filter(([each]) => each === name));
      return [name, union(found.map(([, shape]) => shape)), found.length < 2 || found.some(([, , optional]) => optional)];
    });
    return { kind: "object", members };
  }
  const merged = { ...one, ...other, isWhole: one.isWhole && other.isWhole };
  for (const part of ["item", "key"]) if (one[part] && other[part]) merged[part] = union([one[part], other[part]]);
  return merged;
}

/** The shape that an input is evidence for. */
function shapeOf(input) {
  if (input === null) return { kind: "literal", value: null };
  if (typeof input === "number") return { kind: "number", isWhole: Number.isInteger(input) };
  if (typeof input !== "object") return { kind: typeof input };
  if (Array.isArray(input)) return { kind: "array", item: union(input.map(shapeOf)) };
  if (input.entries) return { kind: "object", members: input.entries.map(([key, value]) => [key, shapeOf(value), false]) };
  if ("callback" in input) return { kind: "function", item: UNKNOWN };
  if (input.instance) return { kind: "instance", name: input.instance };
  if (input.make === "new Set") return { kind: "set", item: union(input.from.map(shapeOf)) };
  if (input.make === "new Map") {
    const [key, item] = [0, 1].map((side) => union(input.from.map((pair) => shapeOf(pair[side]))));
    return { kind: "map", key, item };
  }
  if (COLLECTIONS[input.make]) return { kind: COLLECTIONS[input.make], item: shapeOf(input.from) };
  if (input.from) return { kind: "bytes", make: input.make };
  return { kind: "literal", value: input };
}

const KINDS = { record: "object", tuple: "array" };

/** The option of a shape that an input belongs to, or else the input's own shape. */
function narrowed(shape, input) {
  if (input && input.doubt) return shape.kind === "union" || shape.kind === "guess" ? shape : shapeOf(input);
  const own = shapeOf(input);
  const fitting = optionsOf(shape).filter((option) => (KINDS[option.kind] || option.kind) === own.kind);
  const literals = optionsOf(shape).filter((option) => option.kind === "literal");
  if (!fitting.length && literals.some((option) => option.value === input)) return shape;
  if (fitting.length > 1 && own.kind === "object") return shape; // a member can't change without the others
  return own.kind === "literal" ? (shape.kind === "unknown" ? own : shape) : fitting[0] || own;
}

module.exports = { UNKNOWN, narrowed, optionsOf, shapeOf, union };
