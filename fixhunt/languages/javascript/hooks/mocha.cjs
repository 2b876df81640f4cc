// Reports Mocha's tests from its runner's events.
"use strict";
const report = require("./report.cjs");

const idOf = (test) => report.id(test.file, test.fullTitle());

function prepare(suite) {
  suite.bail(false);
  if (report.wanted.length) suite.tests = suite.tests.filter((test) => report.wanted.includes(idOf(test)));
  suite.suites.forEach(prepare);
}

module.exports = ({ exports: exported }) => {
  const { prototype } = exported.Runner || exported;
  const { run } = prototype;
  prototype.run = function () {
    if (!process.env.FIXHUNT_INSIDE_RUNNER) {
      report.enter();
      this.on("test", (test) => (report.current = idOf(test)));
      this.on("test end", () => (report.current = ""));
      this.on("pass", (test) => report.outcome(idOf(test), "passed"));
      this.on("fail", (test) => report.outcome(idOf(test), "failed"));
      this.on("fail", (test, error) => report.raised(idOf(test), error));
      this.on("pending", (test) => report.outcome(idOf(test), "skipped"));
      prepare(this.suite);
    }
    return run.apply(this, arguments);
  };
};
