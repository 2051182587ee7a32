// Joins the address, the panel, the picture and the keys.

const MOST_ZOOM = 1e6, TITLE = document.title;
const canvas = $("canvas"), surface = d3.select(canvas);
const view = data.kind === "nested" ? new Treemap() : new Coordinates();
const zoomer = d3.zoom().scaleExtent([1, MOST_ZOOM]).clickDistance(4).on("zoom", followZoom);
const visits = new Map();  // how the panel and the picture were when the reader left a node, or null for the overview
let chosen = null, pointedAt = null, size = [canvas.clientWidth, canvas.clientHeight];
let destination = d3.zoomIdentity;  // the zoom, once the picture has stopped gliding

const viewport = (margin = 0) => [-margin, -margin, size[0] + margin, size[1] + margin];

// The zoom that enlarges k times about a point of the whole picture, and leaves at most `spare` of the window empty.
function centredOn(x, y, k, spare = 0) {
  const shift = (middle, length) => clamped(length / 2 - k * middle, length * (1 - k - spare), spare * length);
  return new d3.ZoomTransform(k, shift(x, size[0]), shift(y, size[1]));
}

function draw(isDragged = false) {
  [canvas.width, canvas.height] = size.map(length => length * devicePixelRatio);
  pen.scale(devicePixelRatio, devicePixelRatio);
  view.draw(d3.zoomTransform(canvas), chosen, pointedAt, isDragged);
}

function followZoom({ transform, sourceEvent }) {
  if (!d3.active(canvas)) destination = transform;
  draw(Boolean(sourceEvent));
}

// The relative whose link or label is under the pointer stands out from the others.
function pointAt(node) {
  if (node === pointedAt || view instanceof Treemap) return;
  pointedAt = node;
  draw();
}

function travel(zoom, smoothly) {
  destination = zoom;
  if (view instanceof Treemap) zoomer.translateExtent([[0, 0], size]);
  // A treemap is laid out afresh, so there is no path from the old one to the new.
  const glides = smoothly && view instanceof Coordinates && !matchMedia("(prefers-reduced-motion)").matches;
  (glides ? surface.transition().duration(400) : surface).call(zoomer.transform, zoom);
}

function showLegend() {
  const entries = d3.select("#legend").html("").selectAll().data(view.legend(chosen)).join("li");
  entries.append("i").style("color", ([, role]) => role.stroke).style("background", ([, role]) => role.fill)
    .style("border-style", ([, role]) => role.dashes && "dashed");
  entries.append("span").text(([meaning]) => meaning);
}

// Shows a node as the reader left it, or else afresh.
function show(node, smoothly, unknown) {
  const visit = unknown ? undefined : visits.get(node);
  visits.delete(node);
  [chosen, pointedAt] = [node, null];
  document.title = node === null ? TITLE : `${labelOf(node)} – ${TITLE}`;
  showLegend();
  // A button that is disabled outright loses the focus.
  Object.assign($("up"), { ariaDisabled: node === null, hidden: data.symmetric });
  size = [canvas.clientWidth, canvas.clientHeight];  // the legend may have taken another line
  if (visit) travel(view.returnTo(visit.picture), smoothly);
  else travel(node === null ? view.showAll() : view.show(node), smoothly);
  showPanel(visit?.panel ?? newPanel(node, view.keys(node), unknown));
}

function followAddress(smoothly) {
  const name = new URLSearchParams(location.hash.slice(1)).get("node"), node = name ? nodeCalled(name) : null;
  if (node !== chosen && $("answer").hasChildNodes() && !$("unknown")) {
    visits.set(chosen, { panel: currentPanel(), picture: view.place(destination, chosen) });
  }
  show(node, smoothly, node === null && name);
}

// The address holds the choice, so that Back and links work. Going to the chosen node brings it back into view.
function goTo(node) {
  if ((location.hash || "#") === addressOf(node)) show(node, true);
  else location.hash = addressOf(node);
}

function choose(node) {
  visits.delete(node);
  goTo(node);
}

function followLink(event, node) {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;  // these open a tab or a window
  event.preventDefault();
  choose(node);
}

function followKey(event) {
  if (event.key === "Escape" && !event.isComposing) {
    const isSearching = !$("results").hidden;
    clearSearch();
    if (!isSearching) goTo(null);
  } else if (event.key === "/" && event.target !== $("search")) {
    event.preventDefault();
    $("search").focus();
    $("search").select();
  }
}

function followSize() {
  const newSize = [canvas.clientWidth, canvas.clientHeight];
  if (newSize.includes(0) || newSize.every((length, axis) => length === size[axis])) return;
  if (size.includes(0)) return followAddress(false);  // it was opened in a hidden frame
  const place = view.place(destination, chosen);
  size = newSize;
  travel(view.returnTo(place), false);
}

surface.call(zoomer).on("dblclick.zoom", null);
surface.on("click", event => {
  const node = view.nodeAt(...d3.pointer(event));
  if (node !== undefined) choose(node);
});
surface.on("mousemove", event => {
  const node = view.nodeAt(...d3.pointer(event));
  canvas.title = node === undefined ? "" : titleOf(node);
  canvas.style.cursor = node === undefined ? "grab" : "pointer";
  pointAt(view.keys(chosen).has(node) ? node : null);
});
surface.on("mouseleave", () => pointAt(null));
$("home").onclick = event => followLink(event, null);
$("up").onclick = () => { if (chosen !== null) goTo(parentsOf(chosen).find(isKept) ?? null); };
$("closer").onclick = () => surface.call(zoomer.scaleBy, 2);
$("further").onclick = () => surface.call(zoomer.scaleBy, 0.5);
$("whole").onclick = () => travel(view.showAll(), true);
addEventListener("keydown", followKey);
addEventListener("hashchange", () => followAddress(true));
followAddress(false);
new ResizeObserver(followSize).observe(canvas);
