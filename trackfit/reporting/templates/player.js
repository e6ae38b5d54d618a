"use strict";
const [stage, controls, play, scrubber, clock, speed, tracks] = [
  "stage", "controls", "play", "scrubber", "time", "speed", "tracks",
].map((id) => document.getElementById(id));
const start = Number(scrubber.min);
const end = Number(scrubber.max);
const markers = new Map([...document.querySelectorAll(".marker")].map((marker) => [marker.dataset.figure, marker]));
const LONGEST_TRAIL = 1500;
const RADIUS_ON_SCREEN = { measured: 5, simulated: 10 };

function add(parent, tag, attributes) {
  const element = document.createElementNS(stage.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return parent.appendChild(element);
}

// The last row at or before this time, or -1.
function rowAt(times, time) {
  let [low, high] = [-1, times.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (times[middle] <= time) low = middle;
    else high = middle;
  }
  return low;
}

function isJoined(object, points, row) {
  const isShort = object.t[row + 1] - object.t[row] <= object.longestStep;
  return points[row] && points[row + 1] && isShort && !object.leaps.includes(row);
}

// Null where there is a gap: the player shows no position that was not measured.
function pointAt(object, points, row, time) {
  const since = time - object.t[row];
  if (!isJoined(object, points, row)) return since <= object.longestStep / 3 ? points[row] : null;
  const share = since / (object.t[row + 1] - object.t[row]);
  return points[row].map((value, axis) => value + share * (points[row + 1][axis] - value));
}

// One piece of SVG path for each row.
function strokes(object, points) {
  return points.map((point, row) => (point ? (isJoined(object, points, row - 1) ? "L" : "M") + point : ""));
}

const objects = JSON.parse(tracks.textContent);
const layers = objects.flatMap((object) =>
  ["measured", "simulated"].map((kind) => ({ object, kind, points: object[kind], path: strokes(object, object[kind]) })),
);
for (const layer of layers) {
  if (layer.kind === "measured") add(stage, "path", { class: "whole", d: layer.path.join("") });
  layer.trail = add(stage, "path", { class: `trail ${layer.kind}`, stroke: layer.object.colour });
}
for (const layer of layers) {
  layer.body = add(stage, "g", { class: `body ${layer.kind}`, color: layer.object.colour });
  layer.circles = [add(layer.body, "circle", { class: "rim" }), add(layer.body, "circle", {})];
}

let now = start;
let frameRequest = null;

function show(time) {
  now = Math.min(Math.max(time, start), end);
  scrubber.value = now;
  clock.value = `${now.toFixed(end - start < 2 ? 3 : 2)} s`;
  scrubber.setAttribute("aria-valuetext", clock.value);
  for (const { object, points, path, trail, body } of layers) {
    const row = rowAt(object.t, now);
    const point = pointAt(object, points, row, now);
    const behind = path.slice(Math.max(0, row - LONGEST_TRAIL), row + 1).join("");
    trail.setAttribute("d", behind.replace(/^L/, "M") + (point ? `L${point}` : ""));
    body.setAttribute("visibility", point ? "visible" : "hidden");
    if (point) body.setAttribute("transform", `translate(${point})`);
  }
  for (const object of objects) {
    for (const [name, points] of Object.entries(object.markers)) {
      const point = pointAt(object, points, rowAt(object.t, now), now);
      const marker = markers.get(name);
      marker.hidden = !point;
      if (point) Object.assign(marker.style, { left: `${point[0] / 10}%`, top: `${point[1] / 10}%` });
    }
  }
}

function pause() {
  cancelAnimationFrame(frameRequest);
  frameRequest = null;
  play.textContent = "Play";
}

function resume() {
  if (now >= end) show(start);
  play.textContent = "Pause";
  let before = null;
  frameRequest = requestAnimationFrame(function advance(stamp) {
    show(now + ((stamp - (before ?? stamp)) / 1000) * speed.value);
    before = stamp;
    if (now < end) frameRequest = requestAnimationFrame(advance);
    else pause();
  });
}

// The time of the nearest row of any object, later (1) or earlier (-1) than now.
function neighbour(direction) {
  const times = objects.map(({ t }) => {
    const row = rowAt(t, now);
    return direction > 0 ? (t[row + 1] ?? end) : (t[t[row] < now ? row : row - 1] ?? start);
  });
  return direction > 0 ? Math.min(...times) : Math.max(...times);
}

play.addEventListener("click", () => (frameRequest === null ? resume() : pause()));
scrubber.addEventListener("input", () => {
  pause();
  show(scrubber.valueAsNumber);
});
scrubber.addEventListener("keydown", (event) => {
  const direction = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  if (!direction && event.key !== " ") return;
  event.preventDefault();
  if (!direction) return play.click();
  pause();
  show(neighbour(direction));
});

// Markers keep their size on screen, however small the stage is drawn.
new ResizeObserver(() => {
  const pixel = stage.viewBox.baseVal.width / (stage.clientWidth || 1);
  for (const { kind, circles } of layers) {
    for (const circle of circles) circle.setAttribute("r", pixel * RADIUS_ON_SCREEN[kind]);
  }
}).observe(stage);

controls.hidden = false;
show(start);
