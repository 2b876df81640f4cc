// Writes out the very configuration with which ESLint fixed a program, for a person to repeat that.
const { pinned, plainNames } = require("./driver.cjs");
const { Configuration, TYPESCRIPT_PARSER } = require("./eslint-config.cjs");
const { withSuggestions } = require("./eslint-suggestions.cjs");

const SCRIPT = `// ESLint's command line applies no suggestions. This applies its fixes, and then each first suggestion.
const fs = require("node:fs");
const { ESLint } = require("eslint");

${withSuggestions}

new ESLint({ fix: true, allowInlineConfig: false }).lintFiles([process.argv[2]]).then(([{ filePath, output, messages }]) => {
  fs.writeFileSync(filePath, withSuggestions(output ?? fs.readFileSync(filePath, "utf8"), messages));
});
`;

function isEmpty(value) {
  return value?.constructor === Object && Object.keys(value).length === 0;
}

/** JSON without its empty parts, in which each of `names` stands for a module. */
function written(config, names = new Map()) {
  const text = JSON.stringify(config, (_, value) => (names.has(value) ? `<${names.get(value)}>` : isEmpty(value) ? undefined : value), 2);
  return text.replace(/"<([\w.]+)>"/g, "$1");
}

function flatFiles(job, config) {
  const { parser } = config.languageOptions;
  const modules = [...(parser ? [{ name: TYPESCRIPT_PARSER, plugin: parser }] : []), ...job.plugins];
  const variable = ({ plugin }) => (plugin === parser ? "parser" : "plugin");
  const imports = modules.map((each) => `import ${variable(each)} from "${each.name}";\n`).join("");
  const names = new Map(modules.map((each) => [each.plugin, [variable(each), each.key].filter(Boolean).join(".")]));
  return { "eslint.config.mjs": `${imports}export default [${written(config, names)}];\n` };
}

function eslintrcFiles(config) {
  return { ".eslintrc.json": `${written({ root: true, ...config, ...(config.parser && { parser: TYPESCRIPT_PARSER }) })}\n` };
}

/** For one rule and one file. */
async function recipe(job) {
  const configuration = new Configuration(job);
  const [[{ overrideConfig: config }]] = await configuration.batches();
  const files = configuration.flat ? flatFiles(job, config) : eslintrcFiles(config);
  const hasParser = config.parser ?? config.languageOptions?.parser;
  const needed = [...job.plugins.map(({ name }) => name), ...(hasParser ? [TYPESCRIPT_PARSER] : [])];
  // Plug-ins load the compiler's API, which its newest releases no longer have.
  const extras = needed.length ? [...needed, "typescript"].map((name) => pinned(job, name)) : [];
  const eslint = `eslint@${job.version}`;
  const { meta } = configuration.builtin.get(job.rules[0]) ?? configuration.plugged.get(job.rules[0]);
  if (job.unsafe && meta?.hasSuggestions) {
    return { command: ["node", "fix.cjs", ...plainNames(job)], files: { ...files, "fix.cjs": SCRIPT }, packages: [eslint, ...extras] };
  }
  const command = ["npx", "--yes", eslint, "--no-inline-config", "--fix", ...plainNames(job)];
  return { command, files, packages: extras.length ? [eslint, ...extras] : [] };
}

module.exports = { recipe };
