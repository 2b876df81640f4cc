// Drives ESLint through its Node API. Positions count UTF-16 units.
const fs = require("node:fs");
const { Crash, drive } = require("./driver.cjs");
const { Configuration } = require("./eslint-config.cjs");
const { withPlugins } = require("./eslint-plugins.cjs");
const { recipe } = require("./eslint-recipe.cjs");
const { withSuggestions } = require("./eslint-suggestions.cjs");

const MANY_RULES = 10; // fewer were most likely named one by one

// A rule that can't load, one that crashes, and one that needs options, in eslintrc's words and in flat configuration's.
const FAILING_RULE = /^Error while loading rule '(.+?)'|^Rule: "(.+)"$|Configuration for rule "(.+?)" is invalid|^Key "rules": Key "(.+?)":/m;

function reasonIn(message) {
  return /^Error while loading|^Rule: /m.test(message) ? message.split("\n")[0].replace(/^Error while .*?': /, "") : "it needs options";
}

function isUnparsed({ output, messages }) {
  return output === undefined && messages.some(({ fatal }) => fatal);
}

/** Among many rules, one that throws, such as a plug-in's for a framework that isn't there, must not cost the rest. */
async function withoutFailingRules(job, options, lint) {
  try {
    return await lint(options);
  } catch (error) {
    const [rule, rules] = [FAILING_RULE.exec(error.message)?.slice(1).find(Boolean), options.overrideConfig?.rules];
    if (job.rules.length < MANY_RULES || rules?.[rule] !== "warn") throw error;
    console.error(`Not tried, since it fails here: ${rule} (${reasonIn(error.message)})`);
    const overrideConfig = { ...options.overrideConfig, rules: { ...rules, [rule]: "off" } };
    return withoutFailingRules(job, { ...options, overrideConfig }, lint);
  }
}

async function results(job, more = {}) {
  const configuration = new Configuration(job);
  const named = new Set(job.rules);
  const only = named.size && configuration.flat && job.major >= 9 && { ruleFilter: ({ ruleId }) => named.has(ruleId) };
  const found = [];
  for (const [options, files] of await configuration.batches()) {
    try {
      found.push(await withoutFailingRules(job, options, (fewer) => new configuration.ESLint({ ...fewer, ...only, ...more }).lintFiles(files)));
    } catch (error) {
      const inRule = /Occurred while linting/.test(error.message) && !/Error while loading rule/.test(error.message);
      throw inRule ? new Crash(error.stack) : error;
    }
  }
  const all = found.flat();
  if (!job.isolated || job.runtime) return all;
  // What is no module may still be a script, as when it has a `with` or returns at the top.
  const unparsed = new Set(all.filter(isUnparsed).map(({ filePath }) => filePath));
  const scripts = unparsed.size ? await results({ ...job, runtime: true, files: [...unparsed] }, more) : [];
  return [...all.filter(({ filePath }) => !unparsed.has(filePath)), ...scripts];
}

async function lint(job) {
  const asFix = ({ range: [start, end], text }, safe) => ({ safe, edits: [{ start, end, text }] });
  return (await results(job)).flatMap(({ filePath, messages }) =>
    messages.map((found) => ({
      file: filePath,
      rule: found.ruleId,
      message: found.message,
      syntax_error: found.fatal,
      start: [found.line ?? 1, found.column ?? 1],
      end: found.endLine && [found.endLine, found.endColumn],
      fixes: found.fix ? [asFix(found.fix, true)] : (found.suggestions ?? []).slice(0, 1).map(({ fix }) => asFix(fix, false)),
    })),
  );
}

async function fix(job) {
  const wanted = ({ ruleId }) => (job.rules.length ? job.rules.includes(ruleId) : ruleId !== null);
  for (const { filePath, output, messages } of await results(job, { fix: wanted })) {
    const left = messages.filter(wanted);
    const source = fs.readFileSync(filePath, "utf8");
    const fixed = job.unsafe ? withSuggestions(output ?? source, left) : (output ?? source);
    if (fixed !== source) fs.writeFileSync(filePath, fixed);
    if (output !== undefined && left.some((found) => found.fix)) console.error(`ESLint stopped with fixes left in ${filePath}`);
  }
}

async function rulesById(job) {
  const { builtin, plugged } = new Configuration({ ...job, isolated: true });
  const rules = new Map([...builtin, ...plugged]);
  try {
    const configuration = new Configuration(job);
    for (const config of configuration.kind ? new Set((await configuration.ofFiles(["."])).values()) : []) {
      for (const [prefix, plugin] of configuration.plugins(config)) {
        for (const [name, rule] of Object.entries(plugin.rules ?? {})) rules.set(`${prefix}/${name}`, rule);
      }
    }
  } catch (error) {
    // The core rules can be listed before the project's packages are installed.
    if (!/Cannot find (?:module|package)|Failed to load/.test(error.message)) throw error;
  }
  return [...rules];
}

async function catalog(job) {
  return (await rulesById(job)).map(([id, { meta = {} }]) => ({
    id,
    fix: meta.fixable ? (meta.hasSuggestions ? "sometimes" : "safe") : meta.hasSuggestions ? "unsafe" : "none",
    stable: !meta.deprecated && !meta.docs?.requiresTypeChecking,
    groups: id.includes("/") ? [id.slice(0, id.lastIndexOf("/"))] : [],
  }));
}

async function docs(job) {
  return (await rulesById(job)).map(([id, { meta }]) => ({ id, text: meta?.docs?.description ?? "", url: meta?.docs?.url }));
}

async function enabled(job) {
  const configuration = new Configuration(job);
  if (!configuration.kind) return configuration.recommended;
  const configs = new Set((await configuration.ofFiles(job.files)).values());
  const settings = [...configs].flatMap((config) => Object.entries(config.rules ?? {}));
  return [...new Set(settings.filter(([, setting]) => ![0, "off"].includes([setting].flat()[0])).map(([id]) => id))];
}

/** The rules that are turned off for every file. */
async function disabled(job) {
  const configuration = new Configuration(job);
  const configs = configuration.kind ? [...new Set((await configuration.ofFiles(job.files)).values())] : [];
  const isOff = (config, id) => [0, "off"].includes([config.rules?.[id]].flat()[0]);
  const named = new Set(configs.flatMap((config) => Object.keys(config.rules ?? {})));
  return [...named].filter((id) => configs.every((config) => isOff(config, id)));
}

drive(withPlugins({ catalog, disabled, docs, enabled, fix, lint, recipe }));
