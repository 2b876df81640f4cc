// Reports what a test's calls give. fixhunt/repair/results.py describes the request and the reports.
"use strict";
const { appendFileSync, readFileSync } = require("fs");
const { join } = require("path");
const { inspect, types } = require("util");
const inEveryScope = require("./scopes.cjs");

const exchange = process.env.FIXHUNT_EXCHANGE;
const wanted = JSON.parse(readFileSync(join(exchange, "request.json"), "utf8"));
const seeksErrors = Object.keys(wanted).length === 0;
const counts = new Map();
const reported = new Set();

const shown = (value) => inspect(value, { depth: 4, breakLength: Infinity, compact: true });

// Copies of the arguments that JSON gives back as they are.
function plain(args) {
  const found = {};
  args.forEach((value, place) => {
    try {
      const copy = JSON.parse(JSON.stringify(value));
      if (shown(copy) === shown(value)) found[place] = copy;
    } catch (error) {
      // It is not plain.
    }
  });
  return found;
}

function make(key, call, args, isVariation) {
  const isWanted = key in wanted;
  // Both are taken now, since the call may change its arguments.
  const entry = {
    key,
    arguments: isWanted ? args.map(shown).join(", ") : "",
    plain: seeksErrors ? plain(args) : {},
    is_variation: isVariation,
  };
  const report = (result) =>
    appendFileSync(join(exchange, `calls-${process.pid}`), `${JSON.stringify({ ...entry, result })}\n`);
  const threw = (error) => {
    const described = types.isNativeError(error) ? `${error.constructor.name}: ${error.message}` : shown(error);
    if (isWanted || (seeksErrors && !reported.has(error))) report(`throws ${described}`);
    reported.add(error);
    throw error;
  };
  const returned = (result) => {
    if (isWanted) report(`returns ${shown(result)}`);
    const variations = isWanted && !isVariation ? wanted[key] : [];
    return Promise.allSettled(
      variations.map(async (values) => {
        const varied = args.map((value, place) => (place in values ? values[place] : value));
        return make(key, call, varied, true);
      }),
    );
  };
  let result;
  try {
    result = call(...args);
  } catch (error) {
    threw(error);
  }
  if (types.isPromise(result)) return result.then((value) => returned(value).then(() => value), threw);
  returned(result);
  return result;
}

function at(site, call) {
  return (...args) => {
    counts.set(site, (counts.get(site) || 0) + 1);
    return make(`${site}.${counts.get(site)}`, call, args, false);
  };
}

const offerTo = (scope) => Reflect.defineProperty(scope, "_fixhunt_call_", { value: at, configurable: true });

inEveryScope(offerTo);
