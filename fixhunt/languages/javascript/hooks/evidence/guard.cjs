// Keeps a made-up call from changing files or starting processes, and tells a `throw` from an accident.
//
// The sandbox is what protects the machine. This protects the other cases, and whoever pastes a witness.
"use strict";
const childProcess = require("child_process");
const fs = require("fs");
const { syncBuiltinESMExports } = require("module");
const net = require("net");

const WRITING = /^(?:appendFile|l?ch(?:mod|own)|copyFile|cp|createWriteStream|link|mkdir|mkdtemp|rename|rm|rmdir|symlink|truncate|unlink|writeFile)(?:Sync)?$/;
const STARTING = /^(?:exec|execFile|fork|spawn)(?:Sync)?$/;
const COMPILERS = /\/node_modules\/(?:tsx|esbuild|vite|rolldown|typescript)\//;
const RealError = Error;

/** The places of the calls that led here, innermost first, without fixhunt's. */
function callers() {
  const { stackTraceLimit, prepareStackTrace } = RealError;
  Object.assign(RealError, { stackTraceLimit: 6, prepareStackTrace: undefined });
  const { stack } = new RealError();
  Object.assign(RealError, { stackTraceLimit, prepareStackTrace });
  return stack.split("\n").slice(1).filter((line) => !line.includes(__dirname));
}

/** `refused` is told what a call tried, as a clause. */
function guard(refused) {
  function forbid(holder, name, what, applies = () => true) {
    const apply = (target, self, args) => {
      if (!applies(args) || callers().some((line) => COMPILERS.test(line))) return Reflect.apply(target, self, args);
      refused(what);
      throw new RealError(`Not in a generated call: it ${what}.`);
    };
    if (typeof holder[name] === "function") holder[name] = new Proxy(holder[name], { apply });
  }

  const opensToWrite = ([, flags]) => (typeof flags === "number" ? flags & 3 : /^[wa]|\+/.test(typeof flags === "string" ? flags : ""));
  for (const holder of [fs, fs.promises]) {
    for (const name of Object.keys(holder)) if (WRITING.test(name)) forbid(holder, name, "changes files");
    for (const name of ["open", "openSync"]) forbid(holder, name, "changes files", opensToWrite);
  }
  for (const name of Object.keys(childProcess)) if (STARTING.test(name)) forbid(childProcess, name, "starts a process");
  for (const name of ["kill", "abort", "chdir"]) forbid(process, name, `calls process.${name}()`);
  forbid(net.Socket.prototype, "connect", "uses the network");
  forbid(net.Server.prototype, "listen", "uses the network");
  syncBuiltinESMExports();
}

const deliberate = new WeakSet();

/** The engine and Node make their errors without the global constructors, which sets the project's apart. */
function watchErrors() {
  const noted = (error) => {
    if (!/node_modules/.test(callers()[0])) deliberate.add(error);
    return error;
  };
  for (const name of ["Error", "TypeError", "RangeError", "SyntaxError", "URIError", "AggregateError"]) {
    globalThis[name] = new Proxy(globalThis[name], {
      construct: (...given) => noted(Reflect.construct(...given)),
      apply: (...given) => noted(Reflect.apply(...given)),
    });
  }
}

const isDeliberate = (error) => !(error instanceof RealError) || deliberate.has(error) || error.code === "ERR_ASSERTION";

module.exports = { guard, isDeliberate, watchErrors };
