// The model's own coordinates: points, cones, boxes or intervals. Python lays them out on a sheet whose y runs up.

const PIXELS_A_LABEL = 11_000, NARROWEST_COLUMN = 110;
const MOST_LED = 80, LONGEST_LEAD = 400;  // labels that may stand away from their points, and how far

// A cone or a box lies in those of all its ancestors, and in one colour they would be a wash. So each is an outline
// in a colour of its own, which its label and its link have too.
const HAS_KEYS = Boolean(data.arcs) || data.kind === "boxes";
const PARENT_OUTLINE = { stroke: data.grey, fill: CLEAR, width: 2.5 };
const FURTHER_OUTLINE = { stroke: data.grey, fill: CLEAR, width: 1.2, dashes: [6, 3] };

// Steps of the golden ratio keep any number of hues apart. They start at blue, and leave out the children's red.
const keyColour = place => d3.hcl(70 + (195 + 185.4 * place) % 300, 70, [42, 56, 32][place % 3]).formatHex();

// The places for a label of that size, nearest first: at each corner of its point, then in widening rings.
function* roomsAround(x, y, width, height, reach) {
  const room = (left, top) => [left, top, left + width, top + height];
  for (const left of [x + 3, x - width - 3]) yield* [room(left, y - height - 1), room(left, y + 1)];
  for (let radius = height; radius < reach; radius += height) {
    for (let angle = 0; angle < 2 * Math.PI; angle += height / radius) {
      const [across, down] = [Math.cos(angle), Math.sin(angle)];
      yield room(x + radius * across - (across < 0 ? width : 0), y + radius * down - height / 2);
    }
  }
}

// Out along one edge, round the rim and back, in the unit disk. An edge is straight in the Klein model.
function coneOutline([x, y], [start, span]) {
  const lift = 2 / (1 + x * x + y * y), onRim = angle => [Math.cos(angle), Math.sin(angle)];
  const steps = d3.range(41).map(step => step / 40);
  const edge = angle => steps.map(step => {
    const [u, v] = d3.interpolateArray([lift * x, lift * y], onRim(angle))(1 - (1 - step) ** 2);
    const drop = 1 + Math.sqrt(Math.max(0, 1 - u * u - v * v));
    return [u / drop, v / drop];
  });
  return [...edge(start), ...steps.map(step => onRim(start + step * span)), ...edge(start + span).reverse()];
}

class Coordinates {
  isPoints = data.shapes[0].length === 2;
  palette = data.palette.map(colour => d3.rgb(...colour).formatHex());
  byImportance = d3.sort(d3.range(data.kept), node => -sizeOf(node));
  slide = 0;  // intervals zoom only in height, so their columns have a pan of their own
  last = d3.zoomIdentity;
  visible = [];
  labels = [];  // [node, rectangle]

  showAll() {
    this.slide = 0;
    return d3.zoomIdentity;
  }

  show(node) {
    const { parents, children, further } = relativesOf(node), [, , width, height] = viewport();
    // A point has no size, so it is shown with its relatives.
    const family = this.isPoints ? [node, ...parents, ...further, ...children].filter(isKept) : [node];
    const boxes = family.map(this.projection(d3.zoomIdentity, 0).box);
    const [left, top, right, bottom] = [d3.min, d3.min, d3.max, d3.max].map((end, k) => end(boxes, box => box[k]));
    const share = Math.max(data.kind === "intervals" ? 0 : (right - left) / width, (bottom - top) / height);
    const k = Math.max(1, Math.min((this.isPoints ? 0.8 : 0.65) / share, data.kind === "intervals" ? MOST_ZOOM : 12));
    this.slide = Math.min(0, width / 2 - right);
    return centredOn((left + right) / 2, (top + bottom) / 2, k, 0.2);
  }

  returnTo({ k, slide, middle }) {
    const { scales } = this.projection(d3.zoomIdentity, 0);
    const [x, y] = middle.map((length, axis) => size[axis] / 2 + length * scales[axis]);
    this.slide = slide;
    return new d3.ZoomTransform(k, size[0] / 2 - k * x, size[1] / 2 - k * y);
  }

  // Where the reader is, for a window of any size. `middle` is measured from the middle of the sheet.
  place(zoom) {
    const { scales } = this.projection(zoom, 0);
    const middle = zoom.invert([size[0] / 2, size[1] / 2]).map((at, axis) => (at - size[axis] / 2) / scales[axis]);
    return { k: zoom.k, slide: this.slide, middle };
  }

  legend(chosen) {
    const cone = data.flat ? "cone" : "cone (projected)";
    if (chosen === null) {
      return data.arcs ? [[`The ${cone} of a broad node, in the colour of the points that it holds`, PARENT]] : [];
    }
    const [parent, further] = HAS_KEYS ? [PARENT_OUTLINE, FURTHER_OUTLINE] : [PARENT, FURTHER];
    if (data.symmetric) return [["Chosen", CHOSEN], ["Ancestors", further]];
    const [its, their] = data.arcs ? [`, with its ${cone}`, "’ cones"] : ["", ""];
    return [
      [`Chosen${its}`, CHOSEN], [`Parents${their}`, parent],
      [`Further ancestors${their}`, further], ["Children", CHILD],
    ];
  }

  // The colour of each ancestor, where they have their own.
  keys(chosen) {
    if (chosen === null || !HAS_KEYS) return new Map();
    const { parents, further } = relativesOf(chosen);
    return new Map([...parents, ...further].filter(isKept).map((node, place) => [node, keyColour(place)]));
  }

  draw(zoom, chosen, pointedAt, isDragged) {
    if (isDragged && zoom.k === this.last.k) this.slide = Math.min(0, this.slide + zoom.x - this.last.x);
    this.last = zoom;
    const to = this.projection(zoom, this.slide), roles = this.roles(chosen, pointedAt), screen = viewport();
    const fromTheBack = d3.sort(roles, ([, role]) => role.layer);
    if (data.kind === "disk") this.drawDisk(to, fromTheBack);

    const others = [];  // only so many are drawn at once, so zooming in brings more
    for (const node of this.byImportance) {
      if (!roles.has(node) && meets(to.box(node), screen) && others.push(node) === data.drawn) break;
    }
    // Unrelated boxes can overlap in the dimensions shown, so they would hide the relatives.
    const standsOut = chosen !== null && !this.isPoints;
    pen.globalAlpha = chosen === null ? 1 : standsOut ? 0.15 : 0.5;
    for (const node of others) {
      const colour = chosen !== null && HAS_KEYS ? data.grey : this.colourOf(node);
      this.trace(to.box(node), 2.5);
      if (this.isPoints) paint(`${colour}b0`, CLEAR, 1);
      else paint(data.kind === "boxes" || standsOut ? CLEAR : tint(colour, 0.15), colour, 0.6);
    }
    pen.globalAlpha = 1;
    for (const [node, { stroke, fill, width, dashes }] of fromTheBack) {
      this.trace(to.box(node), node === chosen ? 6 : 4);
      if (this.isPoints) paint(node === chosen ? fill : stroke, stroke, width);
      else paint(fill, stroke, width, dashes);
    }
    const named = [...roles.keys(), ...standsOut ? [] : others];
    this.visible = named.map(node => [node, to.box(node)]).filter(([, box]) => meets(box, screen));
    this.labels = [];
    const ink = chosen === null ? INK : data.grey;
    if (data.kind === "intervals") this.drawIntervalLabels(roles, ink);
    else this.drawLabels(roles, ink);
  }

  nodeAt(x, y) {
    const labelled = this.labels.find(([, room]) => meets(room, [x, y, x, y])), reach = this.isPoints ? 8 : 2;
    const near = this.visible.filter(([, box]) => meets(box, [x - reach, y - reach, x + reach, y + reach]));
    const size = ([, [left, top, right, bottom]]) =>
      this.isPoints ? Math.hypot(x - left, y - top) : right - left + bottom - top;
    return (labelled ?? d3.least(near, size))?.[0];
  }

  colourOf(node) {
    return this.palette[data.colours[node]];
  }

  projection(zoom, slide) {
    const [, , width, height] = viewport(), [sheetWidth, sheetHeight] = data.size;
    let across = width / (sheetWidth + 16), down = height / (sheetHeight + 16);
    if (this.isPoints) across = down = Math.min(across, down);
    const column = Math.max(across, NARROWEST_COLUMN / (data.shapes[0][2] - data.shapes[0][0]));
    const point = (x, y) => [
      data.kind === "intervals" ? 6 + slide + x * column : zoom.applyX(width / 2 + (x - sheetWidth / 2) * across),
      zoom.applyY(height / 2 - (y - sheetHeight / 2) * down),
    ];
    const box = node => {
      const [left, bottom, right = left, top = bottom] = data.shapes[node];
      return [...point(left, top), ...point(right, bottom)];
    };
    return { point, box, scales: [across, down] };
  }

  // How each node that stands out is drawn, in the order in which they get labels.
  roles(chosen, pointedAt) {
    const filled = (colour, width) => ({ stroke: colour, fill: `${colour}1a`, width, layer: 0 });
    if (chosen === null) return new Map(data.branches.map(node => [node, filled(this.colourOf(node), 1)]));
    const { parents, children, further } = relativesOf(chosen), keys = this.keys(chosen), roles = new Map();
    const cast = (nodes, role, extras) => {
      for (const node of nodes.filter(isKept).slice(0, data.drawn)) {
        roles.set(node, { ...role, stroke: keys.get(node) ?? role.stroke, ...extras });
      }
    };
    cast([chosen], CHOSEN, { layer: 2, isLed: true });
    cast(parents, HAS_KEYS ? PARENT_OUTLINE : PARENT, { layer: 1, isLed: true });
    cast(further, HAS_KEYS ? FURTHER_OUTLINE : FURTHER, { layer: 0, isLed: true });
    cast(d3.sort(children, node => -sizeOf(node)), CHILD, { layer: 3, isChild: true });
    if (keys.has(pointedAt)) cast([pointedAt], filled(keys.get(pointedAt), 4), { layer: 1.5, isLed: true });
    return roles;
  }

  trace([left, top, right, bottom], radius) {
    const least = data.kind === "boxes" ? radius : 0;  // training shrinks many boxes to nothing
    const box = [left, top, Math.max(right, left + least), Math.max(bottom, top + least)];
    if (this.isPoints) traceCircle(left, top, radius);
    else traceRectangle(box);
  }

  drawDisk(to, roles) {
    const centre = data.size[0] / 2, inDisk = ([x, y]) => to.point(centre + data.radius * x, centre + data.radius * y);
    traceCircle(...inDisk([0, 0]), inDisk([1, 0])[0] - inDisk([0, 0])[0]);
    paint("#fafbfc", "#39424e", 1);
    if (!data.arcs) return;
    for (const [node, { stroke, fill, width, dashes }] of roles.filter(([, role]) => !role.isChild)) {
      const apex = data.shapes[node].map(length => (length - centre) / data.radius);
      traceLine(coneOutline(apex, data.arcs[node]).map(inDisk));
      paint(fill, stroke, width, dashes);
    }
  }

  isFree(room) {
    return !this.labels.some(([, other]) => meets(other, room));
  }

  drawIntervalLabels(roles, ink) {
    for (const [node, box] of this.visible) {
      const [left, top, right, bottom] = overlap(box, viewport()), middle = (top + bottom) / 2;
      const half = Math.min((bottom - top) / 2, 18), room = [left, middle - half, right, middle + half];
      const colour = roles.get(node)?.stroke ?? ink;
      if (half > 5 && this.isFree(room) && writeInside(node, room, colour)) this.labels.push([node, room]);
    }
  }

  // A label stands beside its point, or a box's corner. That of an ancestor goes further if it must, with a line back.
  drawLabels(roles, ink) {
    const most = 10 + size[0] * size[1] / PIXELS_A_LABEL, texts = [];
    const led = new Map(this.visible.filter(([node]) => roles.get(node)?.isLed).slice(0, MOST_LED));
    const dots = [...led.values()].map(([x, y]) => [x - 2, y - 2, x + 2, y + 2]);  // no label may hide these
    for (const [node, box] of this.visible) {
      const role = roles.get(node), colour = role?.stroke ?? ink;
      if (this.labels.length >= most && !role) break;
      const label = { lines: [shortLabelOf(node)], size: role && !role.isChild ? 13 : 12 };
      const [x, y] = overlap(box, viewport()), reach = led.has(node) ? LONGEST_LEAD : 0;
      const rooms = roomsAround(x, y, label.size * widthOf(label.lines[0]) + 4, label.size * LEADING, reach);
      const room = this.firstFree(rooms, dots);
      if (!room) continue;
      const end = [clamped(x, room[0], room[2]), clamped(y, room[1], room[3])];
      if (Math.hypot(end[0] - x, end[1] - y) > 5) {
        traceLine([[x, y], end]);
        paint(CLEAR, colour, 0.8);
      }
      texts.push([label, (room[0] + room[2]) / 2, (room[1] + room[3]) / 2, { colour, halo: true }]);
      this.labels.push([node, room]);
    }
    for (const text of texts) write(...text);  // last, so that no line crosses them
  }

  firstFree(rooms, dots) {
    for (const room of rooms) {
      const [left, top, right, bottom] = room, isSeen = left >= 0 && top >= 0 && right <= size[0] && bottom <= size[1];
      if (isSeen && this.isFree(room) && !dots.some(dot => meets(dot, room))) return room;
    }
  }
}
