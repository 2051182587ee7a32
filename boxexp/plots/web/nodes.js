// The nodes and their relatives. A node is its number, and the most general come first.

const $ = id => document.getElementById(id);
const data = JSON.parse($("data").textContent);

const SYNSET = /^(\S+)(\.[nvars]\.\d\d)$/;  // a WordNet name: its word, and its sense

const readable = text => text.replace(SYNSET, (_, word) => word.replaceAll("_", " "));
const labelOf = node => readable(data.labels[node] || data.names[node]);
const isLabelled = node => labelOf(node) !== data.names[node];
const titleOf = node => isLabelled(node) ? `${labelOf(node)} (${data.names[node]})` : data.names[node];
const addressOf = node => node === null ? "#" : `#${new URLSearchParams({ node: data.names[node] })}`;
const clamped = (value, least, most) => Math.max(least, Math.min(value, most));
const withCommas = d3.format(",");
const counted = (number, noun) => `${withCommas(number)} ${noun}${number === 1 ? "" : "s"}`;
const withLanguage = (text, language) => language ? `${text} (${language})` : text;
const otherNamesOf = node => ({
  codes: data.codes[node] ?? [],
  merged: data.merged[node] ?? [],  // the labels of the nodes that were merged into it
  translations: data.translations[node] ?? [],  // [language, label]
  synonyms: data.synonyms[node] ?? [],
});

// The page of a part of a model also names the ancestors of that part, which cannot be chosen.
const isKept = node => node < data.kept;
// In a very large model, only the most general nodes have their relatives worked out.
const isKnown = node => node < data.descendants.length;

// From lists that are written end to end, to a function that gives a node's own.
function unpacked({ lengths, nodes }) {
  const ends = d3.cumsum(lengths);
  return node => isKnown(node) ? nodes.slice(ends[node] - lengths[node], ends[node]) : [];
}

const parentsOf = unpacked(data.parents), allChildrenOf = unpacked(data.children);
const childrenOf = node => allChildrenOf(node).filter(isKept);
const narrowestFirst = nodes => d3.sort(nodes, node => data.ancestorOrder[node]);
const ancestorsOf = data.ancestors ? unpacked(data.ancestors) : node => narrowestFirst(followParents(node));
const sizeOf = node => 1 + (data.descendants[node] ?? 0);
const roots = d3.range(data.kept).filter(node => isKnown(node) && !parentsOf(node).some(isKept));

function followParents(node) {
  const found = new Set(parentsOf(node));
  for (const ancestor of found) parentsOf(ancestor).forEach(parent => found.add(parent));
  return found;
}

function relativesOf(node) {
  if (data.symmetric) return { parents: [], children: [], further: ancestorsOf(node) };
  const parents = parentsOf(node), direct = new Set(parents);
  return { parents, children: childrenOf(node), further: ancestorsOf(node).filter(other => !direct.has(other)) };
}
