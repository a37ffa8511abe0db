// A sheet source has a `store`, and fetchSheet({seed, view, answers, signal}), which resolves to a
// SheetMessage of risklab/exercises/page.py.

import { AnswerStore } from "./answer-store.js";
import { decompress } from "./frame-pack.js";
import { formatServerUrl } from "./server-host.js";

export class ServerSheetSource {
  store = new AnswerStore("risklab-exercises:");

  constructor(lang) {
    this.lang = lang;
    this.store.importSessionAnswers();
  }

  async fetchSheet({ seed, view, answers, signal }) {
    const fields = Object.entries(answers).map(([field, typed]) => [`answer.${field}`, typed]);
    const url = formatServerUrl("exercises/sheet", [...Object.entries({ seed, view, lang: this.lang }), ...fields]);
    const response = await fetch(url, { signal, cache: "no-store" });
    if (!response.ok) throw new Error(`${url.pathname} answered with status ${response.status}`);
    return response.json();
  }
}

// Looks answers up in the rules that risklab/export/exercises.py precomputed.
export class StaticSheetSource {
  // A seed has other numbers here than on a server, which may share this origin.
  store = new AnswerStore("risklab-offline-exercises:");
  #sheets = new Map();

  constructor(host, { sheetCount, maxSeedLength }) {
    Object.assign(this, { host, sheetCount, maxSeedLength });
  }

  async #loadSheet(index) {
    if (!this.#sheets.has(index)) {
      const bytes = await decompress(await this.host.loadData(`exercises/${index}`));
      this.#sheets.set(index, await new Response(bytes).json());
    }
    return this.#sheets.get(index);
  }

  async fetchSheet({ seed: typedSeed, view, answers }) {
    const seed = typedSeed.normalize("NFKC").trim().replace(/(?<=\w)[- ](?=\w)/g, "").toUpperCase().replace(/^0+(?=\d+$)/, "");
    if (!/^[A-Z]*\d[A-Z\d]*$/.test(seed) || seed.length > this.maxSeedLength) return { seed: null, grades: {} };
    const { questions, fields, unreadable } = await this.#loadSheet(seed.replace(/\D/g, "").slice(-2) % this.sheetCount);
    const answered = Object.keys(fields).filter((field) => answers[field]?.trim());
    const grades = Object.fromEntries(answered.map((field) => [field, findRule(fields[field], answers[field]) ?? unreadable]));
    const { question_html = "", solution_html = "" } = questions[view] ?? {};
    const isAttempted = answered.some((field) => fields[field].question === view && grades[field].verdict !== "unreadable");
    return { seed, grades, question_html, solution_html: isAttempted ? solution_html : "" };
  }
}

function findRule({ is_numeric, rules }, typed) {
  if (!is_numeric) {
    const labels = typed.normalize("NFKC").toUpperCase().replace(/[^A-Z\d]/g, "");
    return rules.find(({ pattern }) => new RegExp(pattern).test(labels));
  }
  // Normalisation would turn 10² into 102.
  const value = /\p{No}/u.test(typed) ? NaN : Number(typed.normalize("NFKC").replaceAll("−", "-"));
  return Number.isFinite(value) ? rules.find(({ interval }) => !interval || (interval[0] <= value && value <= interval[1])) : null;
}
