// Loaded into every Node process of a run, through NODE_OPTIONS. Whichever runner starts then reports.
"use strict";
const { ChildProcess } = require("child_process");
const Module = require("module");
const { isMainThread } = require("worker_threads");

const OPTION = `--require ${JSON.stringify(__filename)}`;
const RUNNERS = [
  [/\/@jest\/core\/build\/(jest|index)\.js$/, require("./jest.cjs")],
  [/\/mocha\/lib\/runner\.c?js$/, require("./mocha.cjs")],
  [/\/tape\/lib\/test\.js$/, require("./tape.cjs")],
  [/\/jasmine\/lib\/(jasmine|parallel_runner)\.js$/, require("./jasmine.cjs")],
];

function watchFor(modules) {
  const load = Module.prototype.load;
  Module.prototype.load = function (file) {
    const result = load.apply(this, arguments);
    for (const [pattern, arm] of modules) if (pattern.test(file)) arm(this);
    return result;
  };
}

// A script such as `NODE_OPTIONS=--experimental-vm-modules jest` would drop this hook.
function stayInNodeOptions() {
  const spawn = ChildProcess.prototype.spawn;
  const quoted = `'${OPTION.replace(/'/g, "'\\''")} '`;
  ChildProcess.prototype.spawn = function (options) {
    const { args = [], envPairs = [] } = options;
    if (/(^|\/)(ba|da|z)?sh$/.test(args[0]) && args[1] === "-c" && args[2]) {
      args[2] = args[2].replace(/(?<=^|[\s;&|(])NODE_OPTIONS=/g, (name) => name + quoted);
    }
    envPairs.forEach((pair, index) => {
      if (pair.startsWith("NODE_OPTIONS=") && !pair.includes(OPTION)) envPairs[index] += ` ${OPTION}`;
    });
    return spawn.apply(this, arguments);
  };
}

if (process.env.FIXHUNT_EXCHANGE) {
  stayInNodeOptions();
  if (process.env.FIXHUNT_CALLS) require("./calls.cjs");
  if (process.env.FIXHUNT_MARKS) {
    require("./probe.cjs");
    watchFor([[/\/ava\/lib\/worker\/state\.cjs$/, require("./ava.cjs").nameTests]]);
  }
  // A runner that a test starts is under test itself, and its failures may be intended.
  if (!process.env.FIXHUNT_INSIDE_RUNNER) {
    watchFor(RUNNERS);
    if (isMainThread) require("./programs.cjs")();
    require("./node_test.cjs")();
  }
}
