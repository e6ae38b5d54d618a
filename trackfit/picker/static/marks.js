// What is drawn over the picture. It is in screen pixels, so that lines stay thin at any zoom.

import { between, homography, isConvex, plus } from "./geometry.js";

const COLOURS = ["#f0e442", "#56b4e9", "#e69f00", "#2fd6a3", "#f29ccb"];
const PLAIN = "#ffffff";
const AT_FAULT = "#ff8f7a";
const GRID_CELLS = 6;
const LINE_HEIGHT = 19;
const GAP = 12;

export const colour = (index) => COLOURS[index % COLOURS.length];

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const ring = ([x, y], r) => `M${x - r},${y}a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0`;
// Open in the middle, so that it does not hide the pixel that it marks.
const cross = ([x, y]) => `M${x - 10},${y}h7m6,0h7M${x},${y - 10}v7m0,6v7`;
const axes = ([x, y]) => `M${x},${y - 40}v40h40m-6,-4l6,4l-6,4M${x - 4},${y - 34}l4,-6l4,6`;
const polyline = (points) => `M${points.join("L")}`;

// A path's `points` holds a point for each frame in which the object was measured. A gap stays a gap.
function trail(points, stage) {
  const step = ([frame, point]) => `${points[frame - 1] ? "L" : "M"}${stage.toScreen(point)}`;
  return Object.entries(points).map(step).join("");
}

function grid(corners) {
  const at = homography(corners);
  const shares = Array.from({ length: GRID_CELLS - 1 }, (_, index) => (index + 1) / GRID_CELLS);
  return shares.flatMap((s) => [[at(s, 0), at(s, 1)], [at(0, s), at(1, s)]]).map(polyline).join("");
}

// Each shape has a `kind`, an `outline`, and perhaps a `color`, a `label` and the point that it stands `at`.
function* objectShapes(stage, frame, { choices, offers = [], tracks, faults = {} }) {
  for (const { points, label } of offers) {
    const at = points[frame] && stage.toScreen(points[frame]);
    if (at) yield { kind: "offer", outline: ring(at, 16), label, at };
  }
  for (const [index, { name, points }] of (tracks ?? []).entries()) {
    yield { kind: "track", color: colour(index), outline: trail(points, stage) };
    const at = points[frame] && stage.toScreen(points[frame]);
    if (at) yield { kind: "tracked", color: colour(index), outline: ring(at, 14), label: name, at };
  }
  for (const [index, object] of (tracks ? [] : choices.objects).entries()) {
    const [at, isAtFault] = [stage.toScreen(object.point), faults[`object ${index}`]];
    const kind = `object ${isAtFault ? "at-fault" : object.frame === frame ? "" : "elsewhere"}`;
    const outline = cross(at) + (isAtFault ? ring(at, 13) : "");
    yield { kind, color: isAtFault ? AT_FAULT : colour(index), outline, label: object.name, at };
  }
}

function* calibrationShapes(stage, frame, { choices, faults = {} }) {
  const [ruler, plane, [origin]] = ["ruler", "plane", "origin"].map((name) =>
    choices[name].map((point) => stage.toScreen(point)),
  );
  const style = (name, kind = name) => ({
    kind: frame === choices.first ? kind : `${kind} elsewhere`,
    color: faults[name] ? AT_FAULT : PLAIN,
  });
  if (ruler.length) {
    const [outline, at] = [polyline(ruler) + ruler.map(cross).join(""), between(ruler[0], ruler.at(-1), 0.5)];
    yield { ...style("ruler"), outline, label: choices.length || "?", at };
  }
  if (plane.length === 4 && isConvex(plane)) yield { ...style("plane", "grid"), outline: grid(plane) };
  if (plane.length) yield { ...style("plane"), outline: polyline(plane) + (plane.length === 4 ? "Z" : "") };
  for (const [index, at] of plane.entries()) {
    yield { ...style("plane", "corner"), outline: cross(at), label: index + 1, at };
  }
  if (origin) yield { ...style("origin"), outline: axes(origin), label: "0, 0", at: origin };
}

const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

// Puts each label at the nearest corner of its point that is in view, and clear of the other labels and points.
function placeLabels(labels, { clientWidth, clientHeight }) {
  const taken = labels.map(({ at: [x, y] }) => ({ x: x - 10, y: y - 10, width: 20, height: 20 }));
  const widths = labels.map(({ text }) => text.getComputedTextLength());
  labels.forEach(({ text, at }, index) => {
    const [width, height] = [widths[index], LINE_HEIGHT];
    const boxes = Array.from({ length: 8 }, (_, row) => GAP + row * height)
      .flatMap((rise) => [-rise - height, rise].flatMap((dy) => [GAP, -GAP - width].map((dx) => plus(at, [dx, dy]))))
      .map(([x, y]) => ({ x, y, width, height }));
    const isInView = ({ x, y }) => x >= 0 && y >= 0 && x + width <= clientWidth && y + height <= clientHeight;
    const isPointInView = isInView({ x: at[0] - width, y: at[1] - height }) || isInView({ x: at[0], y: at[1] });
    const isFree = (box) => (isInView(box) || !isPointInView) && !taken.some((other) => overlap(box, other));
    const box = boxes.find(isFree) ?? boxes[0];
    taken.push(box);
    text.setAttribute("x", box.x);
    text.setAttribute("y", box.y + height / 2);
  });
}

// With `tracks`, the scene is a report's; otherwise it has the choices' marks, their `faults`, and `offers`.
export function drawMarks(element, stage, frame, scene) {
  const shapes = [...objectShapes(stage, frame, scene), ...calibrationShapes(stage, frame, scene)];
  const labels = [];
  const groups = shapes.map(({ kind, color = PLAIN, outline, label, at }) => {
    const group = svg("g", { class: kind, color }, svg("path", { d: outline }));
    if (label) labels.push({ text: group.appendChild(svg("text", {}, label)), at });
    return group;
  });
  element.replaceChildren(...groups);
  placeLabels(labels, element);
}
