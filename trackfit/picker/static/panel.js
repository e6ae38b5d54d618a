// The side panel: a field for each choice, with its fault beneath it.

import { distance } from "./geometry.js";
import { colour } from "./marks.js";

export const $ = (id) => document.getElementById(id);

const TEXTS = ["fps", "length", "width", "height"];
const SWITCHES = ["still", "file_clock"];

export const pixelText = (point) => point.map((value) => value.toFixed(1)).join(", ");
const fromTemplate = (id) => $(id).content.firstElementChild.cloneNode(true);

// Setting the same value again would move the caret.
function fill(input, value) {
  if (input.value !== String(value)) input.value = value;
}

// Setting the same text again would make a screen reader repeat it.
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export class Panel {
  // `on.visit({ frame, point })` shows a place in the clip, and `on.use(offer)` takes an offered object.
  constructor(store, on) {
    Object.assign(this, { store, on });
    const set = (values, field) => store.edit((choices) => Object.assign(choices, values), field);
    for (const id of TEXTS) $(id).oninput = () => set({ [id]: $(id).value }, id);
    for (const id of SWITCHES) $(id).onchange = () => set({ [id]: $(id).checked });
    $("clear-ruler").onclick = () => set(store.choices.ruler.length ? { ruler: [], length: "" } : { scale: null });
    $("clear-plane").onclick = () => set({ plane: [], width: "", height: "" });
    $("clear-origin").onclick = () => set({ origin: [] });
  }

  // Selects a field's text, so that typing replaces it. With no such field, the video gets the keys.
  focus(field) {
    const index = /^object (\d+)$/.exec(field)?.[1];
    const input = index ? $("objects").children[index]?.querySelector("input") : $(field);
    (input ?? $("stage")).focus();
    input?.select();
  }

  showChoices() {
    const { choices } = this.store;
    const { ruler, plane, origin, scale } = choices;
    for (const id of ["first", "last", ...TEXTS]) fill($(id), choices[id]);
    for (const id of SWITCHES) $(id).checked = choices[id];
    this.#showObjects();
    $("ruler-state").textContent =
      plane.length === 4 ? "Not used: the plane sets the lengths."
      : ruler.length ? `${distance(ruler[0], ruler.at(-1)).toFixed(1)} px long, in frame ${choices.first}.`
      : scale ? `No ruler: the saved scale of ${scale} px/m is used.`
      : "No ruler: results are in pixels.";
    $("origin-state").textContent = origin.length ? `Pixel ${pixelText(origin[0])}` : "Bottom left";
    $("plane-state").textContent = plane.length ? `In frame ${choices.first}.` : "Only for a slanted view.";
    $("plane-size").hidden = $("clear-plane").disabled = !plane.length;
    $("length").disabled = !ruler.length;
    $("clear-ruler").disabled = !(ruler.length || scale);
    $("clear-origin").disabled = !origin.length;
  }

  showFaults(faults) {
    for (const element of document.querySelectorAll("[data-fault]")) say(element, faults[element.dataset.fault] ?? "");
  }

  showOffers(offers) {
    const rows = offers.map((offer) => {
      const row = fromTemplate("offer-row");
      row.querySelector("span").textContent = offer.label;
      row.querySelector(".use").onclick = () => this.on.use(offer);
      this.#linkTo(row, offer);
      return row;
    });
    $("offers").replaceChildren(...rows);
  }

  // The rows are reused, so that a name keeps the focus while it is typed.
  #showObjects() {
    const [{ objects }, rows] = [this.store.choices, $("objects").children];
    while (rows.length > objects.length) $("objects").lastChild.remove();
    while (rows.length < objects.length) $("objects").append(this.#objectRow(rows.length));
    objects.forEach((object, index) => {
      fill(rows[index].querySelector("input"), object.name);
      this.#linkTo(rows[index], object);
    });
    $("no-objects").hidden = objects.length > 0;
  }

  #objectRow(index) {
    const row = fromTemplate("object-row");
    const [name, remove, fault] = row.querySelectorAll("input, .remove, .fault");
    fault.dataset.fault = `object ${index}`;
    name.style.borderLeftColor = colour(index);
    name.oninput = () => this.store.edit(({ objects }) => (objects[index].name = name.value), `object ${index}`);
    remove.ariaLabel = `Remove object ${index + 1}`;
    remove.onclick = () => this.store.edit(({ objects }) => objects.splice(index, 1));
    return row;
  }

  #linkTo(row, place) {
    const button = row.querySelector(".go");
    button.textContent = `Frame ${place.frame}`;
    button.onclick = () => this.on.visit(place);
  }
}
