// The search box, and the list of matches under it.

const MOST_ON_A_PAGE = 10;

let matches = [], active = 0;
let first = 0, end = 0;  // the matches on the page are those from `first` up to `end`

// A row has room only for the end of an IRI.
const abbreviated = id => id.replace(/^\w+:\/\/\S*(?=[/#].)/, "…");

// What tells a match from others with its label: its parent, and its id unless that is a path through the parent.
function contextOf({ node, name }) {
  const [parent] = data.symmetric ? ancestorsOf(node) : parentsOf(node), id = data.names[node], parts = [];
  if (parent !== undefined) parts.push(`${data.exact ? "under" : "predicted under"} ${labelOf(parent)}`);
  const isPath = id.startsWith(data.names[parent]) && id.endsWith(labelOf(node));
  if (isLabelled(node) && !isPath && name.shown !== id) parts.push(abbreviated(id));
  return parts.join(" · ");
}

function showRows() {
  const rows = d3.select("#matches").html("").selectAll().data(matches.slice(first, end)).join("li")
    .attr("role", "option").attr("id", ({ node }) => `match-${node}`).attr("title", ({ node }) => titleOf(node))
    .attr("aria-selected", match => match === matches[active])
    .on("click", (_, { node }) => accept(node));
  rows.append("span").text(({ node }) => labelOf(node));
  rows.filter(({ node, name }) => name.shown !== labelOf(node))
    .append("small").attr("class", "matched").text(({ name }) => `matches ${abbreviated(name.shown)}`);
  rows.append("small").attr("class", "context").text(contextOf);
  d3.select("#search").attr("aria-activedescendant", matches.length ? `match-${matches[active].node}` : null);
}

// Shows as many matches as fit without scrolling, so that turning the page skips none. The page starts at `edge`, or
// ends just before it if `isBackwards`.
function showPage(edge, isBackwards = false) {
  showResults(true);
  for (let count = MOST_ON_A_PAGE; count > 0; count--) {
    first = isBackwards ? Math.max(0, edge - count) : edge;
    end = Math.min(first + count, matches.length);
    showRows();
    if ($("matches").scrollHeight <= $("matches").clientHeight) break;
  }
  const range = `${withCommas(first + 1)}–${withCommas(end)} of ${withCommas(matches.length)}`;
  $("found").textContent = matches.length ? range : whyNoMatch($("search").value);
  $("previous").hidden = $("next").hidden = end - first === matches.length;
  $("previous").disabled = first === 0;
  $("next").disabled = end === matches.length;
}

function activate(place) {
  active = clamped(place, 0, matches.length - 1);
  if (active < first) showPage(active + 1, true);
  else showPage(first);
  if (active >= end && matches.length) showPage(active);
}

const nextPage = () => activate(end);

function previousPage() {
  if (first > 0) showPage(first, true);
  activate(first);
}

function showResults(open) {
  $("results").hidden = !open;
  $("search").ariaExpanded = open;
}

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
  [matches, active] = [matchesFor(value), 0];
  showPage(0);
};
$("search").onkeydown = event => {
  if (!$("search").value.trim() || event.isComposing) return;
  if (event.key === "Tab") return showResults(false);
  const move = {
    ArrowDown: () => activate(active + 1),
    ArrowUp: () => activate(active - 1),
    PageDown: nextPage,
    PageUp: previousPage,
  }[event.key];
  if (move) {
    event.preventDefault();
    if ($("results").hidden) activate(active);  // the first key only opens the list again
    else move();
  } else if (event.key === "Enter" && matches.length) {
    accept(matches[active].node);
  }
};
$("search").onclick = () => { if ($("search").value.trim()) activate(active); };
$("previous").onclick = previousPage;
$("next").onclick = nextPage;
$("results").onmousedown = event => event.preventDefault();  // the keys keep working after a click
addEventListener("pointerdown", ({ target }) => { if (!target.closest("search")) showResults(false); });
addEventListener("resize", () => { if (!$("results").hidden) activate(active); });
