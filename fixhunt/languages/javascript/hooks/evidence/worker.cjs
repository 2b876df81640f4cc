// Does one task for one module, in a process of its own, and appends what it finds to a file.
//
// The tasks are "explore", "registrations" and "replay". `supervisor.cjs` starts this and reads the file.
"use strict";
const { openSync, readFileSync, writeSync } = require("fs");
const { dirname } = require("path");
const { Catalog } = require("./callables.cjs");
const { watchErrors } = require("./guard.cjs");
const stage = require("./stage.cjs");
const surface = require("./surface.cjs");
const trace = require("./tracing.cjs");

const { stringify } = JSON;
const job = JSON.parse(readFileSync(process.argv[2], "utf8"));
// Most workers only replay, and start sooner without the search.
const { Search } = job.functions ? require("./search.cjs") : {};
const results = openSync(process.argv[3], "a");
const send = (message) => writeSync(results, `${stringify(message)}\n`);
const exit = process.reallyExit.bind(process);
const clock = process.hrtime.bigint;
const file = `./${job.module}`;
const IMPORT_PATIENCE = 700; // milliseconds, for the timers and files of a script
let lastSign = clock();

function alive() {
  if (clock() - lastSign < 200_000_000n) return;
  lastSign = clock();
  send({});
}

const passedMarks = () => [...trace.marks].filter((mark) => mark < job.fixMarks);

/** Imports the module and reports what that printed. Gives the module, if it has loaded. */
async function importModule(loader) {
  const report = (how, fields) => {
    const { stubs, refused } = stage.state;
    const outcome = stage.outcomeOf(`${how} ${process.exitCode || 0}`);
    send({ imported: { outcome, marks: passedMarks(), stubs: [...stubs].sort(), refused, ...fields } });
  };
  const onExit = () => report("exits", { isSound: !stage.state.refused && !stage.state.uncaught.length });
  process.on("exit", onExit);
  const shared = job.task === "explore" && surface.sharedState();
  stage.begin();
  // A loader may work in another thread, so only the import itself says when it has ended.
  const keepAlive = setInterval(() => {}, 1000);
  const { m, failure } = await loader.load(file).catch((error) => ({ failure: [error] }));
  clearInterval(keepAlive);
  const { how } = await stage.settle(Promise.resolve(), IMPORT_PATIENCE);
  const globals = shared && !failure ? surface.changedSince(shared) : [];
  process.off("exit", onExit);
  const [error] = failure || stage.state.uncaught;
  const isSound = how === "done" && !failure && !stage.state.refused && !stage.state.uncaught.length;
  const reason = error && String(error.message || error).split("\n")[0].replaceAll(process.cwd(), ".").slice(0, 160);
  report(failure ? "fails" : how, { isSound, isLoaded: !failure, lingers: how === "endless", reason });
  process.exitCode = undefined;
  return failure ? undefined : { m, globals };
}

/** In a call, leaving the process is one more way to end. */
function catchExits() {
  process.exit = (code) => {
    stage.state.refused = "ends the process";
    throw new Error(`exit ${code}`);
  };
}

function instances(m, loader) {
  return async () => {
    trace.fuel = Infinity;
    return job.hasState ? (await loader.reload(file)).m : m;
  };
}

/** By name, the classes whose instances can be inputs. One of another module has the `line` that imports it. */
async function classesAtHand(catalog, exported, loader) {
  const classes = new Map();
  trace.fuel = Infinity;
  for (const module of job.classModules) {
    const { m } = await loader.load(`./${module}`).catch(() => ({}));
    for (const { className, about, path } of catalog.exportedBy(m).filter((each) => each.className)) {
      const line = `const ${className} = (await load(${stringify(`./${module}`)}))${path};`;
      classes.set(className, { about, make: `new ${className}`, line, value: new Function("m", `return m${path};`)(m) });
    }
  }
  for (const { className, about, path } of exported) if (className) classes.set(className, { about, make: `new m${path}` });
  return classes;
}

async function explore(loader) {
  const { m, globals } = (await importModule(loader)) || exit(0);
  catchExits();
  // Changed code that runs on import may have shaped anything that the module does later.
  const onImport = passedMarks().filter((mark) => (job.wanted || []).includes(mark));
  for (const expression of job.done.length || (job.functions && !onImport.length) ? [] : [...surface.exportsOf(m, "m"), ...globals]) {
    const lines = [`show(${expression});`];
    const { outcome, isSound } = await stage.perform(lines, m, loader);
    if (isSound) send({ found: { lines, outcome, isOfImport: true } });
  }
  if (!job.functions) return;
  stage.skipWaits();
  watchErrors();
  const catalog = new Catalog(job.functions, job.wanted);
  const exported = catalog.exportedBy(m);
  const entries = exported.filter((entry) => (entry.leadsToFix || onImport.length) && !entry.about.isForeign);
  const classes = await classesAtHand(catalog, exported, loader);
  const instance = instances(m, loader);
  for (const entry of entries) {
    const id = `${entry.kind} ${entry.path}`;
    if (job.done.includes(id)) continue;
    const subject = entry.className ? `${job.module}::${entry.className}` : entry.about.subject;
    send({ started: id, subject });
    // A class stands for all its methods.
    const share = (entry.kind === "new" ? 3 : 1) * Math.max(job.tries / entries.length, job.leastTries);
    const tries = Math.ceil(Math.min(share, job.tries) / (job.hasState ? 4 : 1));
    const { cases, failure } = await new Search({ ...job, onImport, classes }, catalog, exported, entry, instance).run(tries, alive);
    for (const { lines, doubt } of cases) {
      const fresh = await instance();
      trace.start();
      trace.fuel *= 10;
      const { outcome, isSound, stubs } = await stage.perform(lines, fresh, loader);
      if (isSound && trace.fuel >= 0) send({ found: { lines, outcome, stubs, doubt, subject, marks: passedMarks() } });
    }
    if (failure && !cases.length) send({ failure, subject });
  }
}

async function replay(loader) {
  const { m } = (await importModule(loader)) || exit(0);
  catchExits();
  const instance = instances(m, loader);
  let isCalling = false;
  for (const { key, lines, isOfImport } of job.cases) {
    if (!isOfImport && !isCalling) stage.skipWaits();
    isCalling = !isOfImport;
    const { outcome } = await stage.perform(lines, isOfImport ? m : await instance(), loader);
    send({ key, outcome });
  }
}

async function registrations(loader) {
  catchExits();
  for (const line of await surface.registrations(job, loader)) send({ found: { lines: [line], isOfImport: true } });
}

async function main() {
  if (job.loader === "typescript") require("./code_cache.cjs").shareCompilerCode(dirname(process.argv[3]));
  stage.prepare();
  const loader = await stage.loaderNamed(job.loader);
  await { explore, replay, registrations }[job.task](loader);
  send({ isFinished: true });
}

main()
  .catch((error) => send({ crash: String(error).split("\n")[0].slice(0, 160) }))
  .finally(() => exit(0));
