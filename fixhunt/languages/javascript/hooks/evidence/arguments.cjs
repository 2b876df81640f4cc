// Chooses the arguments of a call, from the evidence that the project gives for each parameter.
"use strict";
const { Unmakeable, completed, make, tryToMake, vary } = require("./inputs.cjs");
const { UNDEFINED, sourceOf } = require("./script.cjs");
const { shapeOf, union } = require("./shapes.cjs");

/** The parameters, each with the shape that it takes: the declared one, or else all that is known of it. */
function parametersOf(about) {
  about.shaped ||= about.parameters.map((parameter, index) => {
    const seeds = about.seeds || [];
    const given = seeds.flatMap((inputs) => inputs.slice(index, parameter.isRest ? undefined : index + 1));
    const shown = given.filter((input) => sourceOf(input) !== "undefined").map(shapeOf);
    const isVague = !parameter.isDeclared || parameter.shape.kind === "unknown";
    const shape = isVague ? union([parameter.shape, ...shown]) : parameter.shape;
    const isOptional = parameter.isOptional || (isVague && seeds.some((inputs) => inputs.length <= index));
    return { ...parameter, shape, isOptional, given };
  });
  return about.shaped;
}

class Chooser {
  constructor(random, constructors, literals) {
    Object.assign(this, { random, constructors, literals, used: [], sweep: Infinity, learned: { string: [], number: [] } });
  }

  /** Remembers what the code compared, since an input that equals it takes another branch. */
  learn(operands) {
    for (const operand of operands) {
      const known = this.learned[typeof operand];
      const isUsable = typeof operand === "string" ? operand.length < 40 : Math.abs(operand === Object(operand) || !known ? NaN : operand) < 1e15;
      if (isUsable && known.length < 60 && !known.includes(operand)) known.push(operand);
    }
  }

  context(about, inputs = []) {
    const isWide = this.random.chance(0.4);
    const pool = (name, learned = []) => (isWide || !about[name].length ? [...this.literals[name], ...about[name], ...learned] : about[name]);
    return {
      random: this.random,
      used: this.used,
      names: [...new Set(textsIn(inputs).join(" ").match(/\w+/g))].slice(0, 30),
      sweep: this.sweep,
      words: pool("words", this.learned.string),
      numbers: pool("numbers", this.learned.number),
      patterns: pool("patterns"),
      construct: (name, depth) => this.construct(name, depth),
    };
  }

  construct(name, depth) {
    const constructor = this.constructors.get(name);
    if (!constructor || depth > 4) throw new Unmakeable(name);
    const inputs = this.fresh(constructor.about, depth);
    if (doubtAbout(inputs)) throw new Unmakeable(name);
    return { make: constructor.make, args: inputs };
  }

  one(parameter, context, depth) {
    if (parameter.given.length && this.random.chance(0.25)) return completed(this.random.pick(parameter.given), context);
    if (!parameter.isOptional) return make(parameter.shape, context, depth);
    const input = tryToMake(parameter.shape, context, depth);
    return input === undefined ? UNDEFINED : input;
  }

  fresh(about, depth = 0) {
    const { random } = this;
    const context = this.context(about);
    if (about.seeds && about.seeds.length && random.chance(0.3)) return completed(random.pick(about.seeds), context);
    const inputs = parametersOf(about).flatMap((parameter) => {
      if (parameter.isRest) return Array.from({ length: random.below(4) }, () => this.one(parameter, context, depth));
      return [parameter.isOptional && random.chance(0.3) ? UNDEFINED : this.one(parameter, context, depth)];
    });
    return trimmed(inputs);
  }

  seeded(about, inputs) {
    return completed(inputs, this.context(about));
  }

  varied(about, inputs) {
    const parameters = parametersOf(about);
    if (!parameters.length) return inputs;
    const context = this.context(about, inputs);
    const index = this.random.below(Math.max(parameters.length, inputs.length));
    const parameter = parameters[Math.min(index, parameters.length - 1)];
    const changed = Array.from({ length: Math.max(inputs.length, index + 1) }, (_, at) => (at < inputs.length ? inputs[at] : UNDEFINED));
    if (index >= inputs.length || this.random.chance(0.1)) changed[index] = this.one(parameter, context, 0);
    else changed[index] = parameter.isOptional && this.random.chance(0.1) ? UNDEFINED : vary(inputs[index], parameter.shape, context);
    return trimmed(changed);
  }
}

/** The text and the keys in an input. One argument often names a part of another. */
function textsIn(input) {
  if (typeof input === "string") return [input];
  const parts = Array.isArray(input) ? input : input && (input.entries || input.from);
  return Array.isArray(parts) ? parts.flatMap(textsIn) : [];
}

function trimmed(inputs) {
  while (inputs[inputs.length - 1] === UNDEFINED) inputs.pop();
  return inputs;
}

/** A clause on an input whose type is a guess, as in "`items` is an array". Empty if there is none. */
function doubtAbout(input) {
  if (input === null || typeof input !== "object") return "";
  return input.doubt || Object.values(input).map(doubtAbout).find(Boolean) || "";
}

module.exports = { Chooser, doubtAbout };
