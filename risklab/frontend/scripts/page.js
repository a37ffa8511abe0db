// One page of templates/page.html: its toolbar, its address and its explorer.
//
// A host has createFrameSource(lang), createDataClient(lang), createSheetSource(lang, options),
// navigate(url) and ownsAddress(page).

import { DataForm } from "./data-form.js";
import { copyElementText, parseQuery, setText } from "./dom.js";
import { ExerciseSheet } from "./exercises.js";
import { Explorer } from "./explorer.js";
import { connectTerms } from "./glossary.js";
import { formatLectureStep } from "./lecture-step.js";
import { connectProse } from "./lesson.js";
import { connectPrinting } from "./print.js";
import { drawQrCode } from "./qr-code.js";
import { toggleTheme } from "./theme.js";

// Browsers limit the rate of history.replaceState.
const ADDRESS_INTERVAL_MS = 300;
export const LOCAL_HOSTNAME = /^(localhost|.*\.localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\]|)$/;

// The browser may paint the document before its page opens, which would show a Guess's answer.
export function hideUntilModesApply() {
  if (!["guess", "embed", "projector"].some((key) => key in parseQuery(location.search))) return;
  const { classList } = document.documentElement;
  classList.add("awaiting-modes");
  addEventListener("DOMContentLoaded", () => classList.remove("awaiting-modes"));
}

export class Page {
  #controller = new AbortController();
  #addressTimer = null;
  #addressWriteTime = -Infinity;
  // The explorer, or a form: it has open(query) and getLink({withDefaults}), and emits "frame".
  content = null;

  constructor(root, host) {
    const { signal } = this.#controller;
    Object.assign(this, { root, host, signal, name: root.dataset.page, lang: root.lang });
    document.documentElement.lang = this.lang;
    this.content = this.#createContent();
    connectTerms(root, signal);
    root.addEventListener("click", (event) => this.#handleClick(event), { signal });
    root.addEventListener("frame", () => this.#scheduleAddress(), { signal });
    root.querySelector("#share").addEventListener("beforetoggle", () => this.#fillShare(), { signal });
    this.openAddress();
  }

  #createContent() {
    const sheet = this.root.querySelector(".exercises");
    if (sheet) return new ExerciseSheet(sheet, this.host.createSheetSource(this.lang, sheet.dataset), this.signal);
    if (this.root.querySelector(".data-form")) {
      return new DataForm(this.root, this.host.createDataClient(this.lang), this.#createExplorer.bind(this), this.signal);
    }
    if (!this.root.querySelector(".explorer")) return null;
    return this.#createExplorer(this.host.createFrameSource(this.lang), this.signal);
  }

  #createExplorer(source, signal) {
    const explorer = new Explorer(this.root.querySelector(".explorer"), source, signal);
    connectProse(this.root, explorer, signal);
    connectPrinting(this.root, explorer, signal);
    return explorer;
  }

  openAddress() {
    const { lang, embed, ...query } = parseQuery(location.search);
    this.isEmbedded = document.documentElement.classList.toggle("embed", ["true", "1"].includes(embed?.toLowerCase()));
    this.#setProjector(["true", "1"].includes(query.projector?.toLowerCase()));
    this.content?.open(query);
    if (location.hash) document.getElementById(location.hash.slice(1))?.scrollIntoView();
  }

  close() {
    clearTimeout(this.#addressTimer);
    this.#controller.abort();
  }

  #setProjector(isOn) {
    this.isProjector = document.documentElement.classList.toggle("projector", isOn);
    this.root.querySelector("[data-action=projector]").ariaPressed = isOn;
  }

  #formatUrl(query) {
    return Object.assign(new URL(location.href), { search: new URLSearchParams({ ...query, lang: this.lang }) });
  }

  #writeAddress() {
    clearTimeout(this.#addressTimer);
    if (!this.host.ownsAddress(this) || this.content?.frame === null) return;
    const url = this.#formatUrl(this.content?.getLink());
    if (this.isProjector) url.searchParams.set("projector", "true");
    if (this.isEmbedded) url.searchParams.set("embed", "true");
    if (url.href === location.href) return;
    this.#addressWriteTime = performance.now();
    history.replaceState(history.state, "", url);
  }

  #scheduleAddress() {
    clearTimeout(this.#addressTimer);
    if (!this.content.isSettled && this.content.controls?.draggedInput) return;
    const delay = this.content.controls?.draggedInput ? ADDRESS_INTERVAL_MS : this.#addressWriteTime + ADDRESS_INTERVAL_MS - performance.now();
    if (delay > 0) this.#addressTimer = setTimeout(() => this.#writeAddress(), delay);
    else this.#writeAddress();
  }

  // The link has every setting, and leaves out projector mode.
  #fillShare() {
    const url = Object.assign(this.#formatUrl(this.content?.getLink({ withDefaults: true })), { hash: "" });
    setText(this.root.querySelector(".share-link"), url.href);
    drawQrCode(this.root.querySelector(".qr"), url.href);
    this.root.querySelector(".share-local").hidden = !LOCAL_HOSTNAME.test(url.hostname);
    const step = this.root.querySelector(".step-snippet");
    if (step) setText(step, formatLectureStep(this.root, url));
    const embed = this.root.querySelector(".share-embed");
    url.searchParams.set("embed", "true");
    if (embed) setText(embed.querySelector("code"), embed.dataset.snippet.replace("{src}", () => url.href.replaceAll("&", "&amp;")));
  }

  #handleClick(event) {
    const button = event.target.closest("button[data-action]");
    const action = button?.dataset.action;
    if (action === "theme") toggleTheme();
    if (action === "projector") {
      this.#setProjector(!this.isProjector);
      this.#writeAddress();
    }
    if (action === "copy" && copyElementText(button.parentElement.querySelector("code"))) {
      setText(button, button.dataset.on);
      setTimeout(() => setText(button, button.dataset.off), 1500);
    }
    const link = event.target.closest("a[data-page]");
    if (link && !event.defaultPrevented) this.#followLink(link, event);
  }

  #followLink(link, event) {
    this.#writeAddress();
    const url = new URL(link.href);
    if (link.hreflang) url.search = new URLSearchParams({ ...parseQuery(location.search), lang: link.hreflang });
    if (this.isProjector) url.searchParams.set("projector", "true");
    if (event.ctrlKey || event.metaKey || event.shiftKey) return void (link.href = url);
    event.preventDefault();
    if (this.isEmbedded) return void open(url, "_blank", "noopener");
    this.root.querySelector("#menu").hidePopover();
    this.host.navigate(url);
  }
}
