// Drives Biome's command line.
const fs = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");
const { fromJson, fromRdjson } = require("./biome-reports.cjs");
const { drive, nearest, packageFolder, plainNames, readJson, run, scratchFile } = require("./driver.cjs");

const PACKAGE = "@biomejs/biome";
const CONFIGURATIONS = ["biome.json", "biome.jsonc", ".biome.json", ".biome.jsonc"];
const ORGANIZE_IMPORTS = "source/organizeImports";

function isAssist(rule) {
  return rule.startsWith("source/");
}

/** Since 2.4, `check` takes --only, and there can be two reporters. */
function isModern(job) {
  return job.major > 2 || (job.major === 2 && job.minor >= 4);
}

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

function assistSettings(job) {
  const actions = job.rules.filter(isAssist).map((rule) => [rule.split("/")[1], "on"]);
  const assist = { actions: { source: { organizeImports: "off", ...Object.fromEntries(actions) } } };
  return job.major > 1 && actions.length > 0 ? { assist } : null;
}

/** It lies in the project, because rules that follow imports only see what is below it. */
function noConfiguration(job) {
  const file = path.resolve("fixhunt-isolated.json");
  const files = job.major > 1 ? { includes: ["**", ...(job.major > 2 || job.minor >= 3 ? ["!!**/biome.json", "!!**/biome.jsonc"] : [])] } : {};
  fs.writeFileSync(file, JSON.stringify({ files, ...assistSettings(job) }));
  process.on("exit", () => fs.rmSync(file, { force: true }));
  return `--config-path=${file}`;
}

function readJsonc(file) {
  const text = fs.readFileSync(file, "utf8").replace(/^\uFEFF/, "");
  const without = (pattern, jsonc) => jsonc.replace(new RegExp(`("(?:[^"\\\\]|\\\\.)*")|${pattern.source}`, "g"), "$1");
  return JSON.parse(without(/,(?=\s*[\]}])/, without(/\/\/.*|\/\*[^]*?\*\//, text)));
}

/** The assists that the repository's own configuration file turns on. */
function configuredAssists(job) {
  const file = nearest(CONFIGURATIONS);
  const { assist = {}, assists, organizeImports } = file ? readJsonc(file) : {};
  if (job.major < 2) return [organizeImports?.enabled !== false && ORGANIZE_IMPORTS, assists?.actions && "source/assists"].filter(Boolean);
  if (assist.enabled === false) return [];
  const { source = {}, ...all } = assist.actions ?? {};
  const recommended = [all, source].every((group) => group.recommended !== false && group.preset !== "none");
  const levels = Object.entries({ organizeImports: recommended ? "on" : "off", ...source });
  return levels.filter(([, setting]) => (setting?.level ?? setting) === "on").map(([name]) => `source/${name}`);
}

/** The commands that run the job's rules. Only `check` runs assists, such as the sorting of imports. */
function commands(job) {
  const check = ["check", "--formatter-enabled=false", "--javascript-formatter-enabled=false"];
  if (!job.rules.length) return [check];
  const only = (rules) => rules.map((rule) => `--only=${rule}`);
  const [assists, rules] = [job.rules.filter(isAssist), job.rules.filter((rule) => !isAssist(rule))];
  const linting = rules.length ? [["lint", ...only(rules)]] : [];
  if (!assists.length) return linting;
  const assisting = [...check, "--linter-enabled=false"];
  if (isModern(job)) return [...linting, [...assisting, "--assist-enabled=true", ...only(assists)]];
  const sorts = assists.includes(ORGANIZE_IMPORTS);
  const available = [...(job.major < 2 ? [ORGANIZE_IMPORTS] : []), ...configuredAssists(job)];
  const missing = assists.find((rule) => !available.includes(rule));
  // ALL holds the sorting of imports, and must not fail where a repository has turned that off.
  if (missing && !job.isolated && (missing !== ORGANIZE_IMPORTS || job.rules.length === 1)) {
    throw new Error(`Before release 2.4, Biome runs ${missing} only if its configuration turns it on.`);
  }
  return [...linting, [...assisting, job.major < 2 ? `--organize-imports-enabled=${sorts}` : "--assist-enabled=true"]];
}

function runWith(job, command, flags) {
  const configuration = job.isolated ? [noConfiguration(job)] : [];
  return biome(job, [...command, "--colors=off", "--no-errors-on-unmatched", ...configuration, ...flags, ...job.files]);
}

function remarks(job, command) {
  const modern = isModern(job);
  const file = scratchFile("report.json");
  const reporters = modern ? ["--reporter=rdjson", `--reporter-file=${file}`, "--reporter=default"] : ["--reporter=json"];
  const done = runWith(job, command, ["--max-diagnostics=none", ...reporters]);
  const report = modern ? fs.readFileSync(file, "utf8") : done.stdout;
  if (!report.trim()) throw new Error(done.stderr);
  return modern ? fromRdjson(JSON.parse(report), `${done.stdout}\n${done.stderr}`, job) : fromJson(JSON.parse(report));
}

function lint(job) {
  return commands(job).flatMap((command) => remarks(job, command));
}

function fixFlags(job) {
  return ["--write", ...(job.unsafe ? ["--unsafe"] : [])];
}

function fix(job) {
  for (const command of commands(job)) runWith(job, command, [...fixFlags(job), "--max-diagnostics=0"]);
}

/** What `fix` does for one rule, for a person to repeat. */
function recipe(job) {
  const settings = assistSettings(job);
  return {
    command: ["npx", "--yes", `${PACKAGE}@${job.version}`, ...commands(job)[0], ...fixFlags(job), ...plainNames(job)],
    files: settings ? { "biome.json": `${JSON.stringify(settings)}\n` } : {},
  };
}

/** The configuration's schema names every rule, and gives those with a fix a `fix` setting. */
function rulesInSchema(job) {
  const schema = readJson(path.join(packageFolder(job.program, PACKAGE), "configuration_schema.json"));
  const definitions = schema.$defs ?? schema.definitions;
  const properties = (node) =>
    node.$ref
      ? properties(definitions[node.$ref.split("/").at(-1)])
      : Object.assign({}, node.properties, ...(node.anyOf ?? node.oneOf ?? node.allOf ?? []).map(properties));
  const assists = job.major > 1 ? definitions.Source : { properties: { organizeImports: {} } };
  return Object.entries({ ...definitions.Rules.properties, source: assists }).flatMap(([group, rules]) =>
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
  const rules = [...rulesInSchema(job), ...(job.major < 2 ? [{ id: "source/assists", group: "source", name: "assists" }] : [])];
  return rules.map(({ id, group, name, fixable }) => ({
    id,
    name,
    fix: isAssist(id) ? "safe" : fixable ? (job.quick ? "sometimes" : label(name)) : "none",
    stable: isAssist(id) ? isModern(job) || id === ORGANIZE_IMPORTS : group !== "nursery",
    groups: [group, `${isAssist(id) ? "assist" : "lint"}/${id}`],
  }));
}

function docs(job) {
  return job.rules.map((id) => {
    const name = id.split("/").at(-1);
    const page = name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    return { id, text: explain(job, name), url: `https://biomejs.dev/${isAssist(id) ? "assist/actions" : "linter/rules"}/${page}/` };
  });
}

function enabled(job) {
  const configuration = nearest(CONFIGURATIONS);
  const cwd = process.cwd();
  // Without a configuration file it lists nothing, though it lints with the recommended rules.
  if (!configuration) process.chdir(path.dirname(scratchFile("biome.json", "{}")));
  const { stdout } = biome(job, ["rage", "--linter"]);
  process.chdir(cwd);
  if (/Loaded with errors|Failed to load/.test(stdout)) throw new Error(stdout.slice(stdout.indexOf("Biome Configuration")));
  if (/Linter (?:enabled: +false|disabled: +true)/.test(stdout)) return configuredAssists(job);
  return [...(stdout.split("Enabled rules:").at(-1).match(/(?<=^ +)\w+\/\w+$/gm) ?? []), ...configuredAssists(job)];
}

/** The settings of the files that a configuration extends, then its own. */
function settingsChain(file) {
  const own = readJsonc(file);
  const folder = path.dirname(file);
  const locate = (name) => {
    if (name === "//") return nearest(CONFIGURATIONS, path.dirname(folder));
    const beside = path.resolve(folder, name);
    return fs.statSync(beside, { throwIfNoEntry: false })?.isFile() ? beside : createRequire(file).resolve(name);
  };
  return [...[own.extends ?? []].flat().map(locate).filter(Boolean).map(readJsonc), own];
}

function disabled(job) {
  const file = nearest(CONFIGURATIONS);
  const chain = file ? settingsChain(file) : [];
  const isOff = ({ group, name }) => {
    const groups = chain.map(({ linter }) => linter?.rules?.[group]);
    const setting = groups.map((rules) => (typeof rules === "string" ? rules : rules?.[name])).findLast(Boolean);
    return (setting?.level ?? setting) === "off";
  };
  return rulesInSchema(job).filter(isOff).map(({ id }) => id);
}

drive({ catalog, disabled, docs, enabled, fix, lint, recipe });
