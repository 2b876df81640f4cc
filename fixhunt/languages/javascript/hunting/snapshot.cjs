// What some objects looked like, to tell whether a program changed them and to undo that.
const { getOwnPropertyDescriptor, getPrototypeOf, isExtensible, ownKeys } = Reflect;

const isObject = (value) => Object(value) === value;

class Snapshot {
  #states = new Map();

  /** With the objects that are up to `depth` steps away. */
  add(object, depth) {
    if (!isObject(object) || this.#states.has(object)) return;
    const keys = ownKeys(object);
    const properties = keys.map((key) => getOwnPropertyDescriptor(object, key));
    this.#states.set(object, { keys, properties, prototype: getPrototypeOf(object), extensible: isExtensible(object) });
    // Methods far outnumber everything else, and what is hung on one harms no other program.
    const isMethod = (value) => typeof value === "function" && !Object.hasOwn(value, "prototype");
    for (const next of depth ? [getPrototypeOf(object), ...properties.map(({ value }) => value)] : []) {
      if (!isMethod(next)) this.add(next, depth - 1);
    }
  }

  get intact() {
    for (const [object, { keys, properties, prototype, extensible }] of this.#states) {
      if (ownKeys(object).length !== keys.length || getPrototypeOf(object) !== prototype || isExtensible(object) !== extensible) return false;
      for (let index = 0; index < keys.length; index++) {
        const old = properties[index];
        const now = getOwnPropertyDescriptor(object, keys[index]);
        if (!now || !Object.is(now.value, old.value) || now.get !== old.get || now.writable !== old.writable) return false;
      }
    }
    return true;
  }

  restore() {
    for (const [object, { keys, properties }] of this.#states) {
      for (const key of ownKeys(object)) if (!keys.includes(key)) Reflect.deleteProperty(object, key);
      keys.forEach((key, index) => Reflect.defineProperty(object, key, properties[index]));
    }
  }
}

module.exports = { Snapshot };
