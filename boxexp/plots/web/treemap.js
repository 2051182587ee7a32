// The treemap of one node, laid out for the window. A node appears under each of its parents, with an area that
// follows its number of descendants. A tile opens to show its children once its heading is large enough to read.

class Treemap {
  top = null;  // the node that fills the window; null for all the roots
  named = [];  // [node, rectangle] of each tile that a click can choose, inner ones last

  // Each view has the methods from here to `nodeAt`. These two give the zoom at which to show it.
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
    return centredOn((x0 + x1) / 2, (y0 + y1) / 2, k);
  }

  legend() {
    return [];
  }

  draw(zoom, chosen) {
    this.named = [];
    const tiles = [this.layOut()];
    for (const tile of tiles) {
      const box = [...zoom.apply([tile.x0, tile.y0]), ...zoom.apply([tile.x1, tile.y1])];
      if (meets(box, viewport()) && this.drawTile(tile, box, zoom.k, tile.node === chosen)) {
        for (const inner of this.tilesIn(tile)) tiles.push(inner);
      }
    }
  }

  nodeAt(x, y) {
    return this.named.findLast(([, box]) => meets(box, [x, y, x, y]))?.[0];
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
      Object.assign(child, { level: tile.level + 1, share, turn, hue, x0, y0, x1, y1 });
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
      const middle = box[1] + (LEADING * lines.length / 2 + 0.1) * heading.size * k;
      write({ lines, size }, seen[0] + size / 4, middle, { align: "left", colour });
    }
    if (isOpen || writeInside(node, seen, colour) || level === 1) this.named.push([node, box]);
    return isOpen;
  }
}
