// One lesson's tabs, controls, figures and readout. Its only state is the link.

import { Controls } from "./controls.js";
import { saveFile, setAttribute, setHtml, setText } from "./dom.js";
import { FrameLoader } from "./frame-loader.js";
import { Stage } from "./stage.js";

const PIN_PREFIX = "pin.";
let isWebglAvailable;

// Emits a bubbling "frame" event after each frame, and "viewchange" when another view opens.
export class Explorer {
  view = null;
  choices = {};
  step = 0;
  frame = null;
  // Choices by control id, so that a value survives a visit to a tab that lacks its control.
  #carriedChoices = {};
  #hasCheckedWebgl = false;
  // Frames that await drawing, and the one that answers the latest input, if it has arrived.
  #queuedFrames = [];
  #latestFrame = null;

  constructor(root, source, signal) {
    Object.assign(this, { root, source, page: root.dataset.page });
    this.templates = new Map([...root.querySelectorAll(":scope > template")].map((template) => [template.dataset.view, template]));
    this.parts = Object.fromEntries([...root.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]));
    this.stage = new Stage(this.parts.blocks, {
      signal,
      onCsvRequest: (name) => this.#saveCsv(name),
      onBeforeDraw: () => this.#showNextFrame(),
    });
    this.controls = new Controls(this.parts.panel, {
      signal,
      onChange: (key, value) => this.change({ [key]: value }),
      onDragEnd: () => this.#load(),
    });
    this.loader = new FrameLoader(source, {
      signal,
      onFrame: (frame, isLatest) => this.#receiveFrame(frame, isLatest),
      onFailure: () => root.classList.add("offline"),
    });
    root.addEventListener("click", ({ target }) => this.#handleClick(target.closest("button")?.dataset ?? {}), { signal });
    root.addEventListener("draw", () => this.#markPending(!this.isSettled), { signal });
    signal.addEventListener("abort", () => this.#markGuessing(false));
  }

  get isGuessing() {
    return ["true", "1"].includes(this.choices.guess?.toLowerCase());
  }

  // The query of the address bar, or with every setting for sharing.
  getLink({ withDefaults = false } = {}) {
    return { ...this.frame?.[withDefaults ? "share_link" : "link"], ...(this.step && { step: this.step }) };
  }

  open({ view, step, ...choices }) {
    const [firstView] = this.templates.keys();
    this.#carriedChoices = {};
    this.choices = choices;
    this.#showView(this.templates.has(view) ? view : firstView);
    this.chooseStep(Number(step));
    this.#load(view === undefined || this.templates.has(view) ? {} : { view }, { isLink: true });
  }

  change(changes) {
    this.choices = Object.fromEntries(Object.entries({ ...this.choices, ...changes }).filter(([, value]) => value !== undefined));
    this.#load();
  }

  switchView(view) {
    if (view === this.view) return;
    const listKeys = () =>
      Object.entries(JSON.parse(this.templates.get(this.view).dataset.controlIds)).flatMap(([key, id]) =>
        ["", PIN_PREFIX].map((prefix) => [prefix + key, prefix + id]),
      );
    for (const [key, id] of listKeys()) this.#carriedChoices[id] = this.choices[key];
    this.choices = { guess: this.choices.guess };
    this.#showView(view);
    this.chooseStep(0);
    this.change(Object.fromEntries(listKeys().map(([key, id]) => [key, this.#carriedChoices[id]])));
  }

  chooseStep(step) {
    const buttons = [...this.parts.proof.querySelectorAll("button[data-step]")];
    this.step = this.stage.step = Number.isInteger(step) && step >= 1 && step <= buttons.length ? step : 0;
    for (const button of buttons) button.ariaPressed = Number(button.dataset.step) === this.step;
    this.stage.scheduleDraw();
    this.#emit("frame");
  }

  #handleClick({ tab, step, action }) {
    if (tab) this.switchView(tab);
    if (step) this.chooseStep(Number(step) === this.step ? 0 : Number(step));
    if (action === "guess") this.change({ guess: this.isGuessing ? undefined : "true" });
    if (action === "pin" && this.frame?.view === this.view) this.#togglePin();
    if (action === "reset") {
      this.stage.cameraRevision++;
      this.open({ view: this.view, ...(this.isGuessing && { guess: "true" }) });
    }
  }

  #togglePin() {
    const isPinned = this.#isPinned();
    for (const id in this.#carriedChoices) if (id.startsWith(PIN_PREFIX)) delete this.#carriedChoices[id];
    const pins = Object.entries(this.frame.values).map(([key, value]) => [PIN_PREFIX + key, isPinned ? undefined : String(value)]);
    this.change(Object.fromEntries(pins));
  }

  #isPinned() {
    return Object.keys(this.choices).some((key) => key.startsWith(PIN_PREFIX));
  }

  #showView(view) {
    if (view === this.view) return;
    this.view = this.root.dataset.view = view;
    for (const content of this.templates.get(view).content.children) {
      this.parts[content.dataset.for].replaceChildren(...content.cloneNode(true).childNodes);
    }
    for (const tab of this.root.querySelectorAll("[data-tab]")) tab.ariaPressed = tab.dataset.tab === view;
    this.root.classList.toggle("has-steps", Boolean(this.parts.proof.querySelector(".step-buttons")));
    this.root.classList.toggle("no-panel", !this.parts.panel.querySelector("button, input"));
    this.parts.blocks.classList.add("outdated");
    this.#emit("viewchange");
  }

  #makeRequest(extraQuery) {
    const query = { ...this.choices, ...extraQuery, ...(isWebglAvailable === false && { webgl: "false" }) };
    return { page: this.page, view: this.view, query };
  }

  #load(extraQuery, { isLink = false } = {}) {
    [this.isSettled, this.#latestFrame] = [false, null];
    this.#markPending(true);
    // Hide at once. The frame's arrival reveals.
    if (this.isGuessing && this.parts.panel.querySelector("[data-action=guess]")) this.#markGuessing(true);
    this.loader.load({ ...this.#makeRequest(extraQuery), isLink, defersStudies: Boolean(this.controls.draggedInput) });
  }

  async #saveCsv(csvName) {
    const frame = await this.source.fetchFrame({ ...this.#makeRequest(), csvName }).catch(() => null);
    if (frame?.csv) saveFile(`${csvName}.csv`, frame.csv, "text/csv");
    else this.#load();
  }

  #receiveFrame(frame, isLatest) {
    if (frame.view !== this.view) return;
    if (!this.#hasCheckedWebgl && frame.blocks?.some((block) => block.layout?.scene)) {
      this.#hasCheckedWebgl = true; // a lecture has several explorers
      isWebglAvailable ??= Boolean(document.createElement("canvas").getContext("webgl"));
      if (!isWebglAvailable) return this.#load({}, { isLink: true });
    }
    if (isLatest) [this.choices, this.#latestFrame] = [frame.choices, frame];
    // Responses arrive unevenly. In a drag, the second in one screen frame waits for the next.
    this.#queuedFrames = [...(this.controls.draggedInput ? this.#queuedFrames.slice(-1) : []), frame];
    this.root.classList.toggle("offline", false);
    this.stage.scheduleDraw();
  }

  #showNextFrame() {
    const frame = this.#queuedFrames.shift();
    if (this.#queuedFrames.length) this.stage.scheduleDraw();
    if (frame?.view !== this.view) return;
    const [{ parts }, isLatest] = [this, frame === this.#latestFrame];
    this.frame = frame;
    this.isSettled = isLatest && !frame.poll_ms;
    this.controls.update(frame, isLatest);
    this.#updateTools();
    setHtml(parts.readout, frame.readout_html);
    setHtml(parts.notices, frame.notices_html.map((notice) => `<p class="notice">${notice}</p>`).join(""));
    setText(parts.status.lastElementChild, frame.status);
    parts.status.toggleAttribute("hidden", !frame.status);
    if (frame.status) parts.status.firstElementChild.value = frame.progress;
    // Figures that await a simulation belong to earlier settings, and are dimmed to say so.
    parts.blocks.classList.toggle("outdated", !frame.blocks);
    this.stage.blocks = frame.blocks ?? this.stage.blocks;
    this.#emit("frame");
  }

  #markPending(isPending) {
    setAttribute(this.root, "data-pending", isPending);
  }

  // A class on the page, because :has() there would restyle it after every change of text.
  #markGuessing(isGuessing) {
    this.root.classList.toggle("guessing", isGuessing);
    this.root.closest(".step, .site")?.classList.toggle("has-guess", isGuessing);
  }

  #updateTools() {
    for (const [action, isOn] of [["guess", this.isGuessing], ["pin", this.#isPinned()]]) {
      const button = this.parts.panel.querySelector(`[data-action=${action}]`);
      if (button) setText(button, button.dataset[isOn ? "on" : "off"]);
      if (action === "guess") this.#markGuessing(Boolean(button) && isOn);
    }
  }

  #emit(type) {
    this.root.dispatchEvent(new Event(type, { bubbles: true }));
  }
}
