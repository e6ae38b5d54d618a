// The page: it joins the video, the tools and the panel to the choices, and runs the analysis.

import { ask } from "./api.js";
import { Film } from "./film.js";
import { clamp, distance } from "./geometry.js";
import { drawLoupe } from "./loupe.js";
import { drawMarks } from "./marks.js";
import { $, Panel, pixelText, say } from "./panel.js";
import { Stage } from "./stage.js";
import { Store } from "./store.js";
import { Tools } from "./tools.js";

const ZOOM_STEP = 1.5;
const HINTS = {
  object: "Click an object to follow it. Scroll to zoom, drag to pan, ← and → to step.",
  ruler: "Drag over something of known length, or press Enter. Shift-drag pans.",
  plane: "Click the four corners of a known rectangle in order round it, or press Enter.",
  origin: "Click the point that is (0, 0), or press Enter.",
  keys: "Arrows move this point, with Shift by ten. Enter goes on, Esc lets go.",
  report: "Play or step through the clip to check the track.",
};

const hint = (text) => say($("hint"), text);
const clip = await ask("clip").catch((error) => {
  say($("problem"), error.message);
  throw error;
});
let found = [];
let searchedRange = null;
let report = null;
let pointer = null;
let wasRunning = false;
let shownFailure = null;

const isEditing = () => $("result").hidden && !store.isLocked;
const store = new Store(clip.state, { choices: showChoices, state: showState });
const film = new Film($("picture"), clip.times, { change: draw, fail: (error) => hint(error.message) });
const panel = new Panel(store, { visit, use });
const tools = new Tools(store, film, $("handles"), { ask: (field) => panel.focus(field), hint });
const stage = new Stage($("stage"), $("picture"), clip.size, {
  change: draw,
  grab: (point) => (isEditing() ? tools.grab(point, stage) : null),
  click: (point) => isEditing() && tools.click(point, stage),
  hover,
});

// Showing

const isChosen = ({ points, radius }) =>
  store.choices.objects.some(({ frame, point }) => points[frame] && distance(points[frame], point) < radius);
const offers = () => found.filter((offer) => !isChosen(offer));

// Those of the choices as they stand, and what the last run failed on.
function faults() {
  const { faults, failure } = store.state;
  return failure?.place ? { ...faults, [failure.place]: failure.text } : faults;
}

function draw() {
  const [frame, { fps }] = [film.shown, store.state];
  const scene = $("result").hidden ? { choices: store.choices, offers: offers(), faults: faults() } : report;
  drawMarks($("marks"), stage, frame, scene);
  tools.showHandles(stage);
  showLoupe();
  $("zoom").value = `${Math.round(stage.zoom * 100)}%`;
  $("position").value = `Frame ${frame} of ${film.last}, ${(fps ? frame / fps : clip.times[frame]).toFixed(3)} s`;
  $("scrubber").value = film.wanted;
  say($("play"), film.playing ? "Pause" : "Play");
}

function showLoupe() {
  drawLoupe($("loupe"), stage, isEditing() && (tools.held ?? (tools.current === "object" ? null : pointer)));
}

function hover(point) {
  pointer = point;
  $("pixel").value = point ? pixelText(point) : "";
  showLoupe();
}

function showOffers() {
  panel.showOffers(offers());
  if (found.length) say($("search"), offers().length ? "Found moving, likeliest first:" : "");
}

function showChoices() {
  for (const end of ["first", "last"]) {
    $("scrubber").style.setProperty(`--${end}`, `${(100 * store.choices[end]) / film.last}%`);
  }
  panel.showChoices();
  showOffers();
  draw();
  search();
}

function showState() {
  const { state, isLocked, isSaving, trouble, notice } = store;
  const { run, failure } = state;
  const isCurrent = state.report?.is_current && !isSaving;
  panel.showFaults(faults());
  say($("problem"), trouble || failure?.text || notice);
  say($("saved"), !isSaving ? state.status : trouble ? "Not saved." : "Saving…");
  $("sections").inert = $("analyse").hidden = isLocked;
  $("handles").inert = !isEditing();
  $("working").hidden = !isLocked;
  say($("work"), `${run?.stage ?? "Starting"}…`);
  if (run?.total) $("progress").value = run.done / run.total;
  else $("progress").removeAttribute("value");
  $("undo").disabled = !store.canUndo;
  $("redo").disabled = !store.canRedo;
  $("show-result").hidden = !state.report || isLocked;
  say($("show-result"), `Show the last report${isCurrent ? "" : " (out of date)"}`);
  $("out-of-date").hidden = isCurrent;
  draw();
  if (wasRunning && !isLocked && isCurrent && state.report.id !== report?.id) showReport();
  wasRunning = isLocked;
  if (failure && failure.text !== shownFailure) pointAtFault(failure.place ?? Object.keys(state.faults)[0]);
  shownFailure = failure?.text;
}

function pointAtFault(place) {
  document.querySelector(`[data-fault="${place}"]`)?.scrollIntoView({ block: "nearest" });
  const object = store.choices.objects[place?.split(" ")[1]];
  if (object) visit(object);
}

function showPane(name) {
  for (const pane of ["choices", "result"]) $(pane).hidden = pane !== name;
  hint(HINTS[name === "result" ? "report" : tools.current]);
  showState();
}

async function showReport() {
  const { id } = store.state.report;
  if (id !== report?.id) {
    report = { id, ...(await ask("report")) };
    say($("notes"), report.notes.join("\n"));
    say($("folder"), `Saved in ${report.folder}`);
    $("report").src = "report.html";
  }
  showPane("result");
  stage.fit();
}

// Acting

async function visit({ frame, point }) {
  await film.go(frame);
  stage.centreOn(point);
}

function use({ point, frame }) {
  tools.addObject(point, frame);
  film.go(frame);
}

function setRange(end, frame) {
  if (!isEditing()) return;
  if (Number.isFinite(frame)) store.edit((choices) => (choices[end] = clamp(Math.round(frame), 0, film.last)));
  const { choices } = store;
  $(end).value = choices[end];
  film.go(choices[end]);
  if (end === "first" && ["ruler", "plane", "origin"].some((tool) => choices[tool].length)) {
    hint("The ruler, plane and origin now apply to this frame. Move them if the view has moved.");
  }
}

function chooseTool(name) {
  tools.current = name;
  document.querySelector(`[name=tool][value=${name}]`).checked = true;
  showPane("choices");
  if (name !== "object") film.go(store.choices.first);
}

async function search() {
  const { first, last } = store.choices;
  const range = `${first}/${last}`;
  if (range === searchedRange) return;
  [searchedRange, found] = [range, []];
  say($("search"), last < first ? "" : "Looking for what moves…");
  showOffers();
  if (last < first) return;
  const { objects = [], message } = await ask(`found/${range}`).catch((error) => error);
  if (range !== searchedRange) return;
  found = objects.map((offer, index) => ({ ...offer, label: `Mover ${index + 1}` }));
  say($("search"), message ?? "Nothing was found moving.");
  showOffers();
  draw();
}

// Controls

const BUTTONS = {
  "zoom-in": () => stage.zoomBy(ZOOM_STEP),
  "zoom-out": () => stage.zoomBy(1 / ZOOM_STEP),
  "zoom-fit": () => stage.fit(),
  previous: () => film.step(-1),
  next: () => film.step(1),
  play: () => film.play(store.choices.first, store.choices.last),
  "first-here": () => setRange("first", film.wanted),
  "last-here": () => setRange("last", film.wanted),
  undo: () => (store.undo(), showPane("choices")),
  redo: () => (store.redo(), showPane("choices")),
  analyse: () => store.startRun(),
  cancel: () => store.cancelRun(),
  "show-result": showReport,
  back: () => showPane("choices"),
};

const toolKey = (name) => () => ($("stage").focus(), chooseTool(name));
const KEYS = {
  ArrowLeft: (event) => film.step(event.shiftKey ? -10 : -1),
  ArrowRight: (event) => film.step(event.shiftKey ? 10 : 1),
  Home: () => film.go(0),
  End: () => film.go(film.last),
  Enter: () => isEditing() && tools.placeByKey(stage),
  Escape: () => $("stage").focus(),
  " ": BUTTONS.play,
  "[": BUTTONS["first-here"],
  "]": BUTTONS["last-here"],
  "+": BUTTONS["zoom-in"],
  "=": BUTTONS["zoom-in"],
  "-": BUTTONS["zoom-out"],
  0: BUTTONS["zoom-fit"],
  a: toolKey("object"),
  r: toolKey("ruler"),
  p: toolKey("plane"),
  o: toolKey("origin"),
};

// What the key does, if it is not for the browser or for the control that has the focus.
function actionOf({ key, target, ctrlKey, metaKey, altKey, shiftKey }) {
  if ((ctrlKey || metaKey) && !altKey) return BUTTONS[{ z: shiftKey ? "redo" : "undo", y: "redo" }[key.toLowerCase()]];
  if (target.matches(".line input")) return (key === "Enter" || key === "Escape") && KEYS.Escape;
  if ((key === " " || key === "Enter") && target.matches("button, a, [type=checkbox]")) return null;
  // Some keyboards type [ and ] with AltGr or Option.
  return (!altKey || "[]".includes(key)) && KEYS[key];
}

document.onkeydown = (event) => {
  if (event.target.handle && tools.pressOnHandle(event, stage)) return event.preventDefault();
  const action = actionOf(event);
  if (!action) return;
  event.preventDefault();
  action(event);
};

for (const [id, action] of Object.entries(BUTTONS)) $(id).onclick = action;
for (const radio of document.getElementsByName("tool")) radio.onclick = () => chooseTool(radio.value);
for (const end of ["first", "last"]) $(end).onchange = () => setRange(end, $(end).valueAsNumber);
$("scrubber").oninput = () => film.go($("scrubber").valueAsNumber);
$("handles").addEventListener("focusin", ({ target: { handle } }) => {
  hint(HINTS.keys);
  visit(handle.tool === "object" ? store.choices.objects[handle.index] : { ...handle, frame: store.choices.first });
});
$("handles").addEventListener("focusout", () => (hint(HINTS[tools.current]), showLoupe()));

document.title = `${clip.name} – trackfit pick`;
$("name").textContent = clip.name;
$("scrubber").max = $("first").max = $("last").max = film.last;
chooseTool("object");
await film.go(store.choices.first);
showChoices();
store.watch();
