// The treemap of one node, laid out for the window. A node appears under each of its parents, with an area that
// follows its number of descendants. A tile opens to show its children once its heading is large enough to read.

const middleOf = ({ x0, y0, x1, y1 }) => [(x0 + x1) / 2, (y0 + y1) / 2];
const boxOf = ({ x0, y0, x1, y1 }, zoom) => [...zoom.apply([x0, y0]), ...zoom.apply([x1, y1])];

class Treemap {
  top = null;  // the node that fills the window; null for all the roots
  named = [];  // [tile, rectangle] of each tile that a click can choose, inner ones last

  // Each view has the methods from here to `nodeAt`. These three give the zoom at which to show it.
  showAll() {
    this.top = this.root = null;
    return d3.zoomIdentity;
  }

  show(node) {
    const parents = parentsOf(node).filter(isKept), around = parents.includes(this.top) ? this.top : parents[0];
    [this.top, this.root] = [childrenOf(node).length ? node : around ?? null, null];
    const tile = this.tilesIn(this.layOut()).find(({ node: child }) => child === node);
    if (!tile) return d3.zoomIdentity;
    // A leaf is shown among its siblings, as near as its label and theirs need.
    const { x0, y0, x1, y1 } = tile, k = Math.max(1, 12 / fitted(node, x1 - x0, y1 - y0, 12).size, 70 / (x1 - x0));
    return centredOn(...middleOf(tile), k);
  }

  returnTo({ top, path, k, offset }) {
    [this.top, this.root] = [top, null];
    const inner = (tile, node) => this.tilesIn(tile).find(child => child.node === node);
    const [x, y] = middleOf(path.reduce(inner, this.layOut()));
    return centredOn(x - offset[0] * size[0] / k, y - offset[1] * size[1] / k, k);
  }

  // Where the reader is, for a window of any size. Tiles move when that changes, so it is where one of them is: the
  // chosen node's if that is seen, or else the one nearest the middle.
  place(zoom, chosen) {
    const offsetOf = tile => zoom.apply(middleOf(tile)).map((length, axis) => length / size[axis] - 0.5);
    const tiles = this.named.map(([tile]) => tile), own = tiles.find(({ node, level }) => level && node === chosen);
    const tile = own ?? d3.least(tiles, tile => Math.hypot(...offsetOf(tile))) ?? this.layOut(), path = [];
    for (let step = tile; step.outer; step = step.outer) path.unshift(step.node);
    return { top: this.top, path, k: zoom.k, offset: offsetOf(tile) };
  }

  legend() {
    return [];
  }

  keys() {
    return new Map();
  }

  draw(zoom, chosen) {
    this.named = [];
    const tiles = [this.layOut()];
    for (const tile of tiles) {
      const box = boxOf(tile, zoom);
      if (meets(box, viewport()) && this.drawTile(tile, box, zoom.k, tile.node === chosen)) {
        for (const inner of this.tilesIn(tile)) tiles.push(inner);
      }
    }
    const isChosenNamed = this.named.some(([tile]) => tile.node === chosen && tile.isLegible);
    if (chosen !== null && !isChosenNamed) this.drawPin(chosen, zoom);
  }

  nodeAt(x, y) {
    return this.named.findLast(([, box]) => meets(box, [x, y, x, y]))?.[0].node;
  }

  layOut() {
    const [, , x1, y1] = viewport();
    return this.root ??= { node: this.top, level: 0, turn: 0, share: 1, x0: 6, y0: 1, x1: x1 - 6, y1: y1 - 1 };
  }

  headingOf(tile) {
    const most = Math.max(11.5, 16 - 1.5 * tile.level), room = [tile.x1 - tile.x0, 0.4 * (tile.y1 - tile.y0)];
    return tile.heading ??= tile.node === null ? { lines: [], size: 0 } : fitted(tile.node, ...room, most);
  }

  tilesIn(tile) {
    if (tile.children) return tile.children;
    const nodes = tile.node === null ? roots : childrenOf(tile.node), { lines, size } = this.headingOf(tile);
    tile.children = d3.sort(nodes, node => -sizeOf(node)).map(node => ({ node, value: sizeOf(node) }));
    const value = d3.sum(tile.children, child => child.value), margin = size / 6;
    const below = tile.y0 + LEADING * size * lines.length;
    const room = [tile.x0 + margin, below + margin, tile.x1 - margin, tile.y1 - margin];
    // Text is wide, so tiles are made square in a narrowed room, which is then stretched.
    d3.treemapSquarify.ratio(1)({ children: tile.children, value }, room[0] / 1.7, room[1], room[2] / 1.7, room[3]);
    tile.children.forEach((child, k) => {
      const gap = Math.min(1, 0.02 * (child.y1 - child.y0), 0.02 * (child.x1 - child.x0));
      const share = tile.share * child.value / value, turn = tile.turn + k + 5 * (tile.level > 0);
      const isTrunk = share > 0.4 && childrenOf(child.node).length;
      const hue = tile.hue ?? (isTrunk ? null : data.hues[turn % data.hues.length]);
      const [x0, y0, x1, y1] = [1.7 * child.x0 + gap, child.y0 + gap, 1.7 * child.x1 - gap, child.y1 - gap];
      Object.assign(child, { outer: tile, level: tile.level + 1, share, turn, hue, x0, y0, x1, y1 });
    });
    return tile.children;
  }

  // Says whether the tile is open.
  drawTile(tile, box, k, isChosen) {
    const { node, level } = tile, hue = tile.hue ?? data.grey, seen = overlap(box, viewport());
    if (node === null) return true;
    traceRectangle(overlap(box, viewport(4)));
    const fill = isChosen && level ? CHOSEN.fill : tint(hue, Math.min(0.04 + 0.07 * level, 0.45));
    paint(fill, isChosen ? INK : tint(hue, 0.75), isChosen ? 2 : 0.7);

    const colour = d3.interpolateRgb(hue, "black")(0.6), isRoomy = box[3] - box[1] > 50 && box[2] - box[0] > 60;
    const heading = (!level || isRoomy) && childrenOf(node).length ? this.headingOf(tile) : null;
    const isOpen = heading !== null && (!level || heading.size * k >= SMALLEST);
    if (isOpen) {
      const { lines } = heading, size = Math.min(heading.size * k, 20);
      // It follows the window's left edge, as far as its own tile goes.
      const left = Math.min(seen[0], box[2] - size * d3.max(lines, widthOf));
      const middle = box[1] + (LEADING * lines.length / 2 + 0.1) * heading.size * k;
      write({ lines, size }, left + size / 4, middle, { align: "left", colour });
    }
    tile.isLegible = isOpen || writeInside(node, seen, colour);
    if (tile.isLegible || level === 1) this.named.push([tile, box]);
    return isOpen;
  }

  // Marks where a node lies, when its tile is too small for its label or is inside one that is not open.
  drawPin(node, zoom) {
    const ancestors = followParents(node);
    let tile = this.layOut();
    while (tile.node !== node && (tile.y1 - tile.y0) * zoom.k > 1) {
      const inner = this.tilesIn(tile);
      const next = inner.find(child => child.node === node) ?? inner.find(child => ancestors.has(child.node));
      if (!next) return;
      tile = next;
    }
    const [x, y] = zoom.apply(middleOf(tile)), label = { lines: [shortLabelOf(node)], size: 13 };
    if (!meets([x, y, x, y], viewport())) return;
    const width = label.size * widthOf(label.lines[0]), height = 20;
    const left = clamped(x - width / 2, 0, size[0] - width), top = y > 30 ? y - height - 8 : y + 8;
    traceRectangle([left, top, left + width, top + height]);
    paint(MARKER, INK, 1);
    write(label, left + width / 2, top + height / 2);
    traceCircle(x, y, 5);
    paint(MARKER, INK, 2);
  }
}
