// Prints a lecture: each step's text, its figure at the link's settings and its proof, without notes.

import { drawPrintedView } from "./print.js";

const HANDOUT_PRELOAD_DELAY_MS = 2000;

function makePrintRequest({ page, settings: { view, guess, step, ...query } }) {
  return { page, view, query: { ...query, webgl: "false" } };
}

export class Handout {
  #frames = new Map();
  #loading = null;
  #printing = null;
  #isStatic = "static" in document.documentElement.dataset;

  constructor(steps, createSource) {
    Object.assign(this, { steps: steps.filter((step) => step.page), createSource });
    addEventListener("beforeprint", () => this.#drawFigures());
    addEventListener("afterprint", () => this.#printing?.abort());
    // Printing from the browser's menu cannot wait for a file, so a static site reads ahead.
    if (this.#isStatic) setTimeout(() => this.#loadFrames(), HANDOUT_PRELOAD_DELAY_MS);
  }

  async print() {
    if (this.#isStatic) await this.#loadFrames();
    window.print();
  }

  // Each step has a source of its own, so that the other frames of its file are released.
  #loadFrames() {
    return (this.#loading ??= (async () => {
      for (const step of this.steps) {
        this.#frames.set(step, await this.createSource().fetchFrame(makePrintRequest(step)).catch(() => null));
      }
      document.documentElement.dataset.handout = "loaded";
    })());
  }

  #drawFigures() {
    this.#printing?.abort();
    const { signal } = (this.#printing = new AbortController());
    const printedViews = new Set();
    for (const step of this.steps) {
      const templates = step.views.querySelector(`[data-printed-view="${step.settings.view}"]`);
      const frame = this.#isStatic ? this.#frames.get(step) : step.source.readFrameNow(makePrintRequest(step));
      const figure = drawPrintedView(templates.querySelector(".printed-view"), frame, signal);
      step.root.append(figure);
      if (printedViews.has(templates)) continue;
      printedViews.add(templates);
      const proof = templates.querySelector(".printed-proof").content.querySelector(".proof")?.cloneNode(true);
      proof?.removeAttribute("data-view");
      if (proof) step.root.append(proof);
      signal.addEventListener("abort", () => proof?.remove());
    }
  }
}
