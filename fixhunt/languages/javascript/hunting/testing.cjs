// Stands in for Jest and Vitest. It runs each test at once, and prints whether each expectation holds.
const { isDeepStrictEqual: equal } = require("node:util");

const number = (value) => (["number", "bigint"].includes(typeof value) ? value : NaN);
const matchers = {
  toBe: Object.is,
  toEqual: equal,
  toStrictEqual: equal,
  toBeTruthy: (value) => value,
  toBeFalsy: (value) => !value,
  toBeNull: (value) => value === null,
  toBeUndefined: (value) => value === undefined,
  toBeDefined: (value) => value !== undefined,
  toBeTypeOf: (value, type) => typeof value === type,
  toBeInstanceOf: (value, type) => value instanceof type,
  toBeGreaterThan: (value, other) => number(value) > number(other),
  toBeGreaterThanOrEqual: (value, other) => number(value) >= number(other),
  toBeLessThan: (value, other) => number(value) < number(other),
  toBeLessThanOrEqual: (value, other) => number(value) <= number(other),
  toHaveLength: (value, length) => value.length === length,
  toContain: (value, item) => (typeof value === "string" ? value : [...value]).indexOf(item) >= 0,
};
for (const name of ["toHaveBeenCalled", "toBeCalled"]) {
  matchers[name] = (spy) => spy.mock.calls.length > 0;
  matchers[`${name}Once`] = (spy) => spy.mock.calls.length === 1;
  matchers[`${name}Times`] = (spy, times) => spy.mock.calls.length === times;
  matchers[`${name}With`] = (spy, ...values) => spy.mock.calls.some((call) => equal(call, values));
}

function expectation(give, wanted = true) {
  const check = (name, values) => give((value) => console.log(Boolean(matchers[name](value, ...values)) === wanted));
  return new Proxy({}, { get: (_, name) => (name === "not" ? expectation(give, !wanted) : matchers[name] && ((...values) => check(name, values))) });
}
const expect = (value) => Object.create(expectation((use) => use(value)), { resolves: { value: expectation((use) => value.then(use)) } });

function fn(always = () => {}) {
  const [calls, queued] = [[], []];
  const spy = Object.assign(function (...values) { calls.push(values); return (queued.shift() ?? always).apply(this, values); }, { mock: { calls } });
  const kinds = { Implementation: (body) => body, ReturnValue: (value) => () => value, ResolvedValue: (value) => async () => value, RejectedValue: (value) => () => Promise.reject(value) };
  for (const [name, make] of Object.entries(kinds)) {
    spy[`mock${name}`] = (value) => ((always = make(value)), spy);
    spy[`mock${name}Once`] = (value) => (queued.push(make(value)), spy);
  }
  return spy;
}
const jest = { fn, mocked: (value) => value, mock() {}, resetModules() {}, resetModuleRegistry() {} };

const [run, skip] = [(...all) => void all.findLast((each) => typeof each === "function")?.(), () => {}];
const test = Object.assign((...all) => run(...all), { only: run, skip, todo: skip });
const hooks = { beforeAll: run, afterAll: run, beforeEach: run, afterEach: run };
const prefixed = { fit: run, fdescribe: run, xit: skip, xtest: skip, xdescribe: skip };
Object.assign(globalThis, { describe: test, it: test, test, expect, jest, vi: jest, vitest: jest, ...hooks, ...prefixed });
