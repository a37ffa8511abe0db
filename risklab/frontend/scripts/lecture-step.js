// One step of a lecture: its text, and its explorer while it is shown or adjacent to the shown step.

import { parseQuery } from "./dom.js";
import { Explorer } from "./explorer.js";
import { updateProofs } from "./lesson.js";

const MIN_FIT_PERCENT = 50;

// Reduces the type size until `element` does not scroll.
function shrinkToFit(element) {
  element.style.removeProperty("--fit");
  const overflows = () => element.scrollHeight > element.clientHeight + 1 || element.scrollWidth > element.clientWidth + 1;
  for (let percent = 95; percent >= MIN_FIT_PERCENT && overflows(); percent -= 5) element.style.setProperty("--fit", percent / 100);
}

// Returns the Markdown of a step that opens `url`, the address of the view in the lesson page `root`.
export function formatLectureStep(root, url) {
  const readText = (selector) => root.querySelector(selector).textContent.trim().replace(/[\\`*_[\]<$]/g, "\\$&");
  const stepUrl = new URL(url);
  // Guess mode outlasts a visit to a view that has no question.
  if (!root.querySelector(".guessing")) stepUrl.searchParams.delete("guess");
  const href = stepUrl.href.replaceAll("(", "%28").replaceAll(")", "%29");
  return `## ${readText("h1")}\n\n[${readText("[data-tab][aria-pressed=true]")}](${href})\n\n`;
}

export class LectureStep {
  explorer = null;
  #controller = null;

  constructor(root, source) {
    Object.assign(this, { root, source, page: root.dataset.lesson, settings: JSON.parse(root.dataset.settings ?? "{}") });
    this.views = root.closest(".lecture").querySelector(`[data-views-of="${this.page}"]`);
    this.titleHtml = root.querySelector("h2").innerHTML;
    root.addEventListener("click", (event) => this.#handleClick(event), { capture: true });
    root.addEventListener("frame", () => updateProofs(root, this.explorer));
    root.addEventListener("draw", () => root.querySelectorAll(".explorer .tables").forEach(shrinkToFit));
    const text = root.querySelector(".step-text");
    const fitText = () => shrinkToFit(text);
    new ResizeObserver(fitText).observe(text);
    text.addEventListener("load", fitText, { capture: true });
    document.fonts.addEventListener("loadingdone", fitText);
  }

  get hasQuestion() {
    return this.settings.guess === "true";
  }

  get isGuessing() {
    return Boolean(this.explorer?.root.classList.contains("guessing") && this.explorer.isGuessing);
  }

  setGuessing(isGuessing) {
    this.explorer.change({ guess: isGuessing ? "true" : undefined });
  }

  // Shows the link's own settings, whatever was changed since.
  open({ isRevealed }) {
    this.root.hidden = false;
    if (!this.page) return;
    this.explorer ??= this.#createExplorer();
    const { guess, ...settings } = this.settings;
    this.root.querySelector(".advanced")?.removeAttribute("open");
    this.explorer.stage.cameraRevision++;
    this.explorer.open(isRevealed ? settings : this.settings);
  }

  close() {
    this.root.hidden = true;
    this.#controller?.abort();
    this.explorer?.root.remove();
    this.explorer = null;
  }

  // The address of the view as it is now, in the course.
  formatShareUrl() {
    if (!this.root.dataset.href) return new URL(location.href);
    const url = new URL(this.root.dataset.href, location.href);
    if (this.explorer?.frame) {
      url.search = new URLSearchParams({ ...this.explorer.getLink(), lang: this.root.closest("[lang]").lang });
    }
    return url;
  }

  #createExplorer() {
    const element = document.importNode(this.views.querySelector(".explorer-template").content.firstElementChild, true);
    this.root.append(element);
    this.#controller = new AbortController();
    return new Explorer(element, this.source, this.#controller.signal);
  }

  #handleClick(event) {
    if (event.target.closest("[data-action=reset]")) {
      event.stopPropagation();
      this.open({ isRevealed: !this.isGuessing });
    }
    const link = event.target.closest("a[href]");
    if (!link) return;
    const query = parseQuery(link.dataset.query);
    const isOwnView = this.page && link.dataset.page === this.page && this.explorer.templates.has(query.view) && !link.hash;
    if (isOwnView && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      // A link in the question must not give the answer away.
      this.explorer.open({ ...(this.isGuessing && { guess: "true" }), ...query });
    } else {
      Object.assign(link, { target: "_blank", rel: "noopener" });
    }
  }
}
