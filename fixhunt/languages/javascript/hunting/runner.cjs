// Runs each program of a JSON list as `node ENTRY` would, and writes a line of results for each.
const fs = require("node:fs");
const { Host, preload } = require("./host.cjs");
const { Modules } = require("./modules.cjs");
const { Realm } = require("./realm.cjs");

const CPU_MILLISECONDS = 30;
const TIMEOUTS = [15, 50, 200, 800, 3200];

// Node reports unhandled rejections, and settles its own promises, between turns.
const turn = () => new Promise(setImmediate);
let realm, host;

async function start(modules, entry, timeout) {
  const own = host;
  const module = await modules.linked(entry);
  if (!module) return realm.call(() => modules.require(entry), timeout);
  module.evaluate({ timeout }).catch((error) => own.fail(error));
  await turn();
  realm.call(() => {}, timeout);
  if (module.status === "errored") throw module.error;
}

async function attempt({ entry, files }, text, timeout) {
  realm ??= new Realm((name) => host.provide(name));
  host = new Host(realm.helpers.enqueue);
  const modules = new Modules(files, realm, host);
  if (!modules.parse()) return ["unparsed", "", ""];
  const mayWait = /async|await|then|Promise|Microtask|nextTick/.test(text);
  try {
    await start(modules, entry, timeout);
    await turn();
    if (mayWait) realm.call(() => {}, timeout);
    for (let task; (task = host.nextTimer()); await turn()) realm.call(task, timeout);
  } catch (error) {
    host.fail(error);
    await turn();
  }
  host.loans.restore();
  // One that was cut short may have left microtasks behind.
  if (host.timedOut || (host.stop && mayWait) || !realm.cleanUpAfter(text)) realm = null;
  const { ending = "ok", error = "" } = host.stop ?? {};
  return [ending, ending === "hang" ? "" : host.output, error];
}

/** A time-out counts by the clock, so on a busy machine it may strike a program that hardly ran. */
async function run(program) {
  let result;
  const text = Object.values(program.files).join("\n");
  preload(text);
  for (const timeout of TIMEOUTS) {
    const before = process.cpuUsage();
    result = await attempt(program, text, timeout);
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
