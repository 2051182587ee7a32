// Labels and shapes on the canvas. Lengths are in pixels, and a rectangle is [left, top, right, bottom].

const pen = $("canvas").getContext("2d");
const SMALLEST = 9.5, LEADING = 1.2, LONGEST = 80, INK = "#1b222c";
const BREAKS = /(?<=[ _/-])(?![ _/-])|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;  // also in CamelCase

const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: "100px sans-serif" });
const widthOf = text => ruler.measureText(text).width / 100 + 0.5;  // at size 1, with a margin
const shortLabelOf = node => labelOf(node).slice(0, LONGEST) + (labelOf(node).length > LONGEST ? "…" : "");

function wrapped(words, width) {
  const lines = [""];
  for (const word of words) {
    if (lines.at(-1) && widthOf((lines.at(-1) + word).trimEnd()) > width) lines.push("");
    lines[lines.length - 1] += word;
  }
  return lines.map(line => line.trimEnd());
}

// A node's label on as many lines as let it be largest in that room, up to the size `most`.
function fitted(node, width, height, most) {
  const text = shortLabelOf(node), words = text.split(BREAKS), whole = widthOf(text);
  const ways = [1, 0.7, 0.55, 0.4, 0.28].map(share => wrapped(words, share * whole)).map(lines => (
    { lines, size: Math.min(most, width / d3.max(lines, widthOf), height / (LEADING * lines.length)) }
  ));
  return d3.greatest(ways, way => way.size);
}

// As much of a label as is legible in that room, or null if that is too little to tell what it is.
function abridged(node, width, height) {
  const room = width / SMALLEST, count = Math.floor(height / (LEADING * SMALLEST)), text = shortLabelOf(node);
  const all = wrapped(text.split(BREAKS), room);
  const lines = (all.length > count ? [...all.slice(0, count - 1), all.slice(count - 1).join(" ")] : all).map(line => {
    const letters = [...line];
    while (widthOf(letters.join("")) > room && letters.length > 1) letters.splice(-2, 2, "…");
    return letters.join("");
  });
  const kept = lines.join(" ").replaceAll("…", "").length;
  return kept >= Math.min(0.6 * text.length, 16) ? { lines, size: SMALLEST } : null;
}

// `y` is the middle of the lines.
function write({ lines, size }, x, y, { align = "center", colour = INK, halo = false } = {}) {
  const font = `${Math.floor(2 * size) / 2}px sans-serif`;  // the browser prepares a font anew for each size
  Object.assign(pen, { font, textAlign: align, textBaseline: "middle", fillStyle: colour });
  Object.assign(pen, { strokeStyle: "#fffd", lineWidth: 3, lineJoin: "round" });
  pen.setLineDash([]);
  lines.forEach((line, k) => {
    const baseline = y + (k + 0.55 - lines.length / 2) * size * LEADING;
    if (halo) pen.strokeText(line, x, baseline);
    pen.fillText(line, x, baseline);
  });
}

// Writes a node's label in the middle of a rectangle, and says whether it had room.
function writeInside(node, [left, top, right, bottom], colour) {
  const width = right - left, height = bottom - top;
  if (width < 1.5 * SMALLEST || height < LEADING * SMALLEST) return false;
  const whole = fitted(node, width, height, 15), label = whole.size >= SMALLEST ? whole : abridged(node, width, height);
  if (label) write(label, (left + right) / 2, (top + bottom) / 2, { colour });
  return Boolean(label);
}

const meets = (a, b) => a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3];
const overlap = (a, b) => [Math.max(a[0], b[0]), Math.max(a[1], b[1]), Math.min(a[2], b[2]), Math.min(a[3], b[3])];
const tint = (colour, strength) => d3.interpolateRgb("white", colour)(strength);

// How the chosen node and its relatives are drawn.
const MARKER = "#ffd84d", CLEAR = "#0000";
const CHOSEN = { stroke: INK, fill: `${MARKER}77`, width: 2.5 };
const PARENT = { stroke: "#1c5fc4", fill: "#1c5fc414", width: 2 };
const CHILD = { stroke: "#c2410c", fill: "#c2410c06", width: 1.2 };
const FURTHER = { stroke: "#7a4fb5", fill: "#7a4fb50a", width: 1 };

function paint(fill, stroke, width, dashes = []) {
  pen.setLineDash(dashes);
  Object.assign(pen, { fillStyle: fill, strokeStyle: stroke, lineWidth: width });
  pen.fill();
  pen.stroke();
}

function traceCircle(x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

function traceLine(corners) {
  pen.beginPath();
  for (const corner of corners) pen.lineTo(...corner);
}

function traceRectangle([left, top, right, bottom]) {
  pen.beginPath();
  pen.rect(left, top, right - left, bottom - top);
}
