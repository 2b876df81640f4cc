// Which files ESLint lints, and with which configuration: flat, eslintrc, or none.
const fs = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");
const { SOURCE, groupBy, nearest, packageFolder, readJson } = require("./driver.cjs");
const { prefixOf } = require("./eslint-plugins.cjs");

const FLAT = ["js", "mjs", "cjs", "ts", "mts", "cts"].map((ending) => `eslint.config.${ending}`);
const ESLINTRC = [".js", ".cjs", ".yaml", ".yml", ".json", ""].map((ending) => `.eslintrc${ending}`);
const TYPESCRIPT = /\.[cm]?tsx?$/;
const TYPESCRIPT_PARSER = "@typescript-eslint/parser";
const PROCESSED = [".md", ".markdown", ".mdx", ".html", ".htm", ".vue", ".svelte", ".astro"];
const fromProject = createRequire(path.resolve("package.json"));

function filesIn(name) {
  if (!fs.statSync(name).isDirectory()) return [path.resolve(name)];
  return fs.readdirSync(name, { withFileTypes: true }).flatMap((entry) => {
    const wanted = entry.isDirectory() ? !["node_modules", ".git"].includes(entry.name) : entry.isFile();
    return wanted ? filesIn(path.join(name, entry.name)) : [];
  });
}

function turnedOn(rules) {
  return Object.fromEntries(rules.map((rule) => [rule, "warn"]));
}

function configurationKind(job) {
  if (job.isolated) return null;
  if (job.major >= 8 && nearest(FLAT)) return "flat";
  const manifest = nearest(["package.json"]);
  if (!nearest(ESLINTRC) && !(manifest && readJson(manifest).eslintConfig)) return null;
  if (job.major < 10) return "eslintrc";
  throw new Error(`ESLint ${job.major} cannot read an eslintrc configuration. Pass --tool-version 8.57.0.`);
}

function sourceType(file) {
  if (/\.c[jt]s$/.test(file)) return "commonjs";
  if (!file.endsWith(".js")) return "module";
  const manifest = nearest(["package.json"], path.dirname(file));
  const declared = manifest && /"type"\s*:\s*"module"/.test(fs.readFileSync(manifest, "utf8"));
  return declared || /^\uFEFF?(?:import\s+[\w{*"']|export\s)/m.test(fs.readFileSync(file, "utf8")) ? "module" : "commonjs";
}

/** The path of typescript-eslint's parser, if the project or a hunt's further packages have it. */
function typescriptParser(job) {
  const from = job.extras ? createRequire(path.join(job.extras, "package.json")) : fromProject;
  for (const through of [null, "typescript-eslint"]) {
    try {
      return (through ? createRequire(from.resolve(through)) : from).resolve(TYPESCRIPT_PARSER);
    } catch (error) {
      if (error.code !== "MODULE_NOT_FOUND") throw error;
    }
  }
  return null;
}

/** What the parser must know of a hunted program's tsconfig.json. Types are slow, so only rules that ask get them. */
function compilerSettings(job, needsTypes) {
  if (!job.extras || !fs.existsSync("tsconfig.json")) return {};
  if (needsTypes) return { project: "./tsconfig.json" };
  const hasMetadata = fs.readFileSync("tsconfig.json", "utf8").includes("emitDecoratorMetadata");
  return hasMetadata ? { experimentalDecorators: true, emitDecoratorMetadata: true } : {};
}

/** Releases before 6 name the default parser too. */
function hasOwnParser({ parser }) {
  return Boolean(parser) && parser !== "espree";
}

/** Releases before 7 have no ESLint class. This is as much of one as the driver uses. */
function overCLIEngine(CLIEngine) {
  return class {
    constructor({ overrideConfig: { env = {}, globals = {}, ...config } = {}, ...options } = {}) {
      const envs = Object.keys(env).filter((name) => env[name]);
      const engine = new CLIEngine({ ...options, ...config, envs, globals: Object.keys(globals) });
      this.isPathIgnored = (file) => engine.isPathIgnored(file);
      this.calculateConfigForFile = (file) => engine.getConfigForFile(file);
      this.lintFiles = (files) => engine.executeOnFiles(files).results;
    }
  };
}

/** The newest edition of JavaScript that a release can parse. */
function newestEdition({ major, minor }) {
  if (major > 7) return "latest";
  return major === 7 && minor >= 2 ? 2021 : { 7: 2020, 6: 2020, 5: 2019 }[major] ?? 2018;
}

class Configuration {
  constructor(job) {
    const own = createRequire(path.join(packageFolder(job.program, "eslint"), "package.json"));
    const api = own("eslint");
    const more = job.major >= 8 ? own("eslint/use-at-your-own-risk") : { builtinRules: new api.Linter().getRules() };
    this.job = job;
    this.builtin = more.builtinRules;
    this.plugged = new Map(job.plugins.flatMap(({ prefix, plugin }) => Object.entries(plugin.rules).map(([name, rule]) => [`${prefix}/${name}`, rule])));
    this.kind = configurationKind(job);
    this.flat = this.kind ? this.kind === "flat" : job.major >= 9;
    this.ESLint = (this.flat ? more.FlatESLint : more.LegacyESLint) ?? api.ESLint ?? overCLIEngine(api.CLIEngine);
  }

  get recommended() {
    return [...this.builtin].filter(([, rule]) => rule.meta.docs.recommended).map(([id]) => id);
  }

  /** The repository's configuration of each file that it does not ignore. */
  async ofFiles(names) {
    const eslint = new this.ESLint();
    const found = new Map();
    for (const file of names.flatMap(filesIn)) {
      if (await eslint.isPathIgnored(file)) continue;
      const config = await eslint.calculateConfigForFile(file);
      if (config && (this.flat || (await this.#canRead(eslint, file, config)))) found.set(file, config);
    }
    return found;
  }

  /** An eslintrc has settings for any file at all, so its parser or a processor has to fit the type. */
  async #canRead(eslint, file, config) {
    if (SOURCE.test(file)) return hasOwnParser(config) || !TYPESCRIPT.test(file);
    const processors = [...this.plugins(config).values()].flatMap((plugin) => Object.keys(plugin.processors ?? {}));
    if (processors.includes(path.extname(file))) return true;
    const script = await eslint.calculateConfigForFile(`${file}.js`);
    return (hasOwnParser(config) && config.parser !== script.parser) || (processors.length > 0 && (await this.#isProcessed(eslint, file)));
  }

  /** The configuration that ESLint shows leaves out the processor, but without one the first line does not parse. */
  async #isProcessed(eslint, file) {
    if (!PROCESSED.includes(path.extname(file))) return false;
    const [{ messages }] = await eslint.lintFiles([file]);
    return !messages.some(({ fatal, line }) => fatal && line === 1);
  }

  /** Each plugin's rules, by the prefix that they go by. */
  plugins(config) {
    if (this.flat) return new Map(Object.entries(config.plugins ?? {}).filter(([name]) => name !== "@"));
    const prefixes = (config.plugins ?? []).map(prefixOf);
    const packageOf = (name) =>
      name.startsWith("@") ? name.replace(/^(@[^/]+)(?:\/(.+))?$/, (_, scope, rest) => `${scope}/eslint-plugin${rest ? `-${rest}` : ""}`) : `eslint-plugin-${name}`;
    return new Map(prefixes.map((name) => [name, fromProject(packageOf(name))]));
  }

  /** Pairs of ESLint's options and the files to lint with them. */
  async batches() {
    // An isolated scan does what `--parser-options sourceType:commonjs` does, after which rules still see a module.
    return this.kind ? this.#configured() : this.#unconfigured(this.job.runtime || !this.job.isolated);
  }

  async #configured() {
    const configs = await this.ofFiles(this.job.files);
    // A plugin may be set up for some files only, and naming its rule for another is an error.
    const available = (file) => {
      const config = configs.get(file);
      const isScript = !config.language || config.language === config.plugins["@"].languages?.js;
      // A rule for JavaScript fails on a file in another language, such as CSS, and the other way round.
      const fits = ([, plugin]) => (this.flat && plugin.languages ? Object.values(plugin.languages).includes(config.language) : isScript);
      const prefixes = [...this.plugins(config)].filter(fits).map(([name]) => `${name}/`);
      const isOn = (rule) => ![undefined, 0, "off"].includes([config.rules?.[rule]].flat()[0]);
      const isKnown = (rule) => (this.builtin.has(rule) ? isScript : prefixes.some((prefix) => rule.startsWith(prefix)));
      return this.job.rules.filter((rule) => isKnown(rule) || isOn(rule));
    };
    const groups = groupBy(configs.keys(), (file) => JSON.stringify(available(file)));
    return [...groups].map(([rules, files]) => [{ overrideConfig: { rules: turnedOn(JSON.parse(rules)) } }, files]);
  }

  #unconfigured(exact) {
    const named = this.job.rules.filter((rule) => this.builtin.has(rule) || this.plugged.has(rule));
    const wanted = this.job.rules.length ? named : this.recommended;
    const needsTypes = (rule) => this.plugged.get(rule)?.meta?.docs?.requiresTypeChecking;
    const used = this.job.plugins.filter(({ prefix }) => wanted.some((rule) => rule.startsWith(`${prefix}/`)));
    const plugins = Object.fromEntries(used.map(({ prefix, plugin }) => [prefix, plugin]));
    const names = wanted.includes("no-undef") ? [...Object.getOwnPropertyNames(globalThis), "__dirname", "__filename", "require", "module", "exports"] : [];
    const globals = Object.fromEntries(names.map((name) => [name, "readonly"]));
    const parser = typescriptParser(this.job);
    const files = this.job.files.flatMap(filesIn).filter((file) => SOURCE.test(file) && (parser || !TYPESCRIPT.test(file)));
    const groups = groupBy(files, (file) => JSON.stringify([sourceType(file), file.endsWith("x"), TYPESCRIPT.test(file)]));
    return [...groups].map(([key, group]) => {
      const [type, jsx, typed] = JSON.parse(key);
      const options = { allowInlineConfig: !this.job.isolated };
      // Some of typescript-eslint's rules refuse any other parser, even for JavaScript.
      const hasParser = typed || "@typescript-eslint" in plugins;
      const rules = turnedOn(wanted.filter((rule) => typed || !needsTypes(rule)));
      const features = { ...(jsx && { ecmaFeatures: { jsx } }), ...(typed && compilerSettings(this.job, wanted.some(needsTypes))) };
      if (this.flat) {
        const parserOptions = { sourceType: type, ...features };
        const languageOptions = { globals, parserOptions, ...(exact && { sourceType: type }), ...(hasParser && { parser: require(parser) }) };
        const overrideConfig = { files: ["**/*.{js,cjs,mjs,jsx,ts,cts,mts,tsx}"], languageOptions, plugins, rules };
        return [{ ...options, overrideConfigFile: true, overrideConfig }, group];
      }
      const parserOptions = { ecmaVersion: newestEdition(this.job), sourceType: type === "module" ? type : "script", ...features };
      const env = { [this.job.major > 7 ? "es2021" : "es6"]: true, commonjs: type === "commonjs" };
      const overrideConfig = { env, globals, parserOptions, rules, ...(hasParser && { parser }), ...(used.length > 0 && { plugins: Object.keys(plugins) }) };
      return [{ ...options, useEslintrc: false, ignore: !this.job.isolated, overrideConfig, ...(used.length > 0 && { plugins }) }, group];
    });
  }
}

module.exports = { Configuration, TYPESCRIPT_PARSER };
