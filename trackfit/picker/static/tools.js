// Placing and moving points, by pointer and by keyboard.

import { distance, distanceToSegment, minus, plus } from "./geometry.js";

// In screen pixels: how near to a point or a ruler a press must be, and how far it must then move to be a drag.
const REACH = 14;
const LINE_REACH = 5;
const NUDGE = 1.5;

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
// Where the keyboard puts a tool's points, from the middle of the view.
const STARTS = {
  ruler: [[-80, 0], [80, 0]],
  plane: [[-120, 80], [120, 80], [120, -80], [-120, -80]],
  origin: [[0, 0]],
};
// What a tool asks for once its points are placed.
const MEASURES = { ruler: ["length"], plane: ["width", "height"], origin: [] };

// Every point that can be moved.
function handlesOf(choices) {
  const titles = { ruler: (n) => `Ruler end ${n}`, plane: (n) => `Plane corner ${n}`, origin: () => "Origin point" };
  return [
    ...choices.objects.map(({ point, name }, index) => ({ tool: "object", index, point, title: `Mark ${name}` })),
    ...Object.entries(titles).flatMap(([tool, title]) =>
      choices[tool].map((point, index) => ({ tool, index, point, title: title(index + 1) })),
    ),
  ];
}

export class Tools {
  current = "object";
  #dragged = null;

  // `layer` holds a button over each point. `on.ask(field)` and `on.hint(text)` speak to the user.
  constructor(store, film, layer, on) {
    Object.assign(this, { store, film, layer, on });
  }

  // The point that is being dragged, or moved by keys.
  get held() {
    const handle = this.#dragged ?? document.activeElement?.handle;
    const matches = ({ tool, index }) => tool === handle?.tool && index === handle.index;
    return handlesOf(this.store.choices).find(matches)?.point;
  }

  // Whatever the tool, a drag that starts on a thing moves it.
  grab(start, stage) {
    const { choices } = this.store;
    const gap = ({ tool, point }) => distance(start, point) * stage.zoom + (tool === this.current ? 0 : 1);
    const [nearest] = handlesOf(choices).toSorted((a, b) => gap(a) - gap(b));
    if (nearest && gap(nearest) < REACH) return this.#moving([nearest], start, stage);
    if (choices.ruler.length === 2 && distanceToSegment(start, ...choices.ruler) * stage.zoom < LINE_REACH) {
      return this.#moving(handlesOf(choices).filter(({ tool }) => tool === "ruler"), start, stage);
    }
    if (this.current !== "ruler") return null;
    const move = (choices, to) => Object.assign(choices, { ruler: [start, to], length: "" });
    return this.#dragging({ tool: "ruler", index: 1 }, move, () => this.on.ask("length"));
  }

  click(point, stage) {
    const [tool, { choices }] = [this.current, this.store];
    const isNear = (other) => distance(point, other) * stage.zoom < REACH;
    if (tool === "object") {
      const marked = choices.objects.findIndex((one) => one.frame === this.film.shown && isNear(one.point));
      return marked < 0 ? this.addObject(point, this.film.shown) : this.on.ask(`object ${marked}`);
    }
    const [points, count] = [choices[tool], STARTS[tool].length];
    // A stray click must not replace a ruler or a plane.
    if (!this.#isInFirstFrame() || (count > 1 && (points.length === count || points.some(isNear)))) return;
    this.#place(tool, count > 1 ? [...points, point] : [point]);
    if (this.store.choices[tool].length === count && count > 1) this.on.ask(MEASURES[tool][0]);
  }

  addObject(point, frame) {
    const { objects } = this.store.choices;
    let number = 1;
    while (objects.some(({ name }) => name === `object${number}`)) number++;
    this.store.edit((choices) => choices.objects.push({ name: `object${number}`, point, frame }));
    this.on.ask(`object ${this.store.choices.objects.length - 1}`);
  }

  // Puts the tool's thing in the middle of the view, unless it is there already, and gives it to the arrow keys.
  async placeByKey(stage) {
    const tool = this.current;
    if (tool === "object") return this.click(stage.fromMiddle(), stage);
    await this.film.go(this.store.choices.first);
    if (this.store.choices[tool].length < STARTS[tool].length) {
      this.#place(tool, STARTS[tool].map((offset) => stage.fromMiddle(offset)));
    }
    [...this.layer.children].find(({ handle }) => handle.tool === tool)?.focus();
  }

  // Tells whether the key was meant for the point that has the focus.
  pressOnHandle(event, stage) {
    const { handle, nextElementSibling: next } = event.target;
    if (event.key === "Enter") {
      if (next?.handle.tool === handle.tool && handle.tool !== "object") next.focus();
      else this.on.ask(MEASURES[handle.tool]?.[0]);
      return true;
    }
    if (!ARROWS[event.key]) return false;
    const step = event.shiftKey ? 10 : stage.zoom >= 4 ? 0.25 : 1;
    const to = stage.nearestInside(plus(handle.point, ARROWS[event.key].map((sign) => sign * step)));
    if (this.#mayMove(handle)) this.store.edit((choices) => this.#put(choices, handle, to), handle.title);
    if (!stage.shows(to)) stage.centreOn(to);
    return true;
  }

  // The buttons are reused, so that one keeps the focus while it moves.
  showHandles(stage) {
    const handles = handlesOf(this.store.choices);
    while (this.layer.children.length > handles.length) this.layer.lastChild.remove();
    while (this.layer.children.length < handles.length) this.layer.append(document.createElement("button"));
    handles.forEach((handle, index) => {
      const [x, y] = stage.toScreen(handle.point);
      Object.assign(this.layer.children[index], { handle, ariaLabel: handle.title }).style.translate = `${x}px ${y}px`;
    });
  }

  #place(tool, points) {
    this.store.edit((choices) => {
      choices[tool] = points;
      for (const field of MEASURES[tool]) choices[field] = "";
    });
  }

  #put(choices, { tool, index }, point) {
    if (tool === "object") Object.assign(choices.objects[index], { point, frame: this.film.shown });
    else choices[tool][index] = point;
  }

  #moving(handles, start, stage) {
    const move = (choices, to) => {
      for (const one of handles) this.#put(choices, one, stage.nearestInside(plus(one.point, minus(to, start))));
    };
    return { ...this.#dragging(handles[0], move), slack: NUDGE };
  }

  #dragging(handle, move, then = () => {}) {
    let mayMove;
    return {
      move: (to) => {
        if (!(mayMove ??= this.#mayMove(handle))) return;
        this.#dragged = handle;
        this.store.preview((choices) => move(choices, to));
      },
      drop: () => {
        this.#dragged = null;
        if (!mayMove) return;
        this.store.edit();
        then();
      },
    };
  }

  #mayMove({ tool }) {
    return tool === "object" || this.#isInFirstFrame();
  }

  #isInFirstFrame() {
    const { first } = this.store.choices;
    if (this.film.shown === first) return true;
    this.on.hint("The ruler, plane and origin belong in the range's first frame, shown now. Try again here.");
    this.film.go(first);
    return false;
  }
}
