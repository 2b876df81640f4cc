// Makes text for inputs: from a function's own words and patterns, and by changing text that it was given.
"use strict";

const PLAIN = ["", "a", "b", "ab", "abc", "Abc", "a b", "a,b", "hello world", "A", " a ", " ", "0", "1", "7", "12"];
const NUMERIC = ["0", "1", "7", "10", "-1", "1.5", "007", "08", "0x1f", "1e3", "12px", " 3 ", "", "abc"];
const ODD = ["é", "😀", "a\nb", "\t", "a.b", "a-b", "a_b", "a/b", "aa", "aXbXc", "$&", "'", '"', "\\", "constructor"];
const EDGES = [...new Set(["", "a", " a ", "Ab Cd", "a,b,c", "a😀b", ...NUMERIC, ...ODD])];
const JSON_TEXTS = ["{}", "[]", "null", "1", '"a"', '{"a":1}', "[1,2]", "true"];
const URLS = ["https://example.test/", "https://example.test/a/b?x=1&y=2#top", "http://user@example.test:8080/a"];
const CLASSES = { d: "0123456789", w: "abzAZ09_", s: " \t\n", D: "a -", W: " -.", S: "a1-", n: "\n", t: "\t", r: "\r" };
const TOKEN = /\\(?:u\{\w+\}|u\w{4}|x\w\w|[pP]\{[^}]*\}|.)|\[(?:\\.|[^\]\\])*\]|\((?:\?(?:<\w+>|<?[=!]|:))?|\{\d+,?\d*\}\??|[*+?]\??|./gsu;

function escapedCharacter(token, random) {
  if (/^\\[ux]./.test(token)) return String.fromCodePoint(parseInt(token.replace(/^\\.\{?/, ""), 16) || 0);
  if (/^\\[bB1-9]/.test(token)) return "";
  if (/^\\[pP]\{/.test(token)) return random.pick([..."aZé1"]);
  return random.pick([...(CLASSES[token[1]] || token.slice(1))]);
}

function characterOf(set, random) {
  if (set[1] === "^") return random.pick([..."ax1 -Z"]);
  const part = random.pick(set.slice(1, -1).match(/[^\\]-[^\\]|\\(?:u\w{4}|x\w\w|.)|./gsu) || [""]);
  if (part[0] === "\\") return escapedCharacter(part, random);
  if (part.length !== 3) return part;
  const [low, high] = [part.charCodeAt(0), part.charCodeAt(2)];
  return String.fromCharCode(random.pick([low, high, low + random.below(high - low + 1)]));
}

/** Text that is likely to match a regular expression. */
function matching(source, random, names) {
  const tokens = source.match(TOKEN) || [];
  let position = 0;

  function group() {
    const choices = [[]];
    while (position < tokens.length && tokens[position] !== ")") {
      const token = tokens[position++];
      const sequence = choices[choices.length - 1];
      if (token === "|") choices.push([]);
      else if (/^(?:[*+?]|\{\d)/.test(token) && sequence.length) sequence.push(repeated(sequence.pop(), token, tokens[position - 2]));
      else sequence.push(atom(token));
    }
    position++;
    return () => random.pick(choices).map((part) => part()).join("");
  }

  function atom(token) {
    if (token[0] === "(") {
      const inner = group();
      return /[=!]$/.test(token) ? () => "" : inner;
    }
    if (token[0] === "[") return () => characterOf(token, random);
    if (token[0] === "\\") return () => escapedCharacter(token, random);
    return () => (token === "." ? random.pick([..."ab1.-"]) : token.replace(/[$^]/, ""));
  }

  function repeated(part, token, repeatedToken) {
    const [, least, comma, most] = /^\{(\d+)(,?)(\d*)/.exec(token) || [0, token[0] === "+" ? 1 : 0, ",", token[0] === "?" ? 1 : ""];
    const spread = !comma ? 0 : most === "" ? 2 : Math.min(most - least, 8);
    const takesAName = !most && comma && names.length && /^(?:\.|\\[wS]|\[(?:\^|.*(?:a-z|\\[wS])).*)$/.test(repeatedToken);
    return () => takesAName && random.chance(0.6) ? random.pick(names) : Array.from({ length: Math.min(+least + random.below(spread + 1), 70) }, part).join("");
  }

  return group()().slice(0, 200);
}

function piece({ random, words, patterns, numbers, names }) {
  if (names.length && random.chance(0.2)) return random.pick(names);
  const choice = random.below(10);
  if (choice < 4 && words.length) return random.early(words);
  if (choice < 6 && patterns.length) return matching(random.pick(patterns), random, [...names, ...words.slice(0, 3)]);
  if (choice === 6) return random.chance(0.5) || !numbers.length ? random.pick(NUMERIC) : `${random.early(numbers)}`;
  return random.pick(choice === 7 ? ODD : PLAIN);
}

function makeText(shape, context) {
  const { random, numbers, words } = context;
  if (shape.holds === "number" && random.chance(0.7)) return random.pick(NUMERIC);
  if (shape.holds === "url" && random.chance(0.8)) return random.pick(URLS);
  if (shape.holds === "json" && random.chance(0.8)) {
    const keys = words.filter((word) => /^\w+$/.test(word)).slice(0, 6).filter(() => random.chance(0.6));
    const object = Object.fromEntries(keys.map((key) => [key, random.pick([0, 1, 2, "a", "1", "", null, true, [1]])]));
    if (random.chance(0.4)) return random.pick(JSON_TEXTS);
    return JSON.stringify(random.chance(0.1) ? { ["__proto__"]: object } : object);
  }
  const choice = random.below(20);
  if (choice < 12) return piece(context);
  if (choice === 12 && numbers.length) {
    const length = Math.abs(Math.trunc(random.early(numbers))) + random.below(3) - 1;
    return "abcdefghij".repeat(30).slice(0, Math.max(length, 0));
  }
  const pieces = Array.from({ length: 2 + random.below(3) }, () => piece(context));
  return pieces.join(choice < 16 && words.length ? random.early(words).slice(0, 2) : choice < 18 ? "" : " ");
}

function varyText(text, context) {
  const { random } = context;
  const parts = (random.chance(0.5) && text.match(/\p{L}+|\d+|./gsu)) || [...text];
  const at = random.below(parts.length + 1);
  const within = Math.min(at, parts.length - 1);
  const changes = [
    () => parts.splice(at, 0, piece(context)),
    () => parts.splice(within, 1, piece(context)),
    () => parts.splice(within, 1),
    () => parts.splice(at),
    () => parts.splice(0, at),
    () => parts.splice(at, 0, ...parts.slice(at, at + 1 + random.below(3))),
    () => parts.push(piece(context)),
    () => parts.unshift(piece(context)),
    () => parts.splice(within, 1, (parts[within] || "").toUpperCase()),
    () => parts.splice(within, 1, (parts[within] || "").replace(/\d+/, (digits) => random.pick([0, 1, +digits + 1, digits - 1]))),
  ];
  random.pick(changes)();
  return parts.join("").slice(0, 1000);
}

module.exports = { EDGES, makeText, varyText };
