// The answer: the chosen node and its relatives. Names go in as text alone, so they are never markup.

const LISTED_AT_ONCE = 200;

function appendList(answer, id, heading, nodes) {
  const section = answer.append("details").attr("id", id).property("open", true);
  section.append("summary").text(`${heading} (${withCommas(nodes.length)})`);
  const list = section.append("ol"), more = section.append("button");
  const uses = d3.rollup(nodes, group => group.length, labelOf);

  function extend() {
    const listed = list.node().childElementCount, left = nodes.length - listed - LISTED_AT_ONCE;
    const items = list.selectAll().data(nodes.slice(listed, listed + LISTED_AT_ONCE)).join("li")
      .append(node => document.createElement(isKept(node) ? "a" : "span"))
      .attr("href", node => isKept(node) ? addressOf(node) : null)
      .attr("title", node => data.names[node]);
    items.append("span").text(node => uses.get(labelOf(node)) > 1 ? titleOf(node) : labelOf(node));
    items.filter(node => isKept(node) && sizeOf(node) > 1 && !data.symmetric).append("small").attr("class", "count")
      .attr("title", node => counted(sizeOf(node) - 1, "descendant")).text(node => withCommas(sizeOf(node) - 1));
    more.property("hidden", left <= 0).text(`Show more (${withCommas(left)} left)`);
  }
  more.on("click", extend);
  extend();
}

// `unknown` is a name in the address that the page lacks.
function showAnswer(node, unknown) {
  const hadFocus = $("answer").contains(document.activeElement), answer = d3.select("#answer").html("");
  $("answer").parentElement.scrollTop = 0;
  if (node === null) {
    if (unknown) answer.append("p").attr("id", "unknown").text(`This page has no node “${unknown}”.`);
    if (!data.symmetric) appendList(answer, "roots", "Top level", d3.sort(roots, root => -sizeOf(root), labelOf));
    return;
  }
  const heading = answer.append("h2").attr("id", "chosen").attr("tabindex", -1).text(labelOf(node));
  if (hadFocus) heading.node().focus({ preventScroll: true });  // Tab goes on from here, since its link is gone
  if (data.labels[node]) answer.append("p").text(data.names[node]);
  const others = new Set([data.aliases, data.otherLabels, data.synonyms].flatMap(texts => texts[node] ?? []));
  others.delete(labelOf(node));
  if (others.size) answer.append("p").text(`Also known as ${[...others].join(", ")}`);
  if (data.definitions[node]) answer.append("p").attr("id", "definition").text(data.definitions[node]);
  if (!isKnown(node)) {
    answer.append("p").text("This page does not have its relatives. The command boxexp query lists them.");
    return;
  }
  const { parents, children, further } = relativesOf(node);
  if (data.symmetric) return appendList(answer, "ancestors", "Predicted ancestors", further);
  appendList(answer, "parents", data.exact ? "Parents" : "Predicted parents", parents);
  appendList(answer, "children", data.exact ? "Children" : "Predicted children", children);
  appendList(answer, "ancestors", "Further ancestors", further);
}
