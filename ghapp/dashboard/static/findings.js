// Filters, searches and pages a static site's findings, which findings-data.js holds as SITE.
"use strict";

const FILTERS = ["tool", "release", "kind", "grade", "rule", "cause"];
const form = document.getElementById("filters");
const folded = (text) => text.normalize("NFC").toUpperCase().toLowerCase();
const plural = (count, one, many) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

function matching(query) {
  const terms = folded(query.get("q") ?? "").split(/\s+/).filter(Boolean);
  const filters = FILTERS.filter((name) => query.get(name));
  return SITE.findings.filter(
    (finding) =>
      filters.every((name) => folded(finding[name]) === folded(query.get(name))) &&
      terms.every((term) => (finding.folded ??= folded(finding.text)).includes(term)),
  );
}

function tally(findings, query) {
  const scanned = findings.filter((finding) => finding.scanned).length;
  const only = [query.get("rule"), query.get("cause")].filter(Boolean).join(", ");
  const amount = plural(findings.length, "finding", "findings") + (scanned ? `, ${scanned} from scans` : "");
  return `${only && `Only ${only}. `}${findings.length ? amount : "Nothing matches"}.`;
}

function row(finding, index, shown) {
  const above = shown[index - 1];
  const made = document.createElement("tr");
  made.innerHTML = finding.cells; // escaped by the template that wrote it
  const sameRule = above?.tool === finding.tool && above?.rule === finding.rule;
  made.classList.toggle("same-rule", sameRule);
  made.classList.toggle("same-cause", sameRule && above.cause === finding.cause);
  return made;
}

function pager(query, page, pages) {
  const element = (name, properties) => Object.assign(document.createElement(name), properties);
  const step = (number, rel, textContent) => {
    if (number < 1 || number > pages) return element("span");
    const there = new URLSearchParams(query);
    there.set("page", number);
    return element("a", { className: "button", rel, textContent, href: `index.html?${there}` });
  };
  const made = element("nav", { className: "pager", hidden: pages === 1 });
  made.setAttribute("aria-label", "Pages");
  const place = element("span", { className: "muted", textContent: `Page ${page} of ${pages}` });
  made.append(step(page - 1, "prev", "← Previous"), place, step(page + 1, "next", "Next →"));
  return made;
}

function show(query, wanted) {
  const findings = matching(query);
  const pages = Math.max(1, Math.ceil(findings.length / SITE.pageSize));
  const page = Math.min(Math.max(parseInt(wanted, 10) || 1, 1), pages);
  const shown = findings.slice((page - 1) * SITE.pageSize, page * SITE.pageSize);
  document.querySelector("#findings tbody").replaceChildren(...shown.map(row));
  document.getElementById("findings").hidden = !shown.length;
  const unfiltered = new URLSearchParams({ q: query.get("q") ?? "" });
  const isFilteredOut = !shown.length && query.get("q") && matching(unfiltered).length > 0;
  document.getElementById("filtered-out").hidden = !isFilteredOut;
  document.querySelector("#filtered-out a").search = unfiltered;
  document.getElementById("nothing").hidden = shown.length > 0 || isFilteredOut;
  document.getElementById("clear").hidden = !["q", ...FILTERS].some((name) => query.get(name));
  document.getElementById("tally").textContent = tally(findings, query);
  document.getElementById("paging").replaceChildren(pager(query, page, pages));
}

function refilter(event) {
  event.preventDefault();
  // Only what the form shows, so that no filter outlasts it unseen.
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  show(query, 1);
  history.replaceState(null, "", `?${query}`);
}

if (SITE.findings.length) {
  const query = new URLSearchParams(location.search);
  for (const field of form.querySelectorAll("[name]")) {
    const given = query.get(field.name) ?? "";
    field.value = [...(field.options ?? [])].find(({ value }) => folded(value) === folded(given))?.value ?? given;
  }
  form.hidden = false;
  form.addEventListener("input", refilter);
  form.addEventListener("submit", refilter);
  // Without a query, the page is right as it was written.
  if (location.search) show(query, query.get("page"));
}
