// Joins the address, the panel, the picture and the keys.

const MOST_ZOOM = 1e6, TITLE = document.title;
const canvas = $("canvas"), surface = d3.select(canvas);
const view = data.kind === "nested" ? new Treemap() : new Coordinates();
const zoomer = d3.zoom().scaleExtent([1, MOST_ZOOM]).clickDistance(4).on("zoom", event => draw(event.sourceEvent));
let chosen = null, size = [canvas.clientWidth, canvas.clientHeight];

const viewport = (margin = 0) => [-margin, -margin, size[0] + margin, size[1] + margin];

// The zoom that enlarges k times about a point of the whole picture, and leaves at most `spare` of the window empty.
function centredOn(x, y, k, spare = 0) {
  const shift = (middle, length) =>
    Math.min(spare * length, Math.max(length * (1 - k - spare), length / 2 - k * middle));
  return new d3.ZoomTransform(k, shift(x, size[0]), shift(y, size[1]));
}

function draw(gesture) {
  [canvas.width, canvas.height] = size.map(length => length * devicePixelRatio);
  pen.scale(devicePixelRatio, devicePixelRatio);
  view.draw(d3.zoomTransform(canvas), chosen, Boolean(gesture));
}

function travel(node, smoothly) {
  const zoom = node === null ? view.showAll() : view.show(node);
  if (view instanceof Treemap) zoomer.translateExtent([[0, 0], size]);
  // A treemap is laid out afresh, so there is no path from the old one to the new.
  const glides = smoothly && view instanceof Coordinates && !matchMedia("(prefers-reduced-motion)").matches;
  (glides ? surface.transition().duration(400) : surface).call(zoomer.transform, zoom);
}

function followAddress(smoothly) {
  const name = new URLSearchParams(location.hash.slice(1)).get("node"), node = data.names.indexOf(name);
  chosen = node >= 0 && isKept(node) ? node : null;
  document.title = chosen === null ? TITLE : `${labelOf(chosen)} – ${TITLE}`;
  showAnswer(chosen, name);
  const entries = d3.select("#legend").html("").selectAll().data(view.legend(chosen)).join("li");
  entries.append("i").style("color", ([, role]) => role.stroke).style("background", ([, role]) => role.fill);
  entries.append("span").text(([meaning]) => meaning);
  Object.assign($("up"), { disabled: chosen === null, hidden: data.symmetric });
  size = [canvas.clientWidth, canvas.clientHeight];  // the legend may have taken another line
  travel(chosen, smoothly);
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
});
$("up").onclick = () => choose(parentsOf(chosen).find(isKept) ?? null);
$("closer").onclick = () => surface.call(zoomer.scaleBy, 2);
$("further").onclick = () => surface.call(zoomer.scaleBy, 0.5);
$("whole").onclick = () => travel(null, true);
addEventListener("keydown", event => {
  if (event.key === "Escape") {
    clearSearch();
    choose(null);
  } else if (event.key === "/" && event.target !== $("search")) {
    event.preventDefault();
    $("search").focus();
    $("search").select();
  }
});
addEventListener("hashchange", () => followAddress(true));
followAddress(false);
new ResizeObserver(() => {
  if (size[0] === canvas.clientWidth && size[1] === canvas.clientHeight) return;
  size = [canvas.clientWidth, canvas.clientHeight];
  travel(chosen, false);
}).observe(canvas);
