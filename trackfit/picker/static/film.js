// Which frame is on screen: stepping, seeking and playing.

import { latestOnly, pause, request } from "./api.js";
import { clamp } from "./geometry.js";

export class Film {
  // A click belongs to the frame that is `shown`, which lags behind the one that is `wanted` while it loads.
  shown = 0;
  wanted = 0;
  #playback = null;

  constructor(picture, times, on) {
    Object.assign(this, { picture, times, on, last: times.length - 1 });
  }

  get playing() {
    return this.#playback !== null;
  }

  go(frame) {
    this.#playback = null;
    return this.#seek(frame);
  }

  step(frames) {
    return this.go(this.wanted + frames);
  }

  // Plays at the clip's own speed, skipping frames if need be.
  async play(first, last) {
    if (this.playing) return this.go(this.shown);
    const playback = (this.#playback = {});
    let frame = this.shown < first || this.shown >= last ? first : this.shown;
    const start = performance.now() / 1000 - this.times[frame];
    while (this.#playback === playback && frame < last) {
      await Promise.all([frame === this.wanted || this.#seek(frame), pause(8)]);
      while (frame < last && this.times[frame + 1] <= performance.now() / 1000 - start) frame++;
    }
    if (this.#playback === playback) await this.go(last);
  }

  #seek(frame) {
    this.wanted = clamp(frame, 0, this.last);
    return this.#load(this.wanted);
  }

  #load = latestOnly(async (frame) => {
    try {
      const address = URL.createObjectURL(await (await request(`frames/${frame}`)).blob());
      URL.revokeObjectURL(this.picture.src);
      this.picture.src = address;
      await this.picture.decode();
      this.shown = frame;
    } catch (error) {
      this.#playback = null;
      this.on.fail(error);
    }
    this.on.change();
  });
}
