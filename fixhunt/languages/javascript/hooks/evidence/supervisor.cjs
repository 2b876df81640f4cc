// Explores or replays the modules of a request, each in processes of its own, and reports their cases.
//
// No code of the project runs here. So a call that hangs or crashes costs only the export that it belongs to.
"use strict";
const { spawn } = require("child_process");
const { createHash } = require("crypto");
const fs = require("fs");
const { createRequire } = require("module");
const { tmpdir } = require("os");
const { join } = require("path");
const { loaders: LOADERS } = require("./witness.json");

const exchange = process.env.FIXHUNT_EXCHANGE;
const request = JSON.parse(fs.readFileSync(join(exchange, "request.json"), "utf8"));
const scratch = fs.mkdtempSync(join(tmpdir(), "cases-"));
const report = fs.openSync(join(exchange, `cases-${process.pid}`), "a");
const emit = (fields) => fs.writeSync(report, `${JSON.stringify(fields)}\n`);
// Seconds without a sign of life. Importing may have to compile.
const IMPORT_LIMIT = 12;
const CALL_LIMIT = 3;
const MAX_RESTARTS = 8;

/** Runs a worker to its end, or until it stalls. Gives its messages. */
async function work(job) {
  const [input, output] = [join(scratch, "job"), join(scratch, "results")];
  fs.writeFileSync(input, JSON.stringify(job));
  fs.writeFileSync(output, "");
  const flags = [...(LOADERS[job.loader].flags || []), "--no-warnings", "--max-old-space-size=512"];
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("FIXHUNT_")));
  const worker = spawn(process.execPath, [...flags, join(__dirname, "worker.cjs"), input, output], { stdio: "ignore", detached: true, env });
  const stop = () => {
    try {
      process.kill(-worker.pid, "SIGKILL");
    } catch (error) {
      // It has ended, and left nothing running.
    }
  };
  let [size, quiet] = [0, 0];
  const watch = setInterval(() => {
    const present = fs.statSync(output).size;
    quiet = present > size ? 0 : quiet + 0.25;
    size = present;
    if (quiet >= (size ? CALL_LIMIT : IMPORT_LIMIT)) stop();
  }, 250);
  await new Promise((done) => worker.on("exit", done).on("error", done));
  clearInterval(watch);
  stop();
  return fs.readFileSync(output, "utf8").split("\n").slice(0, -1).map((line) => JSON.parse(line));
}

const all = (messages, name) => messages.filter((message) => name in message);
const importIn = (messages) => (all(messages, "imported")[0] || {}).imported;

function isInstalled(name) {
  const { paths } = createRequire(`${process.cwd()}/`).resolve;
  return paths(name).some((folder) => fs.existsSync(join(folder, name, "package.json")));
}

/** The outcome of each case by its key. After a case that hangs or crashes, its subject's others are left out. */
async function replay(job, cases) {
  const outcomes = new Map();
  let left = cases.filter((each) => each.lines.length);
  for (let restarts = 0; restarts <= MAX_RESTARTS; restarts++) {
    const messages = await work({ ...job, task: "replay", cases: left });
    const imported = importIn(messages) || { outcome: "never loads" };
    for (const { key, lines } of restarts ? [] : cases) {
      if (!lines.length) outcomes.set(key, imported.outcome);
      else if (!imported.isLoaded) outcomes.set(key, "fails on import");
    }
    for (const { key, outcome } of all(messages, "key")) outcomes.set(key, outcome);
    const culprit = left.find(({ key }) => !outcomes.has(key));
    if (!culprit) break;
    outcomes.set(culprit.key, "hangs or crashes");
    left = left.filter(({ key, subject }) => !outcomes.has(key) && subject !== culprit.subject);
    if (!left.length) break;
  }
  return outcomes;
}

/** Explores with the first loader that can import the module. */
async function firstExploration(job) {
  const usable = job.loaders.filter((name) => !LOADERS[name].needs || isInstalled(LOADERS[name].needs));
  const loaders = usable.filter((name) => !job.needsCompiler || LOADERS[name].needs || process.features.typescript);
  let first;
  for (const loader of loaders) {
    const messages = await work({ ...job, task: "explore", loader, done: [] });
    const imported = importIn(messages);
    first ||= { loader, messages };
    if (!imported || imported.isLoaded || imported.isSound || imported.refused) return { loader, messages };
  }
  return first;
}

function importObstacle(imported) {
  if (!imported) return "importing its module hangs or crashes";
  if (imported.refused) return `importing its module ${imported.refused}`;
  if (imported.reason) return `its module can't be imported by itself (${imported.reason})`;
  return imported.lingers ? "its module keeps running once it is imported" : "";
}

/** Goes on past each export that hangs or crashes. Gives all messages. */
async function completed(job, first) {
  const messages = [...first];
  for (let restarts = 0, last = first; !all(last, "isFinished").length; restarts++) {
    const culprit = all(last, "started").pop();
    if (!culprit) break;
    // A worker that reports a crash has failed by itself, and the project's function is not to blame.
    if (!all(last, "crash").length) messages.push({ failure: "hangs or crashes", subject: culprit.subject });
    if (restarts === MAX_RESTARTS) break;
    last = await work({ ...job, task: "explore", done: all(messages, "started").map(({ started }) => started) });
    messages.push(...last);
  }
  return messages;
}

async function explore(given) {
  const obstruct = (obstacle, subjects = given.subjects) => subjects.forEach((subject) => emit({ subject, obstacle }));
  const first = await firstExploration(given);
  if (!first) return obstruct("the project has nothing that loads TypeScript or JSX: tsx, esbuild, typescript or vite");
  const job = { ...given, loader: first.loader };
  const imported = importIn(first.messages);
  if (importObstacle(imported)) obstruct(importObstacle(imported));
  if (!imported || imported.refused || !(imported.isLoaded || imported.isSound)) return undefined;
  const messages = await completed(job, first.messages);
  if ((job.dependencies || []).length && imported.isLoaded) messages.push(...(await work({ ...job, task: "registrations" })));
  for (const { failure, subject } of all(messages, "failure")) {
    const name = subject.split("::").pop();
    obstruct(`\`${name}\` ${failure}`, [subject, ...(job.reachedFrom[subject] || [])]);
  }
  for (const { crash } of all(messages, "crash")) obstruct(`making calls for it failed (${crash})`);
  const ofImport = { subject: job.module, marks: imported.marks, stubs: imported.stubs };
  const found = [{ lines: [], outcome: imported.outcome, isOfImport: true }, ...all(messages, "found").map((each) => each.found)];
  const cases = new Map();
  for (const each of found) {
    const key = `${job.module} ${createHash("sha1").update(each.lines.join("\n")).digest("hex").slice(0, 16)}`;
    cases.set(key, { key, ...ofImport, ...each });
  }
  return confirm(job, [...cases.values()], imported, obstruct);
}

/** Reports the cases that end the same in a new process, where none of the search has left its traces. */
async function confirm(job, cases, imported, obstruct) {
  const size = (each) => (each.isOfImport ? 0 : each.lines.join().length);
  cases.sort((one, other) => size(one) - size(other));
  const { module, loader, hasState } = job;
  const again = await replay({ module, loader, hasState }, cases);
  const isSteady = ({ key, outcome }) => again.has(key) && (outcome === undefined || outcome === again.get(key));
  // What an import exports says nothing of a line that only prints.
  const isImportSound = imported.isSound && isSteady(cases[0]);
  if (imported.isSound && !isImportSound) obstruct("what its module prints on import differs from run to run");
  for (const each of cases.filter(isSteady)) {
    const { key, subject, lines, stubs, doubt, isOfImport } = each;
    if (!lines.length && !isImportSound) continue;
    const code = JSON.stringify({ module, loader, hasState, lingers: imported.lingers, lines, stubs, isOfImport });
    emit({ key, subject, outcome: again.get(key), marks: isOfImport && !isImportSound ? [] : each.marks, code, doubt });
  }
}

async function main() {
  for (const job of request.explore || []) await explore(job);
  for (const { cases, ...job } of request.replay || []) {
    for (const [key, outcome] of await replay(job, cases)) emit({ key, outcome });
  }
  fs.rmSync(scratch, { recursive: true, force: true });
}

main();
