// The page: it holds the choices, shows them, and sends them to trackfit.

import { ask, latestOnly, pause } from "./api.js";
import { Film } from "./film.js";
import { colour, drawMarks } from "./marks.js";
import { Stage, clamp, distance } from "./stage.js";

const REACH = 14; // How near to a mark a press must be, in screen pixels.
const ZOOM_STEP = 1.5;
const HINTS = {
  object: "Click an object to follow it. Scroll to zoom, drag to pan, ← and → to step.",
  ruler: "Drag over something of known length. Zoom in to place each end; Shift-drag pans.",
  origin: "Click the point that is (0, 0).",
};

const $ = (id) => document.getElementById(id);
const fail = (error) => ($("problem").textContent = error.message);
const tool = () => document.querySelector("[name=tool]:checked").value;

const clip = await ask("clip").catch((error) => Promise.reject(new Error(fail(error))));
const choices = clip.choices;
let found = [];
let tracks = [];
let searches = 0;
let changes = 0;

const film = new Film($("picture"), clip.times, { change: draw, fail });
const stage = new Stage($("stage"), $("picture"), clip.size, { change: draw, grab, click, hover });

// Showing

const isNear = (point, other) => other && distance(point, other) * stage.zoom < REACH;
const isChosen = (offer) =>
  choices.objects.some(({ frame, point }) => offer.points[frame] && distance(offer.points[frame], point) < offer.radius);
const offers = () => found.filter((offer) => !isChosen(offer));

function draw() {
  const frame = film.shown;
  drawMarks($("marks"), stage, frame, $("result").hidden ? { choices, offers: offers() } : { choices, tracks });
  $("zoom").value = `${Math.round(stage.zoom * 100)}%`;
  $("position").value = `Frame ${frame} of ${film.last}, ${clip.times[frame].toFixed(3)} s`;
  $("scrubber").value = film.wanted;
  $("play").textContent = film.playing ? "Pause" : "Play";
}

function row(template, { frame, point }) {
  const element = $(template).content.firstElementChild.cloneNode(true);
  const go = element.querySelector(".go");
  go.textContent = `Frame ${frame}`;
  go.onclick = () => film.go(frame).then(() => stage.centreOn(point));
  return element;
}

function objectRow(object, index) {
  const element = row("object-row", object);
  const [name, remove] = element.querySelectorAll("input, .remove");
  name.value = object.name;
  name.style.borderLeftColor = colour(index);
  name.oninput = () => {
    object.name = name.value;
    changed();
  };
  remove.ariaLabel = `Remove object ${index + 1}`;
  remove.onclick = () => {
    choices.objects.splice(index, 1);
    changedObjects();
  };
  return element;
}

function offerRow(offer) {
  const element = row("offer-row", offer);
  element.querySelector("span").textContent = offer.label;
  element.querySelector(".use").onclick = () => {
    addObject(offer.point, offer.frame);
    film.go(offer.frame);
  };
  return element;
}

function showObjects() {
  $("objects").replaceChildren(...choices.objects.map(objectRow));
  $("no-objects").hidden = choices.objects.length > 0;
  showOffers();
}

function showOffers() {
  $("offers").replaceChildren(...offers().map(offerRow));
  if (found.length) $("search").textContent = offers().length ? "Found moving, likeliest first:" : "";
  draw();
}

function showChoices() {
  const { ruler, origin, scale } = choices;
  for (const end of ["first", "last"]) {
    $(end).value = choices[end];
    $("scrubber").style.setProperty(`--${end}`, `${(100 * choices[end]) / film.last}%`);
  }
  const without = scale ? `No ruler: the saved scale of ${scale} px/m is used.` : "No ruler: results are in pixels.";
  $("ruler-state").textContent = ruler ? `${distance(...ruler).toFixed(1)} px long, in frame ${choices.first}.` : without;
  $("origin-state").textContent = origin ? `Pixel ${origin.map((value) => value.toFixed(1)).join(", ")}` : "Bottom left";
  $("clear-ruler").disabled = !ruler;
  $("clear-origin").disabled = !origin;
  draw();
}

function showResult(visible) {
  $("result").hidden = !visible;
  $("choices").hidden = visible;
  $("hint").textContent = visible ? "Play or step through the clip to check the track." : HINTS[tool()];
  draw();
}

function hover(point) {
  $("pixel").value = point ? point.map((value) => value.toFixed(1)).join(", ") : "";
}

// Changing the choices

const save = latestOnly(() => ask("choices", "PUT", choices).catch((error) => error));

async function changed() {
  const ticket = ++changes;
  $("problem").textContent = "";
  $("saved").textContent = "Saving…";
  showResult(false);
  showChoices();
  const { message } = await save();
  if (ticket === changes) $("saved").textContent = message;
}

function choose(values) {
  Object.assign(choices, values);
  changed();
}

function changedObjects() {
  showObjects();
  changed();
}

function addObject(point, frame) {
  let number = 1;
  while (choices.objects.some(({ name }) => name === `object${number}`)) number++;
  choices.objects.push({ name: `object${number}`, point, frame });
  changedObjects();
}

function setRange(end, frame) {
  if (Number.isFinite(frame)) choices[end] = clamp(Math.round(frame), 0, film.last);
  if (choices.first > choices.last) Object.assign(choices, end === "first" ? { last: film.last } : { first: 0 });
  film.go(choices[end]);
  changed();
  search();
  if (end === "first" && (choices.ruler || choices.origin)) {
    $("hint").textContent = "The ruler and the origin now apply to this frame. Move them if the view has moved.";
  }
}

function chooseTool(name) {
  document.querySelector(`[name=tool][value=${name}]`).checked = true;
  showResult(false);
  if (name !== "object") film.go(choices.first);
}

// Pointing

// The ruler and the origin are read in the range's first frame, so they can only be placed there.
function readyToCalibrate() {
  if (film.shown === choices.first) return true;
  $("hint").textContent = `The ${tool()} belongs in the range's first frame, shown now. Try again here.`;
  film.go(choices.first);
  return false;
}

function dragging(place, drop = changed) {
  const move = (to) => {
    place(to);
    showChoices();
  };
  return { move, drop };
}

function grab(point) {
  if (!$("result").hidden) return null;
  if (tool() === "object") {
    const object = choices.objects.find((one) => isNear(point, one.point));
    return object && dragging((to) => Object.assign(object, { point: to, frame: film.shown }), changedObjects);
  }
  if (!readyToCalibrate()) return dragging(() => {}, draw);
  if (tool() === "origin") return isNear(point, choices.origin) && dragging((to) => (choices.origin = to));
  const [nearer] = (choices.ruler ?? []).toSorted((a, b) => distance(point, a) - distance(point, b));
  const ends = isNear(point, nearer) ? choices.ruler : [point, point];
  const moving = ends === choices.ruler ? ends.indexOf(nearer) : 1;
  return dragging((to) => (choices.ruler = ends.with(moving, to)), () => {
    changed();
    if (!choices.length) $("length").focus();
  });
}

function click(point) {
  if (!$("result").hidden) return;
  if (tool() === "object") {
    const isMarked = choices.objects.some((one) => one.frame === film.shown && isNear(point, one.point));
    if (!isMarked) addObject(point, film.shown);
  } else if (tool() === "origin" && readyToCalibrate()) {
    choose({ origin: point });
  }
}

// Long work

async function search() {
  const ticket = ++searches;
  found = [];
  $("search").textContent = "Looking for what moves…";
  showOffers();
  const { objects = [], message } = await ask(`found/${choices.first}/${choices.last}`).catch((error) => error);
  if (ticket !== searches) return;
  found = objects.map((offer, index) => ({ ...offer, label: `Mover ${index + 1}` }));
  $("search").textContent = message ?? "Nothing was found moving.";
  showOffers();
}

async function watchProgress() {
  while (!$("working").hidden) {
    const { stage: work, done, total } = await ask("progress").catch(() => ({}));
    $("work").textContent = `${work ?? "Waiting"}…`;
    if (total) $("progress").value = done / total;
    else $("progress").removeAttribute("value");
    await pause(150);
  }
}

async function analyse() {
  $("problem").textContent = "";
  $("analyse").disabled = $("choices").firstElementChild.inert = $("stage").inert = true;
  $("working").hidden = false;
  watchProgress();
  try {
    const result = await ask("analysis", "POST", choices);
    tracks = result.tracks;
    $("notes").textContent = result.notes.join("\n");
    $("folder").textContent = `Saved in ${result.folder}`;
    $("report").src = "report.html";
    $("show-result").hidden = false;
    showResult(true);
    stage.fit();
  } catch (error) {
    fail(error);
  }
  $("analyse").disabled = $("choices").firstElementChild.inert = $("stage").inert = false;
  $("working").hidden = true;
}

// Controls

const BUTTONS = {
  "zoom-in": () => stage.zoomBy(ZOOM_STEP),
  "zoom-out": () => stage.zoomBy(1 / ZOOM_STEP),
  "zoom-fit": () => stage.fit(),
  previous: () => film.step(-1),
  next: () => film.step(1),
  play: () => film.play(choices.first, choices.last),
  "first-here": () => setRange("first", film.wanted),
  "last-here": () => setRange("last", film.wanted),
  "clear-ruler": () => choose({ ruler: null }),
  "clear-origin": () => choose({ origin: null }),
  "show-result": () => showResult(true),
  back: () => showResult(false),
  analyse,
};

const KEYS = {
  ArrowLeft: (event) => film.step(event.shiftKey ? -10 : -1),
  ArrowRight: (event) => film.step(event.shiftKey ? 10 : 1),
  Home: () => film.go(0),
  End: () => film.go(film.last),
  " ": BUTTONS.play,
  "[": BUTTONS["first-here"],
  "]": BUTTONS["last-here"],
  "+": BUTTONS["zoom-in"],
  "=": BUTTONS["zoom-in"],
  "-": BUTTONS["zoom-out"],
  0: BUTTONS["zoom-fit"],
  a: () => chooseTool("object"),
  r: () => chooseTool("ruler"),
  o: () => chooseTool("origin"),
};

for (const [id, action] of Object.entries(BUTTONS)) $(id).onclick = action;
for (const radio of document.getElementsByName("tool")) radio.onclick = () => chooseTool(radio.value);
for (const end of ["first", "last"]) $(end).onchange = () => setRange(end, $(end).valueAsNumber);
$("scrubber").oninput = () => film.go($("scrubber").valueAsNumber);
$("length").oninput = () => choose({ length: $("length").value });

document.onkeydown = (event) => {
  if (event.target.matches(".line input")) {
    if (event.key === "Enter" || event.key === "Escape") $("stage").focus();
    return;
  }
  const pressesButton = event.key === " " && event.target.matches("button");
  // Some keyboards type [ and ] with AltGr or Option.
  const isBrowsers = (event.ctrlKey || event.metaKey || event.altKey) && !(event.altKey && "[]".includes(event.key));
  if (pressesButton || isBrowsers || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key](event);
};

document.title = `${clip.name} – trackfit pick`;
$("name").textContent = clip.name;
$("scrubber").max = $("first").max = $("last").max = film.last;
$("length").value = choices.length;
$("saved").textContent = clip.note ?? "";
chooseTool("object");
showObjects();
showChoices();
await film.go(choices.first);
search();
