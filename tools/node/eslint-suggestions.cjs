// Applies ESLint's suggestions. A report prints this function, so it may use nothing else.

/** --fix never applies a suggestion, so each problem's first is applied as an editor would. */
function withSuggestions(source, messages) {
  const mark = source.startsWith("\uFEFF") ? "\uFEFF" : "";
  const fixes = messages.flatMap((found) => found.suggestions?.[0]?.fix ?? []).sort((a, b) => a.range[0] - b.range[0]);
  const text = source.slice(mark.length);
  let [output, done] = [mark, -1];
  for (const { range: [start, end], text: replacement } of fixes) {
    if (start <= done) continue;
    output += text.slice(Math.max(done, 0), start) + replacement;
    done = end;
  }
  return output + text.slice(Math.max(done, 0));
}

module.exports = { withSuggestions };
