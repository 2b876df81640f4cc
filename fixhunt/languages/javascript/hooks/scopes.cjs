// Reaches every global scope in which a test's code may run.
"use strict";
const vm = require("vm");

// Calls `visit` with this scope now, and with each later one, since Jest gives every test file its own.
module.exports = function inEveryScope(visit) {
  visit(globalThis);
  const { createContext } = vm;
  vm.createContext = function () {
    const context = createContext.apply(this, arguments);
    visit(vm.runInContext("this", context));
    return context;
  };
};
