// The reporter that vitest.cjs adds.
import { createRequire } from "node:module";

const load = createRequire(import.meta.url);
const report = load("./report.cjs");
const { idOf } = load("./vitest.cjs");

function record(task) {
  const { state, errors = [] } = task.result || {};
  if (!task.tasks && state === "fail") report.raised(idOf(task), errors[0]);
  if (!task.tasks) return report.outcome(idOf(task), { pass: "passed", fail: "failed" }[state] || "skipped");
  if (errors.length) report.outcome(idOf(task), "failed"); // it didn't load, or a hook threw
  task.tasks.forEach(record);
}

export default class {
  onInit(vitest) {
    this.vitest = vitest;
    report.enter();
    // Every test runs, whatever changed and whatever fails.
    for (const { config } of [vitest, ...(vitest.projects || [])]) Object.assign(config, { bail: 0, changed: false });
  }

  // Vitest 3 calls both of these, and older and newer releases one each.
  onFinished() {
    if (!this.done) this.vitest.state.getFiles().forEach(record);
    this.done = true;
  }

  onTestRunEnd() {
    this.onFinished();
  }
}
