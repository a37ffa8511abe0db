// The host in an exported site. A page opened from file:// cannot fetch, so data arrives in scripts.

import { createElement } from "./dom.js";
import { FramePack } from "./frame-pack.js";
import { Page } from "./page.js";
import { ASSETS_URL } from "./plotly-adapter.js";
import { StaticSheetSource } from "./sheet-sources.js";
import { escapeHtml, overlayPinnedFrame } from "./static-pin.js";

// Single precision holds this many digits of any number that is not smaller than this.
const CSV_DIGITS = 7;
const CSV_MIN_MAGNITUDE = 1.2e-38;

function formatCsvNumber(value) {
  if (!Number.isFinite(value)) return { Infinity: "inf", "-Infinity": "-inf" }[value] ?? "";
  return String(Math.abs(value) < CSV_MIN_MAGNITUDE ? 0 : Number(value.toPrecision(CSV_DIGITS)));
}

// As Plot.list_rows does, this skips the points at which NaN breaks a line.
function formatCsv(table, pack) {
  if (typeof table === "string") return table;
  const rows = table.series.flatMap(({ cells, columns, error }) => {
    const [arrays, errors] = [columns.map((column) => pack.getArray(column)), error && pack.getArray(error)];
    return [...arrays[0].keys()]
      .filter((index) => !arrays.some((array) => Number.isNaN(array[index])))
      .map((index) => `${[...cells, ...[...arrays, errors].map((array) => formatCsvNumber(array?.[index]))]}\r\n`);
  });
  return table.header + rows.join("");
}

export class StaticFrameSource {
  #packs = {};
  #loading = {};
  #printedFrames = {};

  constructor(host) {
    const { labels, pinnedColour } = document.documentElement.dataset;
    Object.assign(this, { host, style: { labels: JSON.parse(labels), colour: pinnedColour } });
  }

  async fetchFrame(request) {
    const { page, view } = request;
    const name = `frames/${page}.${view}`;
    this.#packs[name] ??= await (this.#loading[name] ??= this.#loadPack(name, page));
    return this.#composeFrame(this.#packs[name], request);
  }

  async #loadPack(name, page) {
    try {
      const loadingPack = this.host.loadData(name);
      // Only printing needs these, and it reports each one that is missing.
      const loadingPrinted = this.#printedFrames[page] ?? this.host.loadData(`frames/${page}`).catch(() => null);
      const pack = await FramePack.unpack(await loadingPack);
      this.#printedFrames[page] = await loadingPrinted;
      return pack;
    } finally {
      delete this.#loading[name];
    }
  }

  // A view that has not been opened has only the frame at its defaults.
  readFrameNow(request) {
    const pack = this.#packs[`frames/${request.page}.${request.view}`];
    return pack ? this.#composeFrame(pack, request) : (this.#printedFrames[request.page]?.[request.view] ?? null);
  }

  #composeFrame(pack, { view, query, csvName, isLink }) {
    const isGuessing = ["true", "1"].includes(query.guess?.toLowerCase());
    const pinnedKeys = Object.keys(pack.defaults).filter((key) => `pin.${key}` in query);
    const { row, isExact } = pack.findNearestRow(query);
    // Without WebGL the figure is the contours, while the link keeps what was asked for.
    const drawnRow = query.webgl === "false" ? pack.findNearestRow({ ...row.choices, contour: "true" }).row : row;
    const frame = pack.readFrame(row, { isGuessing });
    if (drawnRow !== row) {
      const { blocks, tables, readout_html, notices_html } = pack.readFrame(drawnRow, { isGuessing });
      Object.assign(frame, { blocks, tables, readout_html, notices_html });
    }
    const modes = isGuessing ? { guess: "true" } : {};
    for (const key of pinnedKeys) modes[`pin.${key}`] = query[`pin.${key}`];
    let isPinExact = true;
    if (pinnedKeys.length && pack.isPinnable) {
      const match = pack.findNearestRow(Object.fromEntries(pinnedKeys.map((key) => [key, query[`pin.${key}`]])));
      const pinned = pack.readFrame(match.row);
      isPinExact = match.isExact;
      for (const key of isPinExact ? pinnedKeys : Object.keys(pack.defaults)) modes[`pin.${key}`] = pinned.share_link[key];
      if (!frame.isGuess) overlayPinnedFrame(frame, pinned, pack.names, this.style);
    }
    if (isLink && !(isExact && isPinExact && (query.view ?? view) === view)) {
      frame.notices_html.unshift(escapeHtml(this.style.labels["static.nearest"]));
    }
    for (const name of ["choices", "link", "share_link"]) frame[name] = { ...frame[name], ...modes };
    const table = frame.tables[frame.blocks.findIndex(({ name }) => name === csvName)];
    return { ...frame, csv: table ? formatCsv(table, pack) : null };
  }
}

export class StaticHost {
  #receivers = new Map();

  constructor() {
    addEventListener("DOMContentLoaded", () => this.#openDocument());
  }

  #openDocument() {
    const root = document.querySelector("body > .site:not(.lecture)");
    if (root) this.page = new Page(root, this);
  }

  createFrameSource() {
    return new StaticFrameSource(this);
  }

  createSheetSource(lang, options) {
    return new StaticSheetSource(this, options);
  }

  // Each sample's frames are stored as those of a page of its own.
  createDataClient() {
    const source = this.createFrameSource();
    return {
      submit: async ({ sample }) => {
        const messages = Object.values(await this.loadData("frames/your_data"));
        return messages.find((message) => message.sample === sample) ?? messages[0];
      },
      createFrameSource: ({ frameQuery }) => ({
        readFrameNow: (request) => source.readFrameNow({ ...request, ...frameQuery }),
        fetchFrame: (request) => source.fetchFrame({ ...request, ...frameQuery }),
      }),
    };
  }

  ownsAddress() {
    return true;
  }

  navigate(url) {
    location.assign(url);
  }

  // Resolves to what Site.add_data stored under `name`.
  loadData(name) {
    if (!this.#receivers.has(name)) {
      const receiver = Promise.withResolvers();
      // A script that was loaded has called receiveData, unless it is damaged.
      const finish = () => {
        script.remove();
        this.#receivers.delete(name);
        receiver.reject(new Error(`${name}.js did not load`));
      };
      const script = createElement("script", { src: new URL(`${name}.js`, ASSETS_URL), onload: finish, onerror: finish });
      this.#receivers.set(name, receiver);
      document.head.append(script);
    }
    return this.#receivers.get(name).promise;
  }

  receiveData(name, json) {
    this.#receivers.get(name).resolve(JSON.parse(json));
  }
}
