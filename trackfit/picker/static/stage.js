// The picture on screen: zooming, panning, and pointer gestures in the video's own pixels.
// A point is [x, y], where [0, 0] is the centre of the top-left pixel.

import { clamp, distance } from "./geometry.js";

const LARGEST_ZOOM = 32;
const CLICK_SLACK = 4;

export class Stage {
  #corner = [0, 0];
  #fitted = true;
  zoom = 1;

  // `on.grab(point)` may return { move(point), drop(), slack } to take a drag, which otherwise pans.
  // A drag starts once the pointer has moved by `slack` screen pixels.
  // `on.click(point)`, `on.hover(point or null)` and `on.change()` are told what happens.
  constructor(element, picture, size, on) {
    Object.assign(this, { element, picture, size, on });
    [picture.width, picture.height] = size;
    new ResizeObserver(() => (this.#fitted ? this.fit() : this.#place(this.#corner))).observe(element);
    element.addEventListener("pointerdown", (event) => this.#press(event));
    element.addEventListener("pointermove", (event) => on.hover(this.#pointInside(event)));
    element.addEventListener("pointerleave", () => on.hover(null));
    element.addEventListener("contextmenu", (event) => event.preventDefault());
    element.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoomBy(Math.exp(-clamp(event.deltaY, -120, 120) / 300), this.#spot(event));
    }, { passive: false });
  }

  toScreen(point) {
    return point.map((value, axis) => this.#corner[axis] + (value + 0.5) * this.zoom);
  }

  fit() {
    this.#fitted = true;
    this.zoom = this.#zoomToFit();
    this.#place([0, 0]);
  }

  zoomBy(factor, about = this.#room().map((side) => side / 2)) {
    const zoom = clamp(this.zoom * factor, Math.min(this.#zoomToFit(), 1), Math.max(this.#zoomToFit(), LARGEST_ZOOM));
    const corner = about.map((value, axis) => value - ((value - this.#corner[axis]) * zoom) / this.zoom);
    this.#fitted = false;
    this.zoom = zoom;
    this.#place(corner);
  }

  centreOn(point) {
    this.#place(this.#room().map((side, axis) => side / 2 - (point[axis] + 0.5) * this.zoom));
  }

  // The point of the video that is this far, in screen pixels, from the middle of the view.
  fromMiddle(offset = [0, 0]) {
    return this.nearestInside(this.#fromScreen(this.#room().map((side, axis) => side / 2 + offset[axis])));
  }

  shows(point) {
    return this.toScreen(point).every((value, axis) => value >= 0 && value <= this.#room()[axis]);
  }

  nearestInside(point) {
    return point.map((value, axis) => Math.round(clamp(value, 0, this.size[axis] - 1) * 100) / 100);
  }

  #room() {
    return [this.element.clientWidth, this.element.clientHeight];
  }

  #zoomToFit() {
    return Math.min(...this.#room().map((side, axis) => side / this.size[axis]));
  }

  #place(corner) {
    this.#corner = this.#room().map((side, axis) => {
      const spare = side - this.size[axis] * this.zoom;
      // Some slack at the edges keeps the point under the pointer in place while zooming.
      return this.#fitted ? spare / 2 : clamp(corner[axis], spare - side / 2, side / 2);
    });
    this.picture.style.transform = `translate(${this.#corner[0]}px, ${this.#corner[1]}px) scale(${this.zoom})`;
    this.picture.classList.toggle("enlarged", this.zoom >= 3);
    this.on.change();
  }

  #spot(event) {
    const box = this.element.getBoundingClientRect();
    return [event.clientX - box.left, event.clientY - box.top];
  }

  #fromScreen(spot) {
    return spot.map((value, axis) => (value - this.#corner[axis]) / this.zoom - 0.5);
  }

  #point(event) {
    return this.#fromScreen(this.#spot(event));
  }

  #pointInside(event) {
    const point = this.#point(event);
    return distance(point, this.nearestInside(point)) < 1 ? this.nearestInside(point) : null;
  }

  #press(down) {
    const [start, corner] = [this.#spot(down), this.#corner];
    const point = down.button === 0 && !down.shiftKey ? this.#pointInside(down) : null;
    const grip = point && this.on.grab(point);
    let dragged = false;
    this.element.setPointerCapture(down.pointerId);
    this.element.onpointermove = (event) => {
      const spot = this.#spot(event);
      dragged ||= distance(spot, start) > (grip?.slack ?? CLICK_SLACK);
      if (!dragged) return;
      if (grip) grip.move(this.nearestInside(this.#point(event)));
      else this.#place(corner.map((value, axis) => value + spot[axis] - start[axis]));
    };
    this.element.onpointerup = this.element.onpointercancel = (event) => {
      this.element.onpointermove = this.element.onpointerup = this.element.onpointercancel = null;
      if (dragged) grip?.drop();
      else if (point && event.type === "pointerup") this.on.click(point);
    };
  }
}
