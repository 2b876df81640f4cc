// Adds a reporter to Jasmine's runner.
"use strict";
const report = require("./report.cjs");

function recordFailure({ fullName, failedExpectations = [] }) {
  if (failedExpectations.length) report.outcome(fullName || "top level", "failed");
}

const reporter = {
  reporterCapabilities: { parallel: true },
  specStarted: ({ fullName }) => void (report.current = fullName),
  specDone({ fullName, status, failedExpectations }) {
    report.current = "";
    report.outcome(fullName, status === "passed" || status === "failed" ? status : "skipped");
    if (status === "failed") report.raised(fullName, failedExpectations[0]);
  },
  suiteDone: recordFailure,
  jasmineDone: recordFailure,
};

module.exports = ({ exports: { prototype } }) => {
  const { execute } = prototype;
  prototype.execute = function () {
    if (!process.env.FIXHUNT_INSIDE_RUNNER) {
      report.enter();
      this.addReporter(reporter);
      if (this.env && this.stopOnSpecFailure) this.stopOnSpecFailure(false);
    }
    return execute.apply(this, arguments);
  };
};
