// Typed answers, by seed and field, in localStorage. Where storage is forbidden they stay in memory.

import { readStorage, writeStorage } from "./dom.js";

// The first release kept {answers: {seed: {question: typed}}} in sessionStorage under this key.
const SESSION_ANSWERS_KEY = "risklab-answers";
const UNSAVED_ITEMS = new Map();

function parseStringRecord(json) {
  try {
    return Object.fromEntries(Object.entries(JSON.parse(json)).filter(([, value]) => typeof value === "string"));
  } catch {
    return {};
  }
}

export class AnswerStore {
  hasFailed = false;

  constructor(prefix) {
    this.prefix = prefix;
  }

  // Every access reads storage again, so that two tabs do not overwrite each other's answers.
  #readItem(name) {
    return parseStringRecord(UNSAVED_ITEMS.get(this.prefix + name) ?? readStorage(this.prefix + name));
  }

  #writeItem(name, record) {
    const [key, json] = [this.prefix + name, JSON.stringify(record)];
    this.hasFailed = !writeStorage(key, json);
    if (this.hasFailed) UNSAVED_ITEMS.set(key, json);
    else UNSAVED_ITEMS.delete(key);
  }

  #removeItems(isMatch) {
    for (const key of [...UNSAVED_ITEMS.keys()].filter(isMatch)) UNSAVED_ITEMS.delete(key);
    try {
      for (const key of Object.keys(localStorage).filter(isMatch)) localStorage.removeItem(key);
    } catch {
      // Storage is forbidden, so it holds nothing.
    }
  }

  readAnswers(seed) {
    return this.#readItem(`sheet:${seed}`);
  }

  updateAnswers(seed, answers) {
    this.#writeItem(`sheet:${seed}`, { ...this.readAnswers(seed), ...answers });
  }

  // Returns whether there was anything to move.
  moveAnswers(fromSeed, toSeed) {
    const answers = this.readAnswers(fromSeed);
    if (fromSeed === toSeed || !Object.keys(answers).length) return false;
    this.updateAnswers(toSeed, answers);
    this.clearAnswers(fromSeed);
    return true;
  }

  clearAnswers(seed) {
    this.#removeItems((key) => key === `${this.prefix}sheet:${seed}`);
  }

  clearAll() {
    this.#removeItems((key) => key.startsWith(this.prefix));
  }

  readLastLink() {
    return this.#readItem("link");
  }

  writeLastLink(link) {
    this.#writeItem("link", link);
  }

  importSessionAnswers() {
    try {
      for (const [seed, answers] of Object.entries(JSON.parse(sessionStorage.getItem(SESSION_ANSWERS_KEY)).answers)) {
        this.updateAnswers(seed, { ...answers, ...this.readAnswers(seed) });
        if (this.hasFailed) return;
      }
      sessionStorage.removeItem(SESSION_ANSWERS_KEY);
    } catch {
      // There are none, or storage is forbidden.
    }
  }
}
