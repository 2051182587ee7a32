// Finding nodes, and the list of matches under the search box.

const MATCHES_A_PAGE = 10;
const UNACCENTED = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", ı: "i" };  // NFKD leaves these

const folded = text => text.normalize("NFKD").toLowerCase().replace(/\p{Mn}/gu, "")
  .replace(/[ßæœøłđðı]/g, letter => UNACCENTED[letter]).replace(/[\s_:]+/g, " ").trim();
const otherNamesOf = node => [data.names[node], ...data.aliases[node] ?? []];

let searchIndex = null;  // made at the first search, so that the page opens sooner

function matchesFor(typed) {
  searchIndex ??= d3.range(data.kept).map(node => {
    const label = folded(labelOf(node)), others = otherNamesOf(node).map(folded);
    const [otherLabels, synonyms] = [data.otherLabels, data.synonyms].map(texts => (texts[node] ?? []).map(folded));
    const all = [label, ...others, ...otherLabels, ...synonyms].join("\n");
    return { node, label, others, otherLabels, synonyms, all };
  });
  const wanted = folded(typed), words = wanted ? wanted.split(" ") : [typed.trim()];
  const patterns = end => words.map(word => {
    const literal = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
    return new RegExp(`(?<![\\p{L}\\p{N}])${literal}${end}`, "u");
  });
  const wholeWords = patterns("(?![\\p{L}\\p{N}])"), wordStarts = patterns("");

  // The first test that a node passes is its rank. A match on a path or an id comes after any match on a label.
  const tests = [
    ({ node }) => otherNamesOf(node).includes(typed.trim()),
    ({ label, others }) => label === wanted || others.includes(wanted),
    ({ otherLabels }) => otherLabels.includes(wanted),
    ({ synonyms }) => synonyms.includes(wanted),
    ({ label }) => wholeWords.every(pattern => pattern.test(label)),
    ({ label }) => wordStarts.every(pattern => pattern.test(label)),
    ({ label }) => words.every(word => label.includes(word)),
    ({ label }) => words.some(word => label.includes(word)),
    () => true,
  ];
  const hasAll = ({ node, all }) => words.every(word => (wanted ? all : titleOf(node)).includes(word));
  return searchIndex.filter(hasAll)
    .map(entry => ({ node: entry.node, rank: tests.findIndex(test => test(entry)), length: entry.label.length }))
    .sort((a, b) => a.rank - b.rank || a.length - b.length)
    .map(({ node }) => node);
}

function whyNoMatch(typed) {
  const wanted = folded(typed), words = wanted.split(" ");
  const obsolete = Object.entries(data.obsolete).find(([term]) => folded(term) === wanted);
  if (obsolete) {
    const [term, successors] = obsolete;
    return `“${term}” is obsolete.${successors.length ? ` It is replaced by ${successors.join(" and ")}.` : ""}`;
  }
  const missing = words.find(word => !searchIndex.some(({ all }) => all.includes(word)));
  const what = missing || words.length === 1 ? `“${missing ?? typed.trim()}”` : "all of those words";
  const reason = `No node has ${what} in its name, label or code.`;
  return data.whole ? reason : `${reason} This page has only ${withCommas(data.kept)} of the model's nodes.`;
}

let matches = [], active = 0;

function showResults(open) {
  $("results").hidden = !open;
  $("search").ariaExpanded = open;
}

function showMatches(place) {
  active = Math.max(0, Math.min(place, matches.length - 1));
  const first = active - active % MATCHES_A_PAGE, page = matches.slice(first, first + MATCHES_A_PAGE);
  const options = d3.select("#matches").html("").selectAll().data(page).join("li")
    .attr("role", "option").attr("id", node => `match-${node}`).attr("title", titleOf)
    .attr("aria-selected", node => node === matches[active])
    .on("click", (_, node) => accept(node));
  options.append("span").text(labelOf);
  options.filter(node => data.labels[node]).append("small").text(node => data.names[node]);

  const count = `${withCommas(first + 1)}–${withCommas(first + page.length)} of ${withCommas(matches.length)}`;
  $("found").textContent = page.length ? count : whyNoMatch($("search").value);
  $("previous").hidden = $("next").hidden = matches.length <= MATCHES_A_PAGE;
  $("previous").disabled = first === 0;
  $("next").disabled = first + page.length === matches.length;
  showResults(true);
  d3.select("#search").attr("aria-activedescendant", page.length ? `match-${matches[active]}` : null);
  options.nodes()[active - first]?.scrollIntoView({ block: "nearest" });
}

const turnPage = by => showMatches(active - active % MATCHES_A_PAGE + by * MATCHES_A_PAGE);

function accept(node) {
  showResults(false);
  if (matchMedia("(pointer: coarse)").matches) $("search").blur();  // or a phone's keyboard would hide the answer
  choose(node);
}

function clearSearch() {
  [$("search").value, matches] = ["", []];
  showResults(false);
}

$("search").oninput = ({ target: { value } }) => {
  if (!value.trim()) return showResults(false);
  matches = matchesFor(value);
  showMatches(0);
  if (!matches.length && location.hash) choose(null);
};
$("search").onkeydown = event => {
  if (!$("search").value.trim() || event.isComposing) return;
  const step = $("results").hidden ? 0 : 1;  // the first key only opens the list again
  const action = {
    ArrowDown: () => showMatches(active + step),
    ArrowUp: () => showMatches(active - step),
    PageDown: () => turnPage(step),
    PageUp: () => turnPage(-step),
    Enter: () => matches.length && accept(matches[active]),
    Tab: () => showResults(false),
  }[event.key];
  if (action && event.key !== "Tab") event.preventDefault();
  action?.();
};
$("search").onclick = () => { if ($("search").value.trim()) showMatches(active); };
$("previous").onclick = () => turnPage(-1);
$("next").onclick = () => turnPage(1);
$("results").onmousedown = event => event.preventDefault();  // the keys keep working after a click
addEventListener("pointerdown", ({ target }) => { if (!target.closest("search")) showResults(false); });
