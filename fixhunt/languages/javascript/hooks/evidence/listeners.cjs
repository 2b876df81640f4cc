// What a marked condition or comparison calls. Each gets its mark's number and a value, and gives the value back.
"use strict";

/** `pass` is told each mark that this amounts to, and `compared` both sides of each comparison. */
module.exports = (pass, compared = () => {}) => {
  const lefts = new Map();
  return {
    fork(number, value) {
      pass(value ? number : number + 1);
      return value;
    },
    left(number, value) {
      lefts.set(number, value);
      return value;
    },
    right(number, value) {
      if (lefts.get(number) === value) pass(number);
      compared(number, lefts.get(number), value);
      return value;
    },
  };
};
