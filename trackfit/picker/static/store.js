// The choices: changing them, undoing changes, and keeping in step with trackfit, which saves them.

import { ask, inTurn, pause } from "./api.js";

const ELSEWHERE = "These choices were changed in another tab or in their file. Undo brings back yours.";

export class Store {
  // `choices` may be in the middle of a drag; `#settled` never is.
  #settled;
  #past = [];
  #future = [];
  #typingIn = null;
  #isDragging = false;
  #edits = 0;
  #editsSent = 0;
  #isStarting = false;
  notice = "";
  trouble = "";

  // `on.choices()` is told when the choices change, and `on.state()` when anything else may have.
  constructor(state, on) {
    Object.assign(this, { state, on });
    this.#show(state.choices);
  }

  get isLocked() {
    return this.#isStarting || this.state.run !== null;
  }

  get isSaving() {
    return this.#edits !== this.#editsSent;
  }

  get canUndo() {
    return this.#past.length > 0 && !this.isLocked;
  }

  get canRedo() {
    return this.#future.length > 0 && !this.isLocked;
  }

  // Shows a change that is not finished. `edit` finishes it.
  preview(change) {
    if (this.isLocked) return;
    this.#isDragging = true;
    change(this.choices);
    this.on.choices();
  }

  // Successive changes in one `field` are undone together.
  edit(change = () => {}, field = null) {
    this.#isDragging = false;
    if (this.isLocked) return;
    change(this.choices);
    if (JSON.stringify(this.choices) === JSON.stringify(this.#settled)) return;
    if (!field || field !== this.#typingIn) this.#past.push(this.#settled);
    this.#future = [];
    this.#save(this.choices, field);
  }

  undo() {
    if (!this.canUndo) return;
    this.#future.push(this.#settled);
    this.#save(this.#past.pop());
  }

  redo() {
    if (!this.canRedo) return;
    this.#past.push(this.#settled);
    this.#save(this.#future.pop());
  }

  async startRun() {
    this.#isStarting = true;
    this.on.state();
    await this.#exchange(() => ask("analysis", "POST", { revision: this.state.revision }));
    this.#isStarting = false;
    this.on.state();
  }

  cancelRun() {
    return this.#exchange(() => ask("analysis", "DELETE"));
  }

  async watch() {
    for (;;) {
      await pause(this.isLocked ? 150 : 700);
      if (!this.#isDragging) await this.#exchange(() => ask("state"));
    }
  }

  #show(choices, field = null) {
    this.#settled = structuredClone(choices);
    this.choices = structuredClone(choices);
    this.#typingIn = field;
  }

  #save(choices, field = null) {
    this.#show(choices, field);
    this.#edits++;
    this.notice = "";
    this.on.choices();
    this.on.state();
    this.#exchange();
  }

  // Sends any unsent change, and then makes the request.
  #exchange = inTurn(async (request) => {
    try {
      if (this.isSaving) {
        const edits = this.#edits;
        const state = await ask("choices", "PUT", { revision: this.state.revision, choices: this.#settled });
        this.#editsSent = edits;
        this.#receive(state);
      }
      if (request) this.#receive(await request());
      this.trouble = "";
    } catch (error) {
      this.trouble = error.message;
    }
    this.on.state();
  });

  #receive(state) {
    // Marks on one recording mean nothing on another.
    if (state.recording !== this.state.recording) return location.reload();
    const isForeign = !state.accepted && state.revision !== this.state.revision;
    this.state = state;
    if (!isForeign) return;
    this.#past.push(this.#settled);
    this.#future = [];
    this.#editsSent = this.#edits;
    this.notice = ELSEWHERE;
    this.#show(state.choices);
    this.on.choices();
  }
}
