// Loads the plug-ins that a hunt or a check names with --plugin.
const fs = require("node:fs");
const path = require("node:path");
const { pathToFileURL } = require("node:url");
const { scratchFile } = require("./driver.cjs");

// This package holds its plug-in under a key, beside its parser and presets.
const BUNDLE = "typescript-eslint";

/** What a package's rules begin with, by ESLint's convention. */
function prefixOf(name) {
  return name === BUNDLE ? "@typescript-eslint" : name.replace(/(?<=^|\/)eslint-plugin-|\/eslint-plugin$/, "");
}

/** A package may be only an ES module, and `import` looks for packages only from where its own file lies. */
async function importFrom(folder, name) {
  const file = scratchFile("load.mjs", `export { default } from ${JSON.stringify(name)};`);
  fs.symlinkSync(path.join(folder, "node_modules"), path.join(path.dirname(file), "node_modules"));
  return (await import(pathToFileURL(file).href)).default;
}

async function load(job, name) {
  let exported;
  try {
    exported = await importFrom(job.extras, name);
  } catch (error) {
    throw new Error(`The plug-in ${name} does not load: ${error.message}\nName another release, as in --plugin ${name}@X.Y.Z.`);
  }
  const key = name === BUNDLE ? "plugin" : exported?.rules ? null : "default";
  const plugin = key ? exported?.[key] : exported;
  if (!plugin?.rules) throw new Error(`${name} is no plug-in of ESLint: it has no rules.`);
  return { name, key, prefix: prefixOf(name), plugin };
}

/** The same actions, each of which finds the loaded plug-ins in `job.plugins`. */
function withPlugins(actions) {
  const names = (process.env.FIXHUNT_PLUGINS ?? "").split(",").filter(Boolean);
  // Loading a plug-in takes a second or more, which ESLint's own rules can do without.
  const isNeeded = ({ rules }, name) => !rules.length || rules.some((rule) => rule.startsWith(`${prefixOf(name)}/`));
  const wrap = (action) => async (job) => {
    const plugins = await Promise.all(names.filter((name) => isNeeded(job, name)).map((name) => load(job, name)));
    return action({ ...job, plugins });
  };
  return Object.fromEntries(Object.entries(actions).map(([name, action]) => [name, wrap(action)]));
}

module.exports = { prefixOf, withPlugins };
