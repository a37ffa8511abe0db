// A lecture of templates/lecture.html. The address ends in #STEP, or #STEP-answer after a reveal.

import { createElement, parseQuery, setText } from "./dom.js";
import { Handout } from "./handout.js";
import { connectCommands } from "./lecture-keys.js";
import { LectureStep } from "./lecture-step.js";
import { LOCAL_HOSTNAME } from "./page.js";
import { drawQrCode } from "./qr-code.js";
import { connectSpeakerWindow } from "./speaker.js";
import { toggleTheme } from "./theme.js";

class Presentation {
  #index = -1;
  #speakerWindow = null;

  constructor(root, host) {
    const source = host.createFrameSource(root.lang);
    this.root = root;
    document.documentElement.classList.add("presenting");
    this.steps = [...root.querySelectorAll(".step")].map((element) => new LectureStep(element, source));
    this.handout = new Handout(this.steps, () => host.createFrameSource(root.lang));
    [this.overview, this.qr] = ["#overview", "#qr"].map((selector) => root.querySelector(selector));
    this.overview.firstElementChild.append(...this.steps.map((step, index) => this.#createOverviewItem(step, index)));
    connectCommands(root, (command) => this.#runCommand(command));
    root.addEventListener("frame", ({ target }) => this.#step.root.contains(target) && this.#publishPosition());
    addEventListener("hashchange", () => this.#openAddress());
    addEventListener("message", (event) => this.#handleMessage(event));
    this.#openAddress();
  }

  get #step() {
    return this.steps[this.#index];
  }

  #createOverviewItem(step, index) {
    const button = createElement("button", { innerHTML: step.titleHtml });
    button.onclick = () => (this.overview.hidePopover(), this.#showStep(index));
    for (const link of button.querySelectorAll("a")) link.replaceWith(...link.childNodes);
    return createElement("li", {}, button);
  }

  #openAddress() {
    const [, number, answer] = location.hash.match(/^#(\d+)(-answer)?$/) ?? [null, 1];
    this.#showStep(Math.min(Math.max(number - 1, 0), this.steps.length - 1), { isRevealed: Boolean(answer) });
  }

  // Both neighbours are drawn out of sight, in the state in which a key press would show them.
  #showStep(index, { isRevealed = false } = {}) {
    const previousIndex = this.#index;
    this.#index = index;
    document.activeElement?.blur();
    this.qr.hidePopover();
    for (const other of new Set([index, ...this.steps.keys()])) {
      const step = this.steps[other];
      const isOtherRevealed = other === index ? isRevealed : other < index;
      const isPrepared = !step.root.hidden && other !== previousIndex && (!step.hasQuestion || step.isGuessing !== isOtherRevealed);
      step.root.inert = other !== index;
      this.overview.firstElementChild.children[other].firstElementChild.ariaPressed = other === index;
      if (Math.abs(other - index) > 1) step.close();
      else if (!isPrepared) step.open({ isRevealed: isOtherRevealed });
    }
    this.#publishPosition();
  }

  #publishPosition() {
    const { hasQuestion, isGuessing } = this.#step;
    const hash = `#${this.#index + 1}${hasQuestion && !isGuessing ? "-answer" : ""}`;
    if (hash !== location.hash) history.replaceState(null, "", hash);
    setText(this.root.querySelector(".step-count"), `${this.#index + 1} / ${this.steps.length}`);
    this.#speakerWindow?.postMessage({ index: this.#index, isGuessing }, "*");
  }

  // Pages from file:// have no origin to compare, so the sender is identified by its opener.
  #handleMessage({ source, data }) {
    if (source?.opener !== window || typeof data?.command !== "string") return;
    this.#speakerWindow = source;
    if (["next", "previous", "first", "last", "blank", "qr"].includes(data.command) || /^\d$/.test(data.command)) this.#runCommand(data.command);
    this.#publishPosition();
  }

  #runCommand(command) {
    const step = this.#step;
    if (command === "blank" || this.root.classList.contains("blank")) return void this.root.classList.toggle("blank");
    if (/^\d$/.test(command)) return void step.explorer?.chooseStep(Number(command));
    const commands = {
      next: () => (step.isGuessing ? step.setGuessing(false) : this.steps[this.#index + 1] && this.#showStep(this.#index + 1)),
      previous: () =>
        step.hasQuestion && !step.isGuessing ? step.open({ isRevealed: false }) : this.#index && this.#showStep(this.#index - 1, { isRevealed: true }),
      first: () => this.#showStep(0),
      last: () => this.#showStep(this.steps.length - 1),
      overview: () => this.overview.togglePopover(),
      qr: () => this.#toggleQrCode(),
      notes: () => this.#openSpeakerWindow(),
      full_screen: () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen?.())?.catch(() => {}),
      print: () => this.handout.print(),
      theme: toggleTheme,
    };
    if (["next", "previous"].includes(command)) this.qr.hidePopover();
    const offset = { next: 1, previous: -1 }[command];
    // The overview moves by whole steps, and reveals nothing.
    if (offset && this.overview.matches(":popover-open")) this.steps[this.#index + offset] && this.#showStep(this.#index + offset);
    else commands[command]();
    this.overview.querySelector(":popover-open [aria-pressed=true]")?.focus();
    this.#publishPosition();
  }

  #toggleQrCode() {
    const url = this.#step.formatShareUrl();
    Object.assign(this.qr.querySelector("a"), { href: url, textContent: url, target: "_blank" });
    this.qr.querySelector(".notice").hidden = !LOCAL_HOSTNAME.test(url.hostname);
    drawQrCode(this.qr.querySelector("canvas"), url.href);
    this.qr.togglePopover();
  }

  #openSpeakerWindow() {
    if (this.#speakerWindow?.closed === false) return this.#speakerWindow.focus();
    const url = new URL(location.href);
    url.searchParams.set("notes", "true");
    if (!open(url, "_blank", "popup,width=760,height=640")) this.root.querySelector("#popup-blocked").showPopover();
  }
}

export function openLecture(host) {
  const root = document.querySelector("body > .lecture");
  if (!root) return;
  if (parseQuery(location.search).notes && window.opener) connectSpeakerWindow(root);
  else new Presentation(root, host);
}
