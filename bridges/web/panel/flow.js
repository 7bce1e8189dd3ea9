// The signal flow, from left to right. Sound is a solid line, and modulation a dashed one.

import { byId, groupBy, svg, words } from "./dom.js";

const [WIDTH, HEIGHT, COLUMN, ROW] = [128, 46, 176, 62];
const MOST_BOXES = 40; // Beyond this, each group is one box.

// A group's own sums are not drawn: lines run straight through them.
function boxesOf({ nodes, root }) {
  const byPath = new Map(nodes.map((node) => [node.path, node]));
  const isSum = (node) => node?.type === "group" && node.path.split("/").length > 2;
  const isCrowded = nodes.filter((node) => !isSum(node)).length > MOST_BOXES;
  const boxAt = (path) => (isCrowded ? path.split("/").slice(0, 3).join("/") : path);
  const through = (path, seen = []) =>
    isSum(byPath.get(path)) && !seen.includes(path)
      ? byPath.get(path).hears.flatMap((each) => through(each, [...seen, path]))
      : [path];
  const boxes = new Map();
  const box = (path) => {
    const type = byPath.get(path)?.type ?? "";
    const name = path.replace(`${root}/`, "").replace(/^\//, "");
    const isOut = path.split("/").length === 2 || type === "bus";
    if (!boxes.has(path))
      boxes.set(path, {
        path,
        name: path === root ? "out" : name,
        type: isOut ? "output" : type || "input",
        lines: new Map(),
      });
    return boxes.get(path);
  };
  for (const node of nodes.filter((each) => !isSum(each))) {
    const to = boxAt(node.path);
    for (const kind of ["follows", "hears"]) {
      for (const source of node[kind].flatMap((each) => through(each))) {
        const from = source === "song" ? root : boxAt(source);
        if (from !== to) box(to).lines.set(box(from), kind);
      }
    }
    box(to);
  }
  return [...boxes.values()];
}

// Each box stands as near to the output as what reads it allows.
function arrange(boxes) {
  const visit = (box, depth, trail) => {
    if (trail.has(box) || box.depth >= depth) return;
    box.depth = depth;
    for (const source of box.lines.keys()) visit(source, depth + 1, new Set([...trail, box]));
  };
  const read = new Set(boxes.flatMap((box) => [...box.lines.keys()]));
  for (const box of boxes) if (!read.has(box)) visit(box, 0, new Set());
  const columns = groupBy(boxes, (box) => box.depth ?? 0);
  const deepest = Math.max(...columns.keys());
  const tallest = Math.max(...[...columns.values()].map((column) => column.length));
  for (const [depth, column] of columns) {
    column.forEach((box, row) => {
      box.x = 8 + (deepest - depth) * COLUMN;
      box.y = 8 + (row + (tallest - column.length) / 2) * ROW;
    });
  }
  return [deepest * COLUMN + WIDTH + 16, tallest * ROW];
}

function line(from, to, kind) {
  const [x1, y1, x2, y2] = [from.x + WIDTH, from.y + HEIGHT / 2, to.x, to.y + HEIGHT / 2];
  const isNeighbour = to.x - from.x === COLUMN;
  const bow = isNeighbour ? 0 : (y1 < y2 ? -0.6 : 0.9) * ROW; // Round the boxes between.
  const reach = isNeighbour ? (x2 - x1) / 2 : 90;
  return svg("path", {
    class: kind,
    d: `M${x1} ${y1}C${x1 + reach} ${y1 + bow} ${x2 - reach} ${y2 + bow} ${x2} ${y2}`,
  });
}

export function drawFlow(outline, choose) {
  const boxes = boxesOf(outline);
  if (!boxes.length) return byId("flow").replaceChildren();
  const [width, height] = arrange(boxes);
  const lines = boxes.flatMap((to) => [...to.lines].map(([from, kind]) => line(from, to, kind)));
  const drawn = boxes.map(({ path, name, type, x, y }) =>
    svg(
      "g",
      {
        class: type === "input" || type === "output" ? "end" : "",
        transform: `translate(${x} ${y})`,
        tabindex: 0,
        role: "button",
        onclick: () => choose(path),
        onkeydown: ({ key }) => key === "Enter" && choose(path),
      },
      svg("rect", { width: WIDTH, height: HEIGHT, rx: 8 }),
      svg("text", { x: 10, y: 20 }, words(name.length > 16 ? `…${name.slice(-15)}` : name)),
      svg("text", { x: 10, y: 36, class: "type" }, type),
    ),
  );
  const picture = svg("svg", { viewBox: `0 -24 ${width} ${height + 60}` }, lines, drawn);
  Object.assign(picture.style, { minWidth: `${0.7 * width}px`, maxWidth: `${1.2 * width}px` });
  byId("flow").replaceChildren(picture);
}
