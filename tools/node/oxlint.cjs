// Drives oxlint's command line. Positions count bytes.
const path = require("node:path");
const { SOURCE, drive, groupBy, pinned, plainNames, run, scratchFile } = require("./driver.cjs");
const { diagnosticsWithEdits } = require("./oxlint-server.cjs");

const ALWAYS_ON = ["eslint", "oxc", "typescript", "unicorn"];
const PLUGINS = { next: "nextjs", "react-hooks": "react", "typescript-eslint": "typescript" };
// A scan refuses more fixes than this, so it need not wait for their edits.
const MAX_SERVED = 200_000;
const NODE = { builtin: true, node: true };

function json(done) {
  const start = done.stdout.search(/^[[{]/m);
  if (start < 0) throw new Error(done.stdout + done.stderr);
  return JSON.parse(done.stdout.slice(start));
}

function label(fix) {
  if (/^(?:none|pending)$/.test(fix)) return "none";
  if (/dangerous|^\w+?(?<!or)_suggestion$/.test(fix)) return "unsafe";
  return fix === "fixable_fix" ? "safe" : "sometimes";
}

/** Early releases show a rule's fix only as a picture, in the table for people. */
function labelsInTable(job) {
  const rows = run(job.program, ["--rules"]).stdout.matchAll(/^\| (\S+) +\| (\S+) +\|[^|]*\|([^|]*)\|$/gm);
  const pictured = (cell) => (/⚠/.test(cell) ? "unsafe" : /🛠/u.test(cell) ? (/💡/u.test(cell) ? "sometimes" : "safe") : /💡/u.test(cell) ? "unsafe" : "none");
  return new Map([...rows].map(([, name, scope, cell]) => [`${scope}/${name}`, pictured(cell)]));
}

function catalog(job) {
  const rules = json(run(job.program, ["--rules", "--format=json"]));
  const table = rules[0].fix ? null : labelsInTable(job);
  return rules.map(({ scope, value, category, fix, type_aware: typed, docs_url: url }) => ({
    id: `${scope.replaceAll("_", "-")}/${value}`,
    name: value,
    fix: fix ? label(fix) : table.get(`${scope}/${value}`),
    stable: category !== "nursery" && !typed,
    groups: [category, scope.replaceAll("_", "-"), `${scope}/${value}`, ...(scope === "typescript" ? [`@typescript-eslint/${value}`] : [])],
    typed,
    url: url ?? `https://oxc.rs/docs/guide/usage/linter/rules/${scope}/${value}.html`,
  }));
}

/** From a diagnostic's code, such as eslint-plugin-unicorn(prefer-spread). */
function idOf(code) {
  const [, plugin, name] = /^(?:eslint-plugin-)?(.+)\((.+)\)$/.exec(code ?? "") ?? [];
  return plugin && plugin !== "TS" ? `${PLUGINS[plugin] ?? plugin}/${name}` : null;
}

function configuration(job) {
  return json(run(job.program, ["--print-config"]));
}

function rulesIn({ rules }, areOn) {
  const found = Object.entries(rules ?? {}).filter(([, setting]) => ([setting].flat()[0] !== "allow") === areOn);
  return found.map(([name]) => (name.includes("/") ? name.replace(/^@typescript-eslint/, "typescript").replace("_", "-") : `eslint/${name}`));
}

function enabledIn(config) {
  return rulesIn(config, true);
}

function disabled(job) {
  return rulesIn(configuration(job), false);
}

function enabled(job) {
  const config = configuration(job);
  return [config, ...(config.overrides ?? [])].flatMap(enabledIn);
}

function pluginsOf(rules) {
  return [...new Set(rules.map((rule) => rule.split("/")[0]))];
}

function configText(rules, { env = NODE, globals, settings } = {}) {
  const levels = Object.fromEntries(rules.map((rule) => [rule, "warn"]));
  const config = { plugins: pluginsOf(rules), categories: { correctness: "off" }, rules: levels, env, globals, settings };
  return `${JSON.stringify(config)}\n`;
}

function configFor(rules, config) {
  return scratchFile("oxlintrc.json", configText(rules, config));
}

function ruleWithId(job, id) {
  job.catalog ??= new Map(catalog(job).map((rule) => [rule.id, rule]));
  return job.catalog.get(id);
}

/** The flag for the rules that need types. Those come from tsgolint, which a hunt has among its further packages. */
function typeFlags(job, rules) {
  if (!rules.some((rule) => rule.startsWith("typescript/") && ruleWithId(job, rule)?.typed)) return [];
  if (job.extras) process.env.OXLINT_TSGOLINT_PATH = path.join(job.extras, "node_modules/.bin/tsgolint");
  return ["--type-aware"];
}

/** A rule whose plugin is off is skipped in silence. */
function flagsFor(job, rules) {
  if (job.isolated) return ["--config", rules.length ? configFor(rules) : scratchFile("oxlintrc.json", "{}"), "--disable-nested-config"];
  const plugins = pluginsOf(rules).filter((plugin) => !ALWAYS_ON.includes(plugin));
  return [...plugins.map((plugin) => `--${plugin}-plugin`), ...rules.map((rule) => `--warn=${rule}`)];
}

function report(job, flags) {
  const done = run(job.program, ["--format=json", ...flags, ...job.files]);
  const diagnostics = /^No files found/m.test(done.stdout) ? [] : json(done).diagnostics;
  // The rules that need types then say nothing, which a check would take for "no fix".
  const refusal = job.extras && diagnostics.find(({ code }) => idOf(code) === "typescript/tsconfig-error");
  if (refusal) throw new Error(`${refusal.message}: ${refusal.help ?? ""}`);
  return diagnostics;
}

async function addEdits(job, options, records) {
  const key = (file, rule, start) => `${path.resolve(file)} ${rule} ${start}`;
  for (const fixKind of job.unsafe ? ["safe_fix", "all"] : ["safe_fix"]) {
    const open = records.filter((record) => !record.fixes);
    if (!open.length) return;
    const found = await diagnosticsWithEdits(job.program, { ...options, fixKind }, new Set(open.map(({ file }) => file)));
    const waiting = groupBy(found, ({ file, code, start }) => key(file, idOf(code), start));
    for (const record of open) {
      const candidates = record.spans.flatMap(({ offset }) => waiting.get(key(record.file, record.rule, offset)) ?? []);
      const fitting = candidates.filter(({ taken, message, start, end }) =>
        !taken && message.startsWith(record.message) && record.spans.some(({ offset, length }) => offset === start && offset + length === end));
      if (!fitting.length) continue;
      fitting[0].taken = true;
      record.diff = null;
      if (fitting[0].edits) record.fixes = [{ safe: fixKind === "safe_fix", edits: fitting[0].edits }];
    }
  }
}

async function lint(job) {
  const config = job.rules.length && !job.isolated ? configuration(job) : {};
  // A rule that the repository enables is not named again, so that it keeps its options.
  const on = new Set(enabledIn(config));
  const added = job.rules.filter((rule) => !on.has(rule));
  // An isolated scan has no project to take types from, so a quick lint passes over the rules that need them.
  const types = job.isolated && job.quick && !job.extras ? [] : typeFlags(job, added);
  const records = report(job, [...flagsFor(job, added), ...types])
    .map(({ filename, code, message, severity, labels }) => {
      const [rule, spans] = [idOf(code), labels.map(({ span }) => span)];
      const { offset = 0, length = 0 } = spans[0] ?? {};
      const fixable = rule && !job.quick && ruleWithId(job, rule)?.fix !== "none" && (!job.rules.length || job.rules.includes(rule));
      const syntax = !rule && severity === "error" && !/^Unused /.test(message);
      return { file: filename, rule, message, start: offset, end: offset + length, spans, syntax_error: syntax, diff: fixable ? "near" : null };
    });
  // The edits in a file that only holds a script, such as a Vue component, are learned from --fix.
  const fixable = records.filter((record) => record.diff && SOURCE.test(record.file));
  if (fixable.length > MAX_SERVED) return records;
  // Earlier releases have no server that answers on request, and their edits are learned from --fix.
  if (job.major > 1 || (job.major === 1 && job.minor >= 40)) {
    for (const [apart, group] of groupBy(fixable, ({ rule }) => job.isolated || added.includes(rule))) {
      const configPath = apart && configFor([...new Set(group.map(({ rule }) => rule))], config);
      await addEdits(job, apart ? { configPath, disableNestedConfig: true, typeAware: types.length > 0 } : {}, group);
    }
  }
  return records;
}

function fixFlags(job) {
  return [...(job.extras ? typeFlags(job, job.rules) : []), "--fix", ...(job.unsafe ? ["--fix-suggestions", "--fix-dangerously"] : [])];
}

function fix(job) {
  const only = job.rules.length && !job.isolated ? ["--allow=all", "--allow=nursery"] : [];
  report(job, [...only, ...flagsFor(job, job.rules), ...fixFlags(job)]);
}

/** What an isolated `fix` does, for a person to repeat. */
function recipe(job) {
  const flags = fixFlags(job);
  return {
    command: ["npx", "--yes", `oxlint@${job.version}`, ...flags, ...plainNames(job)],
    files: { ".oxlintrc.json": configText(job.rules) },
    packages: flags.includes("--type-aware") ? [pinned(job, "oxlint-tsgolint")] : [],
  };
}

drive({ catalog, disabled, docs: catalog, enabled, fix, lint, recipe });
