// Searches for calls of one export that run the changed code in as many ways as they can.
//
// Calls that reach something new are kept and varied further. The number of tries is fixed, and so are the
// choices, so every scan finds the same cases.
"use strict";
const { Chooser } = require("./arguments.cjs");
const { Episode } = require("./episode.cjs");
const { Random, SWEEP, Unmakeable } = require("./inputs.cjs");
const trace = require("./tracing.cjs");

const MAX_STEPS = 9;
const MAX_ENDLESS = 3; // calls that had to be waited out
const MARKS_PER_TRY = 1500; // on average, which bounds the time of a heavy function

class Search {
  /** `instance` gives the module for a new episode. `exported` is all that can be called on it. */
  constructor(job, catalog, exported, entry, instance) {
    Object.assign(this, { job, catalog, exported, entry, instance });
    this.random = new Random(job.module + entry.path);
    this.chooser = new Chooser(this.random, job.classes, job.literals);
    this.wanted = new Set(job.wanted);
    this.seen = new Set();
    this.corpus = [];
    this.onTarget = new Map(); // by each of the fixes' marks, the calls that passed it
    this.found = new Map();
    this.failures = new Map();
  }

  step(holder, callable) {
    return { holder, callable, inputs: callable.kind === "get" ? [] : this.chooser.fresh(callable.about) };
  }

  plan(number) {
    const { random, entry } = this;
    const seeds = entry.about.seeds || [];
    if (number < seeds.length) return [{ holder: "m", callable: entry, inputs: this.chooser.seeded(entry.about, seeds[number]) }];
    // Every other try is part of the sweep, until that has had all edges.
    const turn = (number - seeds.length) / 2;
    this.chooser.sweep = Number.isInteger(turn) ? turn : Infinity;
    if (!this.corpus.length || this.chooser.sweep < SWEEP || random.chance(0.35)) {
      const count = this.job.hasState ? random.below(3) : 0;
      const earlier = Array.from({ length: count }, () => this.step("m", random.pick(this.exported)));
      return [...earlier, this.step("m", entry)];
    }
    // A mark that is hard to reach gets as many tries as an easy one.
    const pool = this.onTarget.size && random.chance(0.7) ? random.pick([...this.onTarget.values()]) : this.corpus;
    const steps = [...random.pick(pool)];
    for (let changes = random.pick([1, 1, 2, 3]); changes > 0; changes--) {
      const at = random.below(steps.length);
      const step = steps[at];
      const choice = random.below(steps.length > 1 ? 10 : 40);
      if (choice === 0) steps.splice(at, 0, step);
      else if (choice === 1 && at) steps.splice(at, 1);
      else steps[at] = { ...step, inputs: this.chooser.varied(step.callable.about, step.inputs) };
    }
    return steps.slice(0, MAX_STEPS);
  }

  /** Goes on with the objects and functions that the calls have given, and ends by reading their state. */
  async extend(episode, isFresh) {
    const { random } = this;
    const holders = () => [...episode.holders, ...(this.job.hasState ? [["m", this.exported]] : [])];
    for (let left = isFresh ? 1 + random.below(5) : random.pick([0, 0, 1, 2]); left > 0; left--) {
      if (!holders().length || episode.steps.length >= MAX_STEPS) break;
      const [holder, callables] = random.early(holders());
      const leading = callables.filter((callable) => callable.leadsToFix);
      await episode.take(this.step(holder, random.pick(leading.length && random.chance(0.5) ? leading : callables)));
    }
    const steps = [...episode.steps];
    for (const [holder, callables] of holders().slice(0, 2)) {
      const readers = callables.filter(({ about, kind }) => kind !== "new" && about.isReader && !about.parameters.length);
      const start = random.below(Math.max(readers.length - 2, 1));
      const last = episode.steps[episode.steps.length - 1] || {};
      for (const callable of readers.slice(start, start + 3).filter((each) => each !== last.callable)) await episode.take({ holder, callable, inputs: [] });
    }
    return steps;
  }

  async attempt(number) {
    this.chooser.used = [];
    const episode = new Episode(await this.instance(), this.catalog, this.job.classes);
    let steps = episode.steps;
    try {
      const plan = this.plan(number);
      for (const step of plan) await episode.take(step);
      steps = await this.extend(episode, plan.length === 1);
    } catch (error) {
      if (!(error instanceof Unmakeable)) throw error;
      episode.failure ||= `takes an input that can't be made (${error.message})`;
    }
    if (episode.failure) this.failures.set(episode.failure, (this.failures.get(episode.failure) || 0) + 1);
    if (steps.length) this.consider(episode, steps);
  }

  consider(episode, steps) {
    const passed = [...episode.marks].filter((mark) => this.wanted.has(mark));
    const isOnTarget = this.job.onImport.length + passed.length > 0;
    const before = this.seen.size;
    const trust = episode.doubt ? "?" : "";
    for (const feature of [...episode.marks, ...episode.features]) this.seen.add(`${trust}${Math.min(passed.length, 3)} ${feature}`);
    const isNew = this.seen.size > before;
    for (const mark of isNew ? passed : []) this.onTarget.set(mark, [...(this.onTarget.get(mark) || []), steps]);
    if (isNew) {
      this.corpus.push(steps);
      this.chooser.learn(episode.operands);
    }
    const lines = episode.script();
    const text = lines.join("\n");
    if (isOnTarget && text.length < 4000 && !this.found.has(text)) this.found.set(text, { lines, doubt: episode.doubt, isNew: isNew || (this.chooser.sweep < SWEEP && !episode.doubt) });
  }

  /** Gives the cases, and a clause on what went wrong most often. `alive` is called now and then. */
  async run(tries, alive) {
    const limit = trace.spent + tries * MARKS_PER_TRY;
    const total = tries + SWEEP + (this.entry.about.seeds || []).length;
    for (let number = 0, idle = 0; number < total && trace.spent < limit; number++) {
      const before = this.found.size + this.seen.size;
      await this.attempt(number);
      alive();
      idle = this.found.size + this.seen.size > before ? 0 : idle + 1;
      // A function with few inputs soon has had them all.
      if (idle > Math.max(this.found.size ? 60 : 150, tries / 4) || this.failures.get("never ends") > MAX_ENDLESS * 10) break;
    }
    const cases = [...this.found.values()];
    const doubted = cases.filter((each) => each.doubt);
    const ranked = [...cases.filter((each) => each.isNew), ...cases.filter((each) => !each.isNew && !each.doubt), ...doubted.filter((each) => !each.isNew).slice(0, 30)];
    const [[failure] = []] = [...this.failures].sort((one, other) => other[1] - one[1]);
    return { cases: ranked.slice(0, Math.max(Math.ceil(tries * 0.6), cases.filter((each) => each.isNew).length)), failure };
  }
}

module.exports = { Search };
