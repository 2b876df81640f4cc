// What the drivers share: their command line, finding the linter's package, and how they end.
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const { constants, tmpdir } = require("node:os");
const path = require("node:path");

const SOURCE = /\.(?:[cm]?[jt]s|[jt]sx)$/;
const CRASHED = 70;

class Crash extends Error {}

/** Takes `ACTION PROGRAM VERSION [--FLAG]... [--rule=ID]... [FILE]...`, and prints the action's answer as JSON. */
async function drive(actions) {
  const [action, program, version, ...rest] = process.argv.slice(2);
  const [major, minor] = version.split(".").map(Number);
  const job = {
    program,
    version,
    major,
    minor,
    isolated: rest.includes("--isolated"),
    unsafe: rest.includes("--unsafe"),
    runtime: rest.includes("--runtime"),
    quick: rest.includes("--quick"),
    extras: process.env.FIXHUNT_EXTRAS, // the folder of further packages, which only hunts and checks have
    rules: rest.filter((word) => word.startsWith("--rule=")).map((word) => word.slice("--rule=".length)),
    files: rest.filter((word) => !word.startsWith("--")),
  };
  const print = process.stdout.write.bind(process.stdout);
  // A configuration or a plugin may print, or leave a timer running.
  process.stdout.write = process.stderr.write.bind(process.stderr);
  try {
    print(JSON.stringify((await actions[action](job)) ?? []), () => process.exit(0));
  } catch (error) {
    const crashed = error instanceof Crash;
    const text = `${error.message}\n${crashed ? "The linter crashed.\n" : ""}`;
    process.stderr.write(text, () => process.exit(crashed ? CRASHED : 2));
  }
}

function upwards(folder) {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...upwards(parent)];
}

/** The nearest file with one of these names. */
function nearest(names, folder = process.cwd()) {
  return upwards(folder)
    .flatMap((each) => names.map((name) => path.join(each, name)))
    .find((file) => fs.existsSync(file));
}

/** A program in node_modules/.bin is a link into its package, or a script beside it. */
function packageFolder(program, name) {
  const beside = path.join(path.dirname(program), "..", name);
  if (fs.existsSync(path.join(beside, "package.json"))) return fs.realpathSync(beside);
  const manifest = nearest(["package.json"], path.dirname(fs.realpathSync(program)));
  if (!manifest) throw new Error(`${program} is not part of the npm package ${name}. Pass --tool-version.`);
  return path.dirname(manifest);
}

function readJson(file) {
  return JSON.parse(fs.readFileSync(file, "utf8").replace(/^\uFEFF/, ""));
}

/** One of the further packages as NAME@VERSION, for a report's commands. */
function pinned(job, name) {
  return `${name}@${readJson(path.join(job.extras, "node_modules", name, "package.json")).version}`;
}

/** The files as a person would type them. */
function plainNames(job) {
  return job.files.map((file) => file.replace(/^\.\/(?!-)/, ""));
}

function scratchFile(name, content = "") {
  const folder = fs.mkdtempSync(path.join(tmpdir(), "fixhunt-"));
  process.on("exit", () => fs.rmSync(folder, { recursive: true, force: true }));
  fs.writeFileSync(path.join(folder, name), content);
  return path.join(folder, name);
}

function run(program, words, crash = /^thread .* panicked at/m) {
  const done = spawnSync(program, words, { encoding: "utf8", maxBuffer: Infinity });
  if (done.error) throw done.error;
  if (done.signal || done.status === 128 + constants.signals.SIGABRT || crash.test(done.stderr)) {
    throw new Crash(done.stderr.slice(0, 3000) || `It died of ${done.signal}.`);
  }
  return done;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

/** A function from a 0-based line and column to a byte offset. `split` cuts a line into what columns count. */
function byteOffsets(text, split) {
  const lines = text.split(/(?<=\n|\r(?!\n))/);
  const starts = [0];
  for (const line of lines) starts.push(starts.at(-1) + Buffer.byteLength(line));
  return (line, column) =>
    line < lines.length ? starts[line] + Buffer.byteLength(split(lines[line]).slice(0, column).join("")) : starts.at(-1);
}

module.exports = { Crash, SOURCE, byteOffsets, drive, groupBy, nearest, packageFolder, pinned, plainNames, readJson, run, scratchFile };
