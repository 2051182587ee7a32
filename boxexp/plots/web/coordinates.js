// The model's own coordinates: points, cones, boxes or intervals. Python lays them out on a sheet whose y runs up.

const PIXELS_A_LABEL = 11_000, NARROWEST_COLUMN = 110;
const LAYERS = [FURTHER, PARENT, CHOSEN, CHILD];  // from the back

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

  showAll() {
    this.slide = 0;
    return d3.zoomIdentity;
  }

  show(node) {
    const { parents, children } = relativesOf(node), [, , width, height] = viewport();
    // A point has no size, so it is shown with its parents and children.
    const family = this.isPoints ? [node, ...parents.filter(isKept), ...children] : [node];
    const boxes = family.map(this.projection(d3.zoomIdentity, 0).box);
    const [left, top, right, bottom] = [d3.min, d3.min, d3.max, d3.max].map((end, k) => end(boxes, box => box[k]));
    const share = Math.max(data.kind === "intervals" ? 0 : (right - left) / width, (bottom - top) / height);
    const k = Math.max(1, Math.min(0.65 / share, data.kind === "intervals" ? MOST_ZOOM : 12));
    this.slide = Math.min(0, width / 2 - right);
    return centredOn((left + right) / 2, (top + bottom) / 2, k, 0.2);
  }

  legend(chosen) {
    const cone = data.arcs ? (data.flat ? "cone" : "cone (projected)") : null;
    if (chosen === null) {
      return cone ? [[`The ${cone} of a broad node, in the colour of the points that it holds`, PARENT]] : [];
    }
    if (data.symmetric) return [["Chosen", CHOSEN], ["Ancestors", FURTHER]];
    const [its, their] = cone ? [`, with its ${cone}`, "’ cones"] : ["", ""];
    return [
      [`Chosen${its}`, CHOSEN], [`Parents${their}`, PARENT],
      [`Further ancestors${their}`, FURTHER], ["Children", CHILD],
    ];
  }

  draw(zoom, chosen, isDragged) {
    if (isDragged && zoom.k === this.last.k) this.slide = Math.min(0, this.slide + zoom.x - this.last.x);
    this.last = zoom;
    const to = this.projection(zoom, this.slide), roles = this.roles(chosen), screen = viewport();
    if (data.kind === "disk") this.drawDisk(to, roles);

    const others = [];  // only so many are drawn at once, so zooming in brings more
    for (const node of this.byImportance) {
      if (!roles.has(node) && meets(to.box(node), screen) && others.push(node) === data.drawn) break;
    }
    // Unrelated boxes can overlap in the dimensions shown, so they would hide the relatives.
    const standsOut = chosen !== null && !this.isPoints;
    pen.globalAlpha = chosen === null ? 1 : standsOut ? 0.15 : 0.5;
    for (const node of others) {
      const colour = this.colourOf(node);
      this.trace(to.box(node), 2.5);
      if (this.isPoints) paint(`${colour}b0`, "#0000", 1);
      else paint(data.kind === "boxes" || standsOut ? "#0000" : tint(colour, 0.15), colour, 0.6);
    }
    pen.globalAlpha = 1;
    for (const [node, { stroke, fill, width }] of d3.sort(roles, ([, role]) => LAYERS.indexOf(role))) {
      this.trace(to.box(node), node === chosen ? 6 : 4);
      paint(this.isPoints && node !== chosen ? stroke : fill, stroke, width);
    }
    const named = [...roles.keys(), ...standsOut ? [] : others];
    this.visible = named.map(node => [node, to.box(node)]).filter(([, box]) => meets(box, screen));
    this.drawLabels(roles, chosen === null ? INK : data.grey);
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
    return { point, box };
  }

  // How each node that stands out is drawn, in the order in which they get labels.
  roles(chosen) {
    const branch = node => [node, { stroke: this.colourOf(node), fill: `${this.colourOf(node)}1a`, width: 1 }];
    if (chosen === null) return new Map(data.branches.map(branch));
    const { parents, children, further } = relativesOf(chosen), broadest = d3.sort(children, node => -sizeOf(node));
    const groups = [[[chosen], CHOSEN], [parents, PARENT], [further, FURTHER], [broadest, CHILD]];
    const some = nodes => nodes.filter(isKept).slice(0, data.drawn);
    return new Map(groups.flatMap(([nodes, role]) => some(nodes).map(node => [node, role])));
  }

  trace([left, top, right, bottom], radius) {
    const least = data.kind === "boxes" ? radius : 0;  // training shrinks many boxes to nothing
    const box = [left, top, Math.max(right, left + least), Math.max(bottom, top + least)];
    if (!this.isPoints) return traceRectangle(box);
    pen.beginPath();
    pen.arc(left, top, radius, 0, 2 * Math.PI);
  }

  drawDisk(to, roles) {
    const centre = data.size[0] / 2, inDisk = ([x, y]) => to.point(centre + data.radius * x, centre + data.radius * y);
    this.trace(inDisk([0, 0]), inDisk([1, 0])[0] - inDisk([0, 0])[0]);
    paint("#fafbfc", "#39424e", 1);
    if (!data.arcs) return;
    for (const [node, { stroke, fill, width }] of [...roles].filter(([, role]) => role !== CHILD).reverse()) {
      const apex = data.shapes[node].map(length => (length - centre) / data.radius);
      pen.beginPath();
      for (const corner of coneOutline(apex, data.arcs[node])) pen.lineTo(...inDisk(corner));
      paint(fill, stroke, Math.min(width, 1.5));
    }
  }

  drawLabels(roles, ink) {
    const screen = viewport(), most = 10 + screen[2] * screen[3] / PIXELS_A_LABEL;
    this.labels = [];
    const isFree = room => !this.labels.some(([, other]) => meets(other, room));
    for (const [node, box] of this.visible) {
      const colour = roles.get(node)?.stroke ?? ink;
      if (data.kind === "intervals") {
        const [left, top, right, bottom] = overlap(box, screen), middle = (top + bottom) / 2;
        const half = Math.min((bottom - top) / 2, 18), room = [left, middle - half, right, middle + half];
        if (half > 5 && isFree(room) && writeInside(node, room, colour)) this.labels.push([node, room]);
        continue;
      }
      if (this.labels.length >= most && !roles.has(node)) break;
      const text = shortLabelOf(node), size = roles.has(node) && roles.get(node) !== CHILD ? 14 : 12;
      const width = size * widthOf(text) + 4, height = size * LEADING, [x, y] = overlap(box, screen);
      const room = [[x + 3, y - height - 1], [x + 3, y + 1], [x - width - 3, y - height - 1], [x - width - 3, y + 1]]
        .map(([left, top]) => [left, top, left + width, top + height])
        .find(room => room[0] >= 0 && room[1] >= 0 && room[2] <= screen[2] && room[3] <= screen[3] && isFree(room));
      if (!room) continue;
      write({ lines: [text], size }, room[0] + width / 2, room[1] + height / 2, { colour, halo: true });
      this.labels.push([node, room]);
    }
  }
}
