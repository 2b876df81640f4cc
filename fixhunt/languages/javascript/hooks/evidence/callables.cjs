// Finds what can be called on a module or an object, and matches it to the functions that the examiner read.
"use strict";
const { types } = require("util");
const { member } = require("./script.cjs");

const MARK = /_fixhunt_\)\[([\de]+)\]/g;
const WITHOUT_PARAMETERS = { name: "", parameters: [], words: [], numbers: [], patterns: [] };
const isObject = (value) => Object(value) === value && !types.isProxy(value);

function isBuiltIn(prototype) {
  const { value } = Object.getOwnPropertyDescriptor(prototype, "constructor") || {};
  return typeof value === "function" && /\[native code\]/.test(Function.prototype.toString.call(value));
}

/** Own and inherited properties, less those that every object of a built-in kind has. */
function propertiesOf(holder) {
  const found = new Map();
  for (let each = holder; isObject(each) && (each === holder || !isBuiltIn(each)); each = Object.getPrototypeOf(each)) {
    for (const key of Object.getOwnPropertyNames(each).slice(0, 500)) {
      if (!found.has(key) && !/^(?:constructor|prototype|caller|arguments)$/.test(key)) found.set(key, Object.getOwnPropertyDescriptor(each, key));
    }
  }
  return found;
}

class Catalog {
  /** `functions` are the examiner's descriptions, by the mark at which each is entered. `wanted` are the fixes' marks. */
  constructor(functions, wanted) {
    this.functions = functions;
    this.wanted = new Set(wanted);
    this.byText = new Map();
  }

  /** A function's source shows its marks, whatever compiled it and whatever name it is exported under. */
  describe(callee) {
    const text = Function.prototype.toString.call(callee);
    if (!this.byText.has(text)) {
      const marks = [...text.matchAll(MARK)].map(([, mark]) => Number(mark));
      const inside = marks.map((mark) => this.functions[mark]).filter(Boolean);
      const isClass = /^class\b/.test(text);
      const own = isClass ? inside.find((each) => each.isConstructor) : inside[0];
      const leadsToFix = inside.some((each) => each.leadsToFix) || marks.some((mark) => this.wanted.has(mark));
      this.byText.set(text, { own, isClass, leadsToFix });
    }
    return this.byText.get(text);
  }

  /** A callable has a `path` from its holder, a `kind` (call, new, get or set), and a description: `about`. */
  callable(callee, path, name) {
    const { own, isClass, leadsToFix } = this.describe(callee);
    const methods = isObject(callee.prototype) ? this.membersOf(callee.prototype, true) : [];
    const parent = Object.getPrototypeOf(callee);
    const inherited = isClass && !own && parent !== Function.prototype && this.callable(parent, path, name);
    // What a function such as `memoize` wraps is known only by the name that it was given.
    const wrapped = !own && !isClass && Object.values(this.functions).find((each) => each.wrappedAs === name);
    const about = own || wrapped || (inherited && inherited.about) || (isClass && { ...WITHOUT_PARAMETERS, name: callee.name });
    if (!about) return undefined;
    const isNew = isClass || (/^[A-Z]/.test(callee.name) && (about.usesThis || methods.length > 0));
    const leads = leadsToFix || about.leadsToFix || methods.some((method) => method.leadsToFix);
    return { path, kind: isNew ? "new" : "call", about, leadsToFix: leads, className: isNew && callee.name };
  }

  membersOf(holder, isPrototype = false) {
    const members = [];
    for (const [key, { value, get, set }] of propertiesOf(holder)) {
      if (typeof value === "function" && !(isPrototype && value.prototype === holder)) {
        members.push(isPrototype ? this.describe(value).own && this.describe(value) : this.callable(value, member(key), key));
      }
      for (const [kind, accessor] of Object.entries({ get, set })) {
        const about = accessor && this.describe(accessor).own;
        if (about) members.push({ path: member(key), kind, about, leadsToFix: about.leadsToFix });
      }
    }
    return members.filter((each) => each && !(each.about || each.own).isPrivate);
  }

  /** What can be called on a result: itself, if it is a function, and its members. */
  offeredBy(value) {
    if (!isObject(value) || types.isArrayBufferView(value) || (Array.isArray(value) && value.length > 30)) return [];
    const itself = typeof value === "function" && this.callable(value, "", "default");
    return [...(itself ? [itself] : []), ...this.membersOf(value)];
  }

  /** What can be called on a module, and on the objects and classes that it exports. Shortest paths first. */
  exportedBy(m) {
    const found = [];
    const seen = new Set();
    const pending = [[m, "", "default", 0]];
    for (const [value, path, name, depth, isInherited] of pending) {
      // A static method may do something else for each class that inherits it.
      if (!isObject(value) || (seen.has(value) && !isInherited) || Array.isArray(value) || seen.size > 2000) continue;
      seen.add(value);
      if (typeof value === "function") found.push(this.callable(value, path, name));
      if (depth > 2) continue;
      if (depth) found.push(...this.membersOf(value).filter((each) => /^[gs]et$/.test(each.kind)).map((each) => ({ ...each, path: path + each.path })));
      for (const [key, property] of propertiesOf(value)) {
        // A compiler exports through getters.
        pending.push([depth ? property.value : attempt(() => value[key]), path + member(key), key, depth + 1, !Object.hasOwn(value, key)]);
      }
    }
    return found.filter((each) => each && !each.about.isPrivate);
  }
}

function attempt(action) {
  try {
    return action();
  } catch (error) {
    return undefined;
  }
}

module.exports = { Catalog, attempt };
