// Lets the workers of one supervisor share V8's code for a huge compiler, which each would otherwise parse anew.
"use strict";
const { createHash } = require("crypto");
// Taken now, since the guard later refuses to write files.
const { closeSync, existsSync, openSync, readFileSync, writeSync } = require("fs");
const Module = require("module");
const { dirname, join } = require("path");
const { Script } = require("vm");

const COMPILER = /\/node_modules\/typescript\/lib\/typescript\.js$/;

/** `folder` must not outlive the run, because V8 checks only the length of the source. */
function shareCompilerCode(folder) {
  const { _compile: compile } = Module.prototype;
  Module.prototype._compile = function (source, file) {
    if (!COMPILER.test(file)) return compile.apply(this, arguments);
    const cache = join(folder, createHash("sha1").update(file).digest("hex"));
    const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
    const script = new Script(Module.wrap(source), { filename: file, cachedData });
    script.runInThisContext().call(this.exports, this.exports, Module.createRequire(file), this, file, dirname(file));
    if (cachedData) return undefined;
    const descriptor = openSync(cache, "w");
    writeSync(descriptor, script.createCachedData());
    return closeSync(descriptor);
  };
}

module.exports = { shareCompilerCode };
