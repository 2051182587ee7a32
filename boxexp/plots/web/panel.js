// The answer: the chosen node and its relatives. Names go in as text alone, so they are never markup.

const LISTED_AT_ONCE = 200;

// `keys` has the colours of the nodes that the picture draws in one of their own.
function appendList(answer, id, heading, nodes, keys = new Map()) {
  const section = answer.append("details").attr("id", id).property("open", true);
  const title = data.exact ? heading : `Predicted ${heading.toLowerCase()}`;
  section.append("summary").text(`${title} (${withCommas(nodes.length)})`);
  const list = section.append("ol"), more = section.append("button");
  const uses = d3.rollup(nodes, group => group.length, labelOf);

  // Gives the first of the new items.
  function extend() {
    const listed = list.node().childElementCount, left = nodes.length - listed - LISTED_AT_ONCE;
    const items = list.selectAll().data(nodes.slice(listed, listed + LISTED_AT_ONCE)).join("li")
      .append(node => document.createElement(isKept(node) ? "a" : "span"))
      .attr("title", node => data.names[node]);
    items.filter(node => !isKept(node)).attr("tabindex", -1);
    items.filter(isKept).attr("href", addressOf).on("click", followLink)
      .on("pointerenter focus", (_, node) => pointAt(node))
      .on("pointerleave blur", () => pointAt(null));
    items.filter(node => keys.has(node)).append("i").style("color", node => keys.get(node));
    items.append("span").text(node => uses.get(labelOf(node)) > 1 ? titleOf(node) : labelOf(node));
    items.filter(node => isKept(node) && sizeOf(node) > 1 && !data.symmetric).append("small").attr("class", "count")
      .attr("title", node => counted(sizeOf(node) - 1, "descendant")).text(node => withCommas(sizeOf(node) - 1));
    more.property("hidden", left <= 0).text(`Show more (${withCommas(left)} left)`);
    return items.node();
  }
  more.on("click", () => {
    const { scrollTop } = $("panel");
    extend().focus({ preventScroll: true });
    $("panel").scrollTop = scrollTop;  // a browser may follow the button down
  });
  extend();
}

function appendNames(answer, node) {
  const { codes, merged, translations, synonyms } = otherNamesOf(node), label = labelOf(node);
  const line = (lead, texts) => {
    if (texts.length) answer.append("p").text(`${lead} ${[...new Set(texts)].join(", ")}`);
  };
  // A SKOS notation is stored as a synonym, and is known by having no letters.
  const others = [...merged, ...synonyms].filter(text => text !== label), hasLetters = text => /\p{L}/u.test(text);
  const allCodes = [...codes, ...others.filter(text => !hasLetters(text))];
  const foreign = translations.filter(([, text]) => text !== label);
  answer.append("h2").attr("id", "chosen").attr("tabindex", -1).text(label);
  if (isLabelled(node)) answer.append("p").text(data.names[node]);
  line(allCodes.length > 1 ? "Codes:" : "Code:", allCodes);
  line("Also known as", others.filter(hasLetters));
  line("In other languages:", foreign.map(([language, text]) => withLanguage(text, language)));
  if (data.definitions[node]) answer.append("p").attr("id", "definition").text(data.definitions[node]);
}

function appendRelatives(answer, node, keys) {
  const { parents, children, further } = relativesOf(node);
  if (!isKnown(node)) {
    answer.append("p").text("This page does not have its relatives. The command boxexp query lists them.");
  } else if (data.symmetric) {
    appendList(answer, "ancestors", "Ancestors", further, keys);
  } else {
    appendList(answer, "parents", "Parents", parents, keys);
    appendList(answer, "children", "Children", children);
    appendList(answer, "ancestors", "Further ancestors", further, keys);
  }
}

// What the panel holds when a node is first chosen. `unknown` is a name in the address that the page lacks.
function newPanel(node, keys, unknown) {
  const answer = d3.create("div").attr("id", "answer");
  if (node !== null) appendNames(answer, node);
  if (unknown) answer.append("p").attr("id", "unknown").text(`This page has no node “${unknown}”.`);
  answer.node().append($("notices").content.cloneNode(true));  // they are about the lists, so they stand just above
  if (node !== null) appendRelatives(answer, node, keys);
  else if (!data.symmetric) appendList(answer, "roots", "Top level", d3.sort(roots, root => -sizeOf(root), labelOf));
  return { answer: answer.node(), scrollTop: 0, focus: null };
}

// The panel as the reader has it, to show again later.
function currentPanel() {
  const answer = $("answer"), focus = answer.contains(document.activeElement) ? document.activeElement : null;
  return { answer, scrollTop: $("panel").scrollTop, focus };
}

function showPanel({ answer, scrollTop, focus }) {
  const hadFocus = $("answer").contains(document.activeElement);
  $("answer").replaceWith(answer);
  $("panel").scrollTop = scrollTop;
  // The element that had the focus is gone, and without another one Tab would start again from the top of the page.
  if (hadFocus) (focus ?? answer.querySelector("h2, summary") ?? $("search")).focus({ preventScroll: true });
}
