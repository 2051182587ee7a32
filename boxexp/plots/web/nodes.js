// The nodes and their relatives. A node is its number, and the most general come first.

const $ = id => document.getElementById(id);
const data = JSON.parse($("data").textContent);

const labelOf = node => data.labels[node] || data.names[node];
const titleOf = node => data.labels[node] ? `${data.labels[node]} (${data.names[node]})` : data.names[node];
const addressOf = node => node === null ? "#" : `#${new URLSearchParams({ node: data.names[node] })}`;
const withCommas = d3.format(",");
const counted = (number, noun) => `${withCommas(number)} ${noun}${number === 1 ? "" : "s"}`;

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
const ancestorsOf = data.ancestors ? unpacked(data.ancestors) : followParents;
const sizeOf = node => 1 + (data.descendants[node] ?? 0);
const roots = d3.range(data.kept).filter(node => isKnown(node) && !parentsOf(node).some(isKept));

function followParents(node) {
  const found = new Set(parentsOf(node));
  for (const ancestor of found) parentsOf(ancestor).forEach(parent => found.add(parent));
  return d3.sort(found, ancestor => data.ancestorOrder[ancestor]);
}

function relativesOf(node) {
  if (data.symmetric) return { parents: [], children: [], further: ancestorsOf(node) };
  const parents = parentsOf(node), direct = new Set(parents);
  return { parents, children: childrenOf(node), further: ancestorsOf(node).filter(other => !direct.has(other)) };
}

// The address holds the choice, so that Back and links work. Choosing a node again brings it back into view.
function choose(node) {
  const isNew = (location.hash || "#") !== addressOf(node);
  if (isNew) location.hash = addressOf(node);
  else dispatchEvent(new Event("hashchange"));
}
