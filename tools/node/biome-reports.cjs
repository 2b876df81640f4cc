// Biome's two machine-readable reports, as records whose positions count bytes.
const fs = require("node:fs");
const path = require("node:path");
const { Crash, SOURCE, byteOffsets, groupBy } = require("./driver.cjs");

// The edits that these report are not those that --write makes.
const MISREPORTED = new Set(["style/useNamingConvention"]);

// These edit far from their remark, as a rename does.
const FAR_REACHING = /Naming|Unused(?:Variables|FunctionParameters)|ImportType/;
// In any other file, such as a Vue component, an edit's place counts from the start of the script in it.
const PLAIN = /\.(?:css|jsonc?|graphql|gql)$/;
// Release 1 has no rules for these, and tells its other assists not apart.
const OLD_ASSISTS = { organizeImports: "source/organizeImports", assists: "source/assists" };

function isPlain(file) {
  return SOURCE.test(file) || PLAIN.test(file);
}

function contentOf(file) {
  return fs.statSync(file || ".", { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(file) : Buffer.alloc(0);
}

function record(file, category, message, start, end, fix) {
  if (category === "internalError/panic") throw new Crash(message);
  const rule = /^(?:lint|assist)\/(.+)/.exec(category)?.[1] ?? OLD_ASSISTS[category] ?? null;
  // Biome prints U+FFFD for every character that has no width.
  const doubtful = fix && rule && (MISREPORTED.has(rule) || !isPlain(file) || !fix.edits || fix.edits.some(({ text }) => text.includes("\uFFFD")));
  const fixes = fix && !doubtful ? [fix] : [];
  return { file, rule, message, start, end, syntax_error: category === "parse", fixes, diff: doubtful ? "whole" : null };
}

/** Only the report for people says whether a fix is safe, after the repository's overrides. */
function labelledFixes(text, label) {
  const found = new Set();
  for (const block of text.split(/^(?=\S.* ━+$)/m)) {
    const head = /^(.+):\d+:\d+ ((?:lint|assist)\/\S+)/.exec(block);
    if (head && new RegExp(`^ {2}\\S ${label} fix:`, "m").test(block)) found.add(`${path.resolve(head[1])} ${head[2]}`);
  }
  return found;
}

function fromRdjson(report, text, job) {
  const safe = labelledFixes(text, "Safe");
  // Release 2.4 prints its advice where the edits belong, so they are learned from --write.
  const hasEdits = job.major > 2 || job.minor > 4;
  const unreported = hasEdits ? new Set() : labelledFixes(text, job.unsafe ? "(?:Safe|Unsafe)" : "Safe");
  const remarks = (report.diagnostics ?? []).filter(({ code }) => code?.value !== "format");
  return [...groupBy(remarks, (found) => found.location?.path ?? "")].flatMap(([file, diagnostics]) => {
    const offset = byteOffsets(contentOf(file).toString(), (line) => [...line]);
    const at = (position) => (position ? offset(position.line - 1, position.column - 1) : 0);
    return diagnostics.map(({ code, message, location, suggestions: [first] = [] }) => {
      const key = `${path.resolve(file)} ${code?.value}`;
      const fix = hasEdits && first && {
        safe: safe.has(key),
        edits: [{ start: at(first.range.start), end: at(first.range.end), text: first.text }],
      };
      const remark = record(file, code?.value, message, at(location?.range?.start), at(location?.range?.end), fix);
      const diff = isPlain(file) && !FAR_REACHING.test(remark.rule) ? "near" : "whole";
      return unreported.has(key) ? { ...remark, diff } : remark;
    });
  });
}

/** The one edit that a diff amounts to, or null if the diff does not fit the file. */
function editsOf({ dictionary, ops }, source) {
  const words = Buffer.from(dictionary);
  let [position, start, end, text] = [0, null, 0, []];
  for (const { diffOp, equalLines } of ops) {
    if (equalLines) {
      for (let line = 0; line <= equalLines.line_count; line++) position = source.indexOf("\n", position) + 1 || source.length;
      continue;
    }
    const [[kind, { range }]] = Object.entries(diffOp);
    const piece = words.subarray(...range);
    if (kind !== "insert" && !piece.equals(source.subarray(position, position + piece.length))) return null;
    if (kind !== "equal") {
      if (start === null) start = end = position;
      text.push(source.subarray(end, position));
      if (kind === "insert") text.push(piece);
      end = kind === "insert" ? position : position + piece.length;
    }
    if (kind !== "insert") position += piece.length;
  }
  return start === null ? null : [{ start, end, text: Buffer.concat(text).toString() }];
}

function fromJson(report) {
  return [...groupBy(report.diagnostics, (found) => found.location?.path?.file ?? "")].flatMap(([file, diagnostics]) => {
    const source = contentOf(file);
    // Its byte order mark was printed as U+FFFD, which is as long.
    if (source.toString("utf8", 0, 3) === "\uFEFF") source.write("\uFFFD");
    return diagnostics.map(({ category, description, location, advices: { advices } }) => {
      const labels = advices.map(({ log }) => /^(Safe|Unsafe) fix:/.exec(log?.[1][0]?.content ?? "")?.[1]);
      const index = labels.findIndex(Boolean);
      const isOldAssist = category in OLD_ASSISTS;
      const diff = (index >= 0 || isOldAssist) && advices[index + 1]?.diff;
      const fix = diff && { safe: isOldAssist || labels[index] === "Safe", edits: editsOf(diff, source) };
      const { start = 0, end = 0 } = fix?.edits?.[0] ?? {};
      return record(file, category, description, ...(location?.span ?? [start, end]), fix);
    });
  });
}

module.exports = { fromJson, fromRdjson };
