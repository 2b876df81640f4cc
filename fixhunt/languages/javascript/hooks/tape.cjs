// Reports each of tape's assertions, also when its TAP is piped into a formatter.
"use strict";
const report = require("./report.cjs");

module.exports = ({ exports: Test }) => {
  const { emit } = Test.prototype;
  const names = new WeakMap();
  Test.prototype.emit = function (event, value) {
    const name = names.get(this) || this.name;
    if (event === "test") names.set(value, `${name} > ${value.name}`);
    if (event === "prerun") {
      report.enter();
      report.current = name;
    }
    if (event === "result" && typeof value === "object") {
      const outcome = value.skip || value.todo ? "skipped" : value.ok ? "passed" : "failed";
      report.outcome(`${name} :: ${value.name}`, outcome);
    }
    return emit.apply(this, arguments);
  };
};
