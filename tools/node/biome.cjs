// Drives Biome's command line.
const fs = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");
const { fromJson, fromRdjson } = require("./biome-reports.cjs");
const { drive, nearest, packageFolder, readJson, run, scratchFile } = require("./driver.cjs");

const PACKAGE = "@biomejs/biome";

/** The program behind the npm wrapper, which starts ten times faster and does not hide a signal. */
function binary(job) {
  const own = createRequire(path.join(packageFolder(job.program, PACKAGE), "package.json"));
  const glibc = process.platform !== "linux" || process.report.getReport().header.glibcVersionRuntime;
  return own.resolve(`@biomejs/cli-${process.platform}-${process.arch}${glibc ? "" : "-musl"}/biome`);
}

function biome(job, words) {
  job.binary ??= binary(job);
  const done = run(job.binary, words, /^Biome encountered an unexpected error|^thread .* panicked at/m);
  if (/^configuration ━|configuration resulted in errors|^Error: /m.test(done.stderr)) throw new Error(done.stderr);
  return done;
}

/** It lies in the project, because rules that follow imports only see what is below it. */
function noConfiguration(job) {
  const file = path.resolve("fixhunt-isolated.json");
  const files = job.major > 1 ? { includes: ["**", ...(job.major > 2 || job.minor >= 3 ? ["!!**/biome.json", "!!**/biome.jsonc"] : [])] } : {};
  fs.writeFileSync(file, JSON.stringify({ files }));
  process.on("exit", () => fs.rmSync(file));
  return `--config-path=${file}`;
}

function lintWith(job, flags) {
  const only = job.rules.map((rule) => `--only=${rule}`);
  const configuration = job.isolated ? [noConfiguration(job)] : [];
  return biome(job, ["lint", "--colors=off", "--no-errors-on-unmatched", ...configuration, ...only, ...flags, ...job.files]);
}

function lint(job) {
  const modern = job.major > 2 || (job.major === 2 && job.minor >= 4);
  const file = scratchFile("report.json");
  const reporters = modern ? ["--reporter=rdjson", `--reporter-file=${file}`, "--reporter=default"] : ["--reporter=json"];
  const done = lintWith(job, ["--max-diagnostics=none", ...reporters]);
  const report = modern ? fs.readFileSync(file, "utf8") : done.stdout;
  if (!report.trim()) throw new Error(done.stderr);
  return modern ? fromRdjson(JSON.parse(report), `${done.stdout}\n${done.stderr}`) : fromJson(JSON.parse(report));
}

function fix(job) {
  lintWith(job, ["--write", "--max-diagnostics=0", ...(job.unsafe ? ["--unsafe"] : [])]);
}

/** The configuration's schema names every rule, and gives those with a fix a `fix` setting. */
function rulesInSchema(job) {
  const schema = readJson(path.join(packageFolder(job.program, PACKAGE), "configuration_schema.json"));
  const definitions = schema.$defs ?? schema.definitions;
  const properties = (node) =>
    node.$ref
      ? properties(definitions[node.$ref.split("/").at(-1)])
      : Object.assign({}, node.properties, ...(node.anyOf ?? node.oneOf ?? node.allOf ?? []).map(properties));
  return Object.entries(definitions.Rules.properties).flatMap(([group, rules]) =>
    Object.entries(properties(rules))
      .filter(([name]) => /[A-Z]/.test(name))
      .map(([name, rule]) => ({ id: `${group}/${name}`, group, name, fixable: "fix" in properties(rule) })),
  );
}

function explain(job, name) {
  return biome(job, ["explain", name]).stdout;
}

function catalog(job) {
  const label = (name) => /^(?:- Fix:|Fix is) (safe|unsafe)/im.exec(explain(job, name))?.[1].toLowerCase() ?? "none";
  return rulesInSchema(job).map(({ id, group, name, fixable }) => ({
    id,
    name,
    fix: fixable ? (job.quick ? "sometimes" : label(name)) : "none",
    stable: group !== "nursery",
    groups: [group, `lint/${id}`],
  }));
}

function docs(job) {
  return job.rules.map((id) => {
    const name = id.split("/").at(-1);
    const page = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    return { id, text: explain(job, name), url: `https://biomejs.dev/linter/rules/${page}/` };
  });
}

function enabled(job) {
  const configuration = nearest(["biome.json", "biome.jsonc", ".biome.json", ".biome.jsonc"]);
  const cwd = process.cwd();
  // Without a configuration file it lists nothing, though it lints with the recommended rules.
  if (!configuration) process.chdir(path.dirname(scratchFile("biome.json", "{}")));
  const { stdout } = biome(job, ["rage", "--linter"]);
  process.chdir(cwd);
  if (/Loaded with errors|Failed to load/.test(stdout)) throw new Error(stdout.slice(stdout.indexOf("Biome Configuration")));
  if (/Linter (?:enabled: +false|disabled: +true)/.test(stdout)) return [];
  return stdout.split("Enabled rules:").at(-1).match(/(?<=^ +)\w+\/\w+$/gm);
}

drive({ catalog, docs, enabled, fix, lint });
