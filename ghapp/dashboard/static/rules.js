// Searches a static site's rules, which are all on the page.
"use strict";

const search = document.getElementById("rule-search");

function showMatches(event) {
  event.preventDefault();
  const terms = search.elements.q.value.toLowerCase().split(/\s+/);
  for (const row of document.querySelectorAll("#rules tbody tr")) {
    const names = row.cells[0].textContent.toLowerCase();
    row.hidden = !terms.every((term) => names.includes(term));
  }
}

search.hidden = false;
search.addEventListener("input", showMatches);
search.addEventListener("submit", showMatches);
