// The files of one program, loaded as Node loads them: as scripts, as ES modules, or as JSON.
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const vm = require("node:vm");

const WRAPPER = ["exports", "require", "module", "__filename", "__dirname"];
const ENDINGS = ["", ".js", ".json", "/index.js"]; // that `require` tries
const EXPORTED_NAME = /(?<=\bexports\.)\w+(?= =)/g;
// Node 20 can crash if it collects such a wrapper while the module is still in use.
const KEPT = [];

function metaOf(file) {
  const filename = path.resolve(file);
  return { url: pathToFileURL(filename).href, filename, dirname: path.dirname(filename) };
}

class Modules {
  #parsed = new Map(); // by file: a script's function, or an ES module
  #required = new Map();
  #files;
  #realm;
  #host;

  constructor(files, realm, host) {
    [this.#files, this.#realm, this.#host] = [new Map(Object.entries(files)), realm, host];
  }

  /** False if any file has wrong syntax. */
  parse() {
    return [...this.#files.keys()].filter((file) => /\.[cm]?js$/.test(file)).every((file) => this.#parse(file));
  }

  /** The file as an ES module that is ready to be evaluated, or null if it is a script. */
  async linked(file) {
    const module = this.#parsed.get(file);
    if (typeof module === "function") return null;
    await module.link((name, importer, { attributes }) => this.#import(name, importer.identifier, attributes));
    return module;
  }

  require(file) {
    if (this.#required.has(file)) return this.#required.get(file).exports;
    if (file.endsWith(".json")) return this.#realm.helpers.builtIn("JSON").parse(this.#files.get(file));
    const body = this.#parsed.get(file);
    if (typeof body !== "function") throw new Error(`${file} is no script`);
    const module = this.#realm.helpers.newModule();
    // Before it runs, so that a cycle gets what it has exported so far.
    this.#required.set(file, module);
    const require = (name) => (name.startsWith(".") ? this.require(this.#find(name, file, ENDINGS)) : this.#host.require(name));
    const { filename, dirname } = metaOf(file);
    body.call(module.exports, module.exports, require, module, filename, dirname);
    return module.exports;
  }

  /** Like Node, this takes a .js file for an ES module if it only parses as one. */
  #parse(file) {
    const [text, { context }] = [this.#files.get(file), this.#realm];
    const asScript = () => vm.compileFunction(text.replace(/^\uFEFF/, ""), WRAPPER, { parsingContext: context });
    const initializeImportMeta = (meta) => Object.assign(meta, metaOf(file));
    const asModule = () => new vm.SourceTextModule(text, { context, identifier: file, initializeImportMeta });
    for (const form of { ".cjs": [asScript], ".mjs": [asModule] }[path.extname(file)] ?? [asScript, asModule]) {
      try {
        this.#parsed.set(file, form());
        return true;
      } catch (error) {
        if (!["SyntaxError", "RangeError"].includes(error.name)) throw error;
      }
    }
    return false;
  }

  #find(name, from, endings) {
    const file = endings.map((ending) => path.join(path.dirname(from), name + ending)).find((each) => this.#files.has(each));
    if (!file) throw new Error(`Cannot find module '${name}'`);
    return file;
  }

  #import(name, from, attributes) {
    if (!name.startsWith(".")) return this.#wrapped(Object.keys(this.#host.require(name)), () => this.#host.require(name));
    const file = this.#find(name, from, [""]);
    if (file.endsWith(".json") !== (attributes?.type === "json")) throw new Error(`${name} needs other attributes`);
    const parsed = this.#parsed.get(file);
    if (parsed instanceof vm.SourceTextModule) return parsed;
    return this.#wrapped(this.#files.get(file).match(EXPORTED_NAME) ?? [], () => this.require(file));
  }

  /** An ES module around what `load` gives, which it calls only in its turn. */
  #wrapped(names, load) {
    function evaluate() {
      const value = load();
      for (const name of names) this.setExport(name, value[name]);
      this.setExport("default", value);
    }
    // Without an identifier, Node counts modules on the realm's globals, which spoils it for the next program.
    const options = { context: this.#realm.context, identifier: "wrapper" };
    KEPT.push(new vm.SyntheticModule([...new Set([...names, "default"])], evaluate, options));
    return KEPT.at(-1);
  }
}

module.exports = { Modules };
