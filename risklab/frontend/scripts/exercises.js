// The content of templates/exercises.html. A keystroke is stored at once, and a sheet source grades it.

import { createElement, saveFile, setHtml, setText } from "./dom.js";

const SHEET_RETRY_MS = 2000;
const SHEET_TIMEOUT_MS = 15_000;
const SUMMARY_VIEW = "summary";
const STATUS_SYMBOLS = { blank: "", started: " ?", correct: " ✓" };
// A spreadsheet would convert these to a formula, a date or another number: "=1+1", "1/2", "MAR1".
const CONVERTED_CELL = /^(?!\d{0,15}(\.\d+)?$)\s*([-+=@(.,\d０-９]|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d)/i;

function quoteCsvCell(cell) {
  return /[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

function protectCsvCell(cell) {
  return CONVERTED_CELL.test(cell) ? `'${cell}` : cell;
}

export class ExerciseSheet {
  #request = null;
  #retryTimer = null;
  #isSeedRejected = false;
  #questionHtml = "";
  #grades = {};

  constructor(root, source, signal) {
    const find = (selector) => root.querySelector(selector);
    Object.assign(this, { root, source, signal, find, store: source.store, form: find(".answer-form"), seedInput: find("[name=seed]") });
    this.tabs = [...root.querySelectorAll("[data-open]")];
    this.views = this.tabs.map((tab) => tab.dataset.open);
    this.rows = [...root.querySelectorAll("tr[data-field]")];
    this.seedInput.addEventListener("change", () => this.#changeSeed());
    this.form.addEventListener("input", ({ target }) => this.#saveAnswer(target));
    root.addEventListener("submit", (event) => (event.preventDefault(), this.#loadSheet()));
    root.addEventListener("click", (event) => this.#handleClick(event.target.closest("button")?.dataset ?? {}));
    addEventListener("storage", ({ key }) => key?.endsWith(`:${this.seed}`) && this.#loadSheet(), { signal });
    signal.addEventListener("abort", () => this.#cancelRequest());
  }

  // The menu's link has neither key, and resumes where the student stopped.
  open(query) {
    const link = "seed" in query || "view" in query ? query : this.store.readLastLink();
    const { seed = this.root.dataset.defaultSeed, view = this.views[0] } = link;
    this.#showNotice("view", !this.views.includes(view));
    this.view = this.views.includes(view) ? view : this.views[0];
    this.seedInput.value = seed;
    this.#setSeed(seed);
  }

  getLink() {
    return { view: this.view, seed: this.seed };
  }

  #showNotice(name, isShown) {
    this.find(`[data-notice=${name}]`).hidden = !isShown;
  }

  #changeSeed() {
    // What was typed under an invalid number belongs to its correction, once that is canonical.
    if (this.#isSeedRejected) this.store.moveAnswers(this.seed, this.seedInput.value);
    this.#setSeed(this.seedInput.value);
  }

  #setSeed(seed) {
    this.seed = seed;
    this.#isSeedRejected = false;
    this.#grades = {};
    this.#openView(this.view);
  }

  #openView(view) {
    this.view = view;
    this.form.classList.add("outdated");
    this.find(".solution").hidden = true;
    this.find(".solution").open = false;
    this.#drawAnswers();
    this.#emitFrame();
    return this.#loadSheet();
  }

  #emitFrame() {
    this.root.dispatchEvent(new Event("frame", { bubbles: true }));
  }

  #saveAnswer({ name, value }) {
    this.store.updateAnswers(this.seed, { [name]: value });
    delete this.#grades[name];
    this.#drawAnswers();
  }

  #cancelRequest() {
    clearTimeout(this.#retryTimer);
    this.#request?.abort();
  }

  async #loadSheet() {
    this.#cancelRequest();
    const { signal } = (this.#request = new AbortController());
    const { seed, view } = this;
    const answers = this.store.readAnswers(seed);
    const limitedSignal = AbortSignal.any([signal, AbortSignal.timeout(SHEET_TIMEOUT_MS)]);
    const sheet = await this.source.fetchSheet({ seed, view, answers, signal: limitedSignal }).catch(() => null);
    if (signal.aborted) return;
    this.#showNotice("connection", !sheet);
    if (!sheet) return void (this.#retryTimer = setTimeout(() => this.#loadSheet(), SHEET_RETRY_MS));
    this.#isSeedRejected = sheet.seed === null;
    this.#showNotice("seed", this.#isSeedRejected);
    this.seedInput.ariaInvalid = this.find(".sheet").hidden = this.#isSeedRejected;
    if (this.#isSeedRejected) return;
    if (sheet.seed !== seed) {
      this.store.moveAnswers(seed, sheet.seed);
      this.seed = sheet.seed;
      this.#emitFrame();
      return this.#loadSheet();
    }
    this.store.writeLastLink(this.getLink());
    const current = this.store.readAnswers(seed);
    this.#grades = Object.fromEntries(Object.entries(sheet.grades).filter(([field]) => current[field] === answers[field]));
    this.#drawQuestion(sheet);
  }

  #drawQuestion({ question_html, solution_html }) {
    const focused = this.form.contains(document.activeElement) ? document.activeElement : null;
    const isNew = question_html && question_html !== this.#questionHtml;
    if (isNew) {
      this.#questionHtml = question_html;
      const [question, help] = createElement("div", { innerHTML: question_html }).children;
      this.form.replaceChildren(question);
      this.find(".exercise-help").replaceChildren(help);
    }
    this.form.classList.remove("outdated");
    this.find(".solution").hidden = !solution_html;
    this.find(".solution-locked").hidden = Boolean(solution_html);
    setHtml(this.find(".solution > div"), solution_html);
    this.#drawAnswers();
    // The student may be typing in the field that was just replaced.
    if (isNew && focused?.name) this.form.querySelector(`[name="${focused.name}"]`)?.focus();
  }

  #drawAnswers() {
    const answers = this.store.readAnswers(this.seed);
    this.#showNotice("storage", this.store.hasFailed);
    this.find(".exercise").hidden = this.view === SUMMARY_VIEW;
    this.find(".exercise-summary").hidden = this.view !== SUMMARY_VIEW;
    for (const fieldset of this.form.querySelectorAll("fieldset")) {
      const [typed = "", grade] = [answers[fieldset.dataset.field], this.#grades[fieldset.dataset.field]];
      for (const input of fieldset.querySelectorAll("input")) {
        if (input.type === "radio") input.checked = input.value === typed;
        else if (input.value !== typed) input.value = typed;
      }
      for (const step of fieldset.querySelectorAll("[data-letter]")) step.ariaPressed = typed.toUpperCase().includes(step.dataset.letter);
      setHtml(fieldset.querySelector(".feedback"), grade?.feedback_html ?? "");
      fieldset.querySelector(".feedback").dataset.verdict = grade?.verdict ?? "";
    }
    this.#drawSummary(answers);
  }

  #drawSummary(answers) {
    const verdicts = {};
    for (const { dataset, cells } of this.rows) {
      const typed = answers[dataset.field] ?? "";
      const verdict = this.#grades[dataset.field]?.verdict ?? (typed.trim() ? "unchecked" : "blank");
      (verdicts[dataset.question] ??= []).push(verdict);
      setText(cells[1], typed);
      setText(cells[2], this.find(".exercise-summary table").dataset[verdict]);
    }
    for (const tab of this.tabs) {
      tab.ariaCurrent = tab.dataset.open === this.view;
      if (tab.dataset.open === SUMMARY_VIEW) continue;
      tab.dataset.status = ["blank", "correct"].find((status) => verdicts[tab.dataset.open].every((verdict) => verdict === status)) ?? "started";
      setText(tab.lastElementChild, STATUS_SYMBOLS[tab.dataset.status]);
    }
    const score = this.find(".exercise-summary h2");
    setText(score, score.dataset.template.replace("{correct}", this.root.querySelectorAll("[data-status=correct]").length));
  }

  #downloadAnswers() {
    const table = this.find(".exercise-summary table");
    const [header, ...rows] = [...table.rows].map((row) => [...row.cells].map((cell) => cell.textContent));
    const lines = [
      [table.dataset.seedTitle, ...header],
      ...rows.map(([question, typed, verdict]) => [protectCsvCell(this.seed), question, protectCsvCell(typed), verdict]),
    ];
    // Excel needs the byte order mark to read UTF-8.
    saveFile(`risklab-answers-${this.seed}.csv`, `\ufeff${lines.map((cells) => `${cells.map(quoteCsvCell)}\r\n`).join("")}`, "text/csv");
  }

  #toggleLetter(letter) {
    const input = this.form.querySelector("input");
    const letters = input.value.toUpperCase();
    input.value = letters.includes(letter) ? letters.replaceAll(letter, "") : letters + letter;
    this.#saveAnswer(input);
  }

  async #goToView(view) {
    this.#showNotice("view", false);
    await this.#openView(view);
    const heading = this.find(".sheet > section:not([hidden]) h2");
    if (heading?.getBoundingClientRect().top < 0) heading.scrollIntoView();
  }

  #handleClick({ open, letter, action }) {
    if (open) this.#goToView(open);
    if (letter) this.#toggleLetter(letter);
    if (action === "next") this.#goToView(this.views[this.views.indexOf(this.view) + 1] ?? SUMMARY_VIEW);
    if (action === "download") this.#downloadAnswers();
    if (action === "clear-sheet") {
      this.store.clearAnswers(this.seed);
      this.#setSeed(this.seed);
    }
    if (action === "clear-all") {
      this.store.clearAll();
      this.open({});
    }
    if (action?.startsWith("clear")) this.find(".clear").open = false;
  }
}
