// What is drawn over the picture. It is in screen pixels, so that lines stay thin at any zoom.

const COLOURS = ["#f0e442", "#56b4e9", "#e69f00", "#2fd6a3", "#f29ccb"];
const PLAIN = "#ffffff";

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

function mark(kind, color, outline, label, [x, y]) {
  return svg("g", { class: kind, color }, svg("path", { d: outline }), svg("text", { x: x + 16, y: y - 12 }, label));
}

// A path's `points` holds a point for each frame in which the object was measured. A gap stays a gap.
function line(points, stage) {
  const step = ([frame, point]) => `${points[frame - 1] ? "L" : "M"}${stage.toScreen(point)}`;
  return Object.entries(points).map(step).join("");
}

export function drawMarks(element, stage, frame, { choices, offers = [], tracks = [] }) {
  const marks = [];
  const on = (own) => (own === frame ? "" : " elsewhere");
  for (const offer of offers) {
    const point = offer.points[frame] && stage.toScreen(offer.points[frame]);
    if (point) marks.push(mark("offer", PLAIN, ring(point, 16), offer.label, point));
  }
  tracks.forEach(({ name, points }, index) => {
    marks.push(mark("track", colour(index), line(points, stage), "", [0, 0]));
    const point = points[frame] && stage.toScreen(points[frame]);
    if (point) marks.push(mark("tracked", colour(index), ring(point, 14), name, point));
  });
  if (!tracks.length) {
    choices.objects.forEach((object, index) => {
      const point = stage.toScreen(object.point);
      marks.push(mark(`object${on(object.frame)}`, colour(index), cross(point), object.name, point));
    });
  }
  if (choices.ruler) {
    const [from, to] = choices.ruler.map((end) => stage.toScreen(end));
    const label = [(from[0] + to[0]) / 2 - 6, (from[1] + to[1]) / 2 + 8];
    marks.push(mark(`ruler${on(choices.first)}`, PLAIN, `M${from}L${to}${cross(from)}${cross(to)}`, choices.length, label));
  }
  if (choices.origin) {
    const point = stage.toScreen(choices.origin);
    marks.push(mark(`origin${on(choices.first)}`, PLAIN, axes(point), "0, 0", [point[0] - 28, point[1] + 28]));
  }
  element.replaceChildren(...marks);
}
