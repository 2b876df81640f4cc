// Runs each program of a JSON list as `node program.js` would, and writes a line of results for each.
const fs = require("node:fs");
const vm = require("node:vm");
const { Host, META, preload } = require("./host.cjs");
const { Realm } = require("./realm.cjs");

const CPU_MILLISECONDS = 30;
const TIMEOUTS = [15, 50, 200, 800, 3200];
const WRAPPER = ["exports", "require", "module", "__filename", "__dirname"];

// Node reports unhandled rejections, and settles its own promises, between turns.
const turn = () => new Promise(setImmediate);
let realm, host;

function asScript(program, timeout) {
  const body = vm.compileFunction(program.replace(/^\uFEFF/, ""), WRAPPER, { parsingContext: realm.context });
  const module = realm.helpers.newModule();
  return () => realm.call(() => body.call(module.exports, module.exports, host.require, module, META.filename, META.dirname), timeout);
}

function asModule(program, timeout) {
  const { context } = realm;
  const module = new vm.SourceTextModule(program, { context, initializeImportMeta: (meta) => Object.assign(meta, META) });
  const link = (name) => {
    const exported = { ...host.require(name), default: host.require(name) };
    function evaluate() {
      for (const [key, value] of Object.entries(exported)) this.setExport(key, value);
    }
    return new vm.SyntheticModule(Object.keys(exported), evaluate, { context });
  };
  return async () => {
    const own = host;
    await module.link(link);
    module.evaluate({ timeout }).catch((error) => own.fail(error));
    await turn();
    realm.call(() => {}, timeout);
    if (module.status === "errored") throw module.error;
  };
}

/** Like Node, this takes a program for an ES module if it only parses as one. */
function load(program, timeout) {
  for (const form of [asScript, asModule]) {
    try {
      return form(program, timeout);
    } catch (error) {
      if (!["SyntaxError", "RangeError"].includes(error.name)) throw error;
    }
  }
  return null;
}

async function attempt(program, timeout) {
  realm ??= new Realm((name) => host.provide(name));
  host = new Host(realm.helpers.enqueue);
  const start = load(program, timeout);
  if (!start) return ["unparsed", "", ""];
  const mayWait = /async|await|then|Promise|Microtask|nextTick/.test(program);
  try {
    await start();
    await turn();
    if (mayWait) realm.call(() => {}, timeout);
    for (let task; (task = host.nextTimer()); await turn()) realm.call(task, timeout);
  } catch (error) {
    host.fail(error);
    await turn();
  }
  host.loans.restore();
  // One that was cut short may have left microtasks behind.
  if (host.timedOut || (host.stop && mayWait) || !realm.isCleanAfter(program)) realm = null;
  const { ending = "ok", error = "" } = host.stop ?? {};
  return [ending, ending === "hang" ? "" : host.output, error];
}

/** A time-out counts by the clock, so on a busy machine it may strike a program that hardly ran. */
async function run(program) {
  let result;
  preload(program);
  for (const timeout of TIMEOUTS) {
    const before = process.cpuUsage();
    result = await attempt(program, timeout);
    if (!host.timedOut || (timeout > TIMEOUTS[0] && process.cpuUsage(before).user > CPU_MILLISECONDS * 1000)) break;
  }
  return result;
}

async function main() {
  const programs = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));
  const results = fs.openSync("results.jsonl", "w");
  process.on("unhandledRejection", (error) => host.fail(error));
  process.on("uncaughtException", (error) => host.fail(error));
  fs.writeSync(results, "ready\n");
  for (const program of programs) fs.writeSync(results, `${JSON.stringify(await run(program))}\n`);
  process.exit(0);
}

main();
