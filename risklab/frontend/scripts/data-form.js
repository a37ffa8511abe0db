// The form of templates/your_data.html. It submits its fields, and shows the parts that Python renders.
// An explorer belongs to one answer, and is removed before another data set is named.

import { Upload } from "./data-client.js";
import { createElement, parseQuery, setText } from "./dom.js";

const RESUBMIT_DELAY_MS = 2000;
// The name of the upload among the samples.
const UPLOAD = "";

// Navigation does not reload the document, so this outlasts a visit to another page.
export const dataState = { upload: null, isUploadChosen: false, fieldsBySample: new Map() };

export class DataForm {
  isSettled = true;
  #sample = null;
  #query = {};
  #explorer = null;
  #explorerController = null;
  #submission = null;
  #hasParts = false;

  constructor(root, client, createExplorer, signal) {
    const element = root.querySelector(".data-form");
    Object.assign(this, { root, element, client, createExplorer, signal, form: element.querySelector("form") });
    this.results = root.querySelector(".data-results");
    this.fileInput = element.querySelector("[type=file]");
    const listen = (target, type, listener, options) => target?.addEventListener(type, listener, { signal, ...options });
    listen(element, "click", ({ target }) => this.#handleButton(target.closest("button")));
    listen(root, "click", (event) => this.#handleTaskLink(event), { capture: true });
    listen(this.form, "change", () => this.#submitFields());
    listen(this.form, "submit", (event) => (event.preventDefault(), this.#submitFields()));
    listen(this.fileInput, "change", () => this.#chooseFile(this.fileInput.files[0]));
    for (const type of ["dragover", "dragleave", "drop"]) listen(this.fileInput && root, type, (event) => this.#handleDrag(event));
    const ownTab = element.querySelector(".own-tab");
    if (ownTab) ownTab.hidden = window.top === window;
    for (const type of ["frame", "focusin", "pointerover"]) listen(ownTab && root, type, () => this.#updateOwnTabLink(ownTab.firstElementChild));
  }

  get controls() {
    return this.#explorer?.controls;
  }

  // The link names a sample, never a file or a column.
  getLink(options = {}) {
    const isDefault = this.#sample === this.element.dataset.defaultSample && !options.withDefaults;
    const link = this.#explorer?.frame ? this.#explorer.getLink(options) : this.#query;
    return { ...link, ...(this.#sample !== UPLOAD && !isDefault && { sample: this.#sample }) };
  }

  open({ sample, projector, ...query }) {
    this.#removeExplorer();
    this.#query = query;
    this.#chooseSample(sample || (dataState.isUploadChosen ? UPLOAD : this.element.dataset.defaultSample));
  }

  #updateOwnTabLink(link) {
    link.href = `?${new URLSearchParams({ ...this.getLink(), lang: this.root.lang })}`;
  }

  #handleButton(button) {
    const { action, sample } = button?.dataset ?? {};
    if (button?.ariaExpanded) button.ariaExpanded = button.ariaExpanded === "false";
    if (action === "browse") this.fileInput.click();
    if (action === "remove") {
      this.#replaceUpload(null);
      this.#chooseSample(this.#sample || this.element.dataset.defaultSample);
      this.element.querySelector("[data-action=browse]").focus();
    }
    if (sample !== undefined && sample !== this.#sample) this.#chooseSample(sample);
  }

  // A task's answer holds for its sample without options. If that is on show, the explorer follows the link.
  #handleTaskLink(event) {
    const link = event.target.closest(`a[data-query][data-page="${this.root.dataset.page}"]`);
    if (!link || event.ctrlKey || event.metaKey) return;
    const query = parseQuery(link.dataset.query);
    if (query.sample === this.#sample && !dataState.fieldsBySample.get(this.#sample)) return;
    event.preventDefault();
    event.stopPropagation();
    dataState.fieldsBySample.delete(query.sample);
    this.open(query);
    scrollTo(0, 0);
  }

  #handleDrag(event) {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    this.element.classList.toggle("dragging", event.type === "dragover");
    if (event.type === "drop") this.#chooseFile(event.dataTransfer.files[0]);
  }

  #replaceUpload(upload) {
    dataState.upload?.close();
    dataState.upload = upload;
    dataState.fieldsBySample.delete(UPLOAD);
  }

  #chooseFile(file) {
    if (!file) return;
    this.#replaceUpload(new Upload(file));
    this.fileInput.value = ""; // the same file may be chosen again after an edit
    this.#chooseSample(UPLOAD);
  }

  #chooseSample(sample) {
    this.#removeExplorer();
    this.#showParts("");
    this.#markSample(sample);
    dataState.isUploadChosen = this.form.querySelector("details").open = sample === UPLOAD;
    const fields = new URLSearchParams(dataState.fieldsBySample.get(sample));
    for (const input of this.form.querySelectorAll("[name]")) input.value = fields.get(input.name) ?? "";
    this.#submit();
  }

  #markSample(sample) {
    this.#sample = sample;
    this.element.querySelector(".uploaded").hidden = !dataState.upload;
    setText(this.element.querySelector(".uploaded [data-sample]"), dataState.upload?.file.name ?? "");
    for (const button of this.element.querySelectorAll("[data-sample]")) button.ariaPressed = button.dataset.sample === sample;
    setText(this.element.querySelector(".fold strong"), this.element.querySelector("[aria-pressed=true]")?.textContent ?? "");
  }

  #submitFields() {
    // Until the first answer the form lacks the saved choices of columns.
    const saved = this.#hasParts ? [] : [...new URLSearchParams(dataState.fieldsBySample.get(this.#sample))];
    const fields = [...saved.filter(([name]) => !this.form.elements[name]), ...new FormData(this.form)];
    dataState.fieldsBySample.set(this.#sample, String(new URLSearchParams(fields.filter(([, value]) => value))));
    this.#submit();
  }

  async #submit() {
    this.#submission?.abort();
    this.#submission = new AbortController();
    const signal = AbortSignal.any([this.signal, this.#submission.signal]);
    const upload = this.#sample === UPLOAD ? dataState.upload : null;
    const request = { sample: this.#sample, upload, fields: dataState.fieldsBySample.get(this.#sample) ?? "", signal };
    const onSend = () => signal.aborted || this.#showMessage("sending");
    this.element.dataset.pending = this.results.inert = true;
    this.#showMessage(null);
    if (upload?.file.size > Number(this.element.dataset.maxBytes)) return this.#showFailure("too_large");
    while (!signal.aborted) {
      const { message, error } = await this.client.submit({ ...request, onSend }).then(
        (message) => ({ message }),
        (error) => ({ error }),
      );
      if (signal.aborted) return;
      if (message) {
        this.#showAnswer(message, upload);
        if (!message.is_pending) return;
      } else if (["NotReadableError", "NotFoundError"].includes(error.name)) {
        return this.#showFailure("unreadable");
      } else if (error.status && ![502, 503, 504].includes(error.status)) {
        return this.#showFailure([403, 413, 507].includes(error.status) ? `status_${error.status}` : "failed");
      } else {
        this.#showFailure("offline");
        await new Promise((resolve) => setTimeout(resolve, RESUBMIT_DELAY_MS));
      }
    }
  }

  #showMessage(key) {
    for (const message of this.element.querySelectorAll("[data-message]")) message.hidden = message.dataset.message !== key;
  }

  #showFailure(key) {
    this.#removeExplorer();
    for (const part of this.element.querySelectorAll("[data-part=error], [data-part=status]")) part.innerHTML = part.assignedHtml = "";
    this.#showMessage(key);
    this.element.dataset.pending = false;
    this.element.dispatchEvent(new Event("frame", { bubbles: true }));
  }

  #showAnswer({ parts_html, sample, is_pending, frame_query }, upload) {
    this.#removeExplorer();
    this.#showMessage(null);
    this.#markSample(sample ?? UPLOAD);
    this.#showParts(parts_html);
    this.element.dataset.pending = is_pending;
    this.element.dispatchEvent(new Event("frame", { bubbles: true }));
    if (!frame_query) return;
    const controller = (this.#explorerController = new AbortController());
    const signal = AbortSignal.any([this.signal, controller.signal]);
    const onExpire = () => signal.aborted || this.results.inert || this.#submit();
    this.results.replaceChildren(this.root.querySelector(".data-results-template").content.cloneNode(true));
    this.#explorer = this.createExplorer(this.client.createFrameSource({ upload, frameQuery: frame_query, onExpire }), signal);
    this.#explorer.open(this.#query);
  }

  #removeExplorer() {
    if (this.#explorer) {
      const { sample, ...choices } = this.#explorer.choices;
      this.#query = { view: this.#explorer.view, ...choices };
    }
    this.#explorerController?.abort();
    this.#explorer = null;
    this.results.replaceChildren();
    this.results.inert = false;
  }

  // Replacing a part keeps its scroll position and the focus.
  #showParts(html) {
    const answer = createElement("div", { innerHTML: html });
    const focused = document.activeElement;
    this.#hasParts = Boolean(html);
    for (const part of this.element.querySelectorAll("[data-part]")) {
      const partHtml = answer.querySelector(`[data-for="${part.dataset.part}"]`)?.innerHTML ?? "";
      if (partHtml === part.assignedHtml) continue;
      const { scrollLeft, scrollTop } = part;
      part.innerHTML = part.assignedHtml = partHtml;
      part.scrollTo(scrollLeft, scrollTop);
    }
    if (focused.isConnected) return;
    const isSame = ({ name, value, type }) => name === focused.name && (type !== "checkbox" || value === focused.value);
    [...this.form.elements].find(isSame)?.focus({ preventScroll: true });
  }
}
