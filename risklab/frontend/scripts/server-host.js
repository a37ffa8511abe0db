// The host on a server. Frames come from GET /frame, and Streamlit delivers the pages after the first.

import { ServerDataClient } from "./data-client.js";
import { dataState } from "./data-form.js";
import { createElement, parseQuery } from "./dom.js";
import { Page } from "./page.js";
import { ASSETS_URL, loadPlotly } from "./plotly-adapter.js";
import { ServerSheetSource } from "./sheet-sources.js";

// If Streamlit has not delivered a page by then, the browser loads it.
const NAVIGATION_TIMEOUT_MS = 8000;
// Starting Streamlit occupies the browser, so it waits for the first figure and for the end of a drag.
const STREAMLIT_DELAY_MS = 400;
// How long printing waits for one view's simulation.
const PRINT_TIMEOUT_MS = 15_000;
// The simulation queue takes clients in turn. crypto.randomUUID does not exist over plain HTTP.
export const CLIENT_ID = crypto.getRandomValues(new BigUint64Array(2)).join("-");

export function formatServerUrl(path, query) {
  return new URL(`../../${path}?${new URLSearchParams(query)}`, ASSETS_URL);
}

export function makeStatusError({ url, status }) {
  return Object.assign(new Error(`${url} answered with status ${status}`), { status });
}

export class ServerFrameSource {
  constructor(lang, headers = {}) {
    this.lang = lang;
    this.headers = { "X-Client-Id": CLIENT_ID, ...headers };
  }

  #formatFrameUrl({ page, view, query, csvName }) {
    return formatServerUrl(`frame/${page.replaceAll("_", "-")}/${view}`, { ...query, lang: this.lang, ...(csvName && { csv: csvName }) });
  }

  // Blocks until the frame is final, because printing cannot wait for a promise.
  readFrameNow(request) {
    const deadline = performance.now() + PRINT_TIMEOUT_MS;
    try {
      while (true) {
        const xhr = new XMLHttpRequest();
        xhr.open("GET", this.#formatFrameUrl(request), false);
        for (const header of Object.entries(this.headers)) xhr.setRequestHeader(...header);
        xhr.send();
        const frame = JSON.parse(xhr.responseText);
        const pollTime = performance.now() + frame.poll_ms;
        if (!frame.poll_ms || pollTime > deadline) return frame;
        while (performance.now() < pollTime);
      }
    } catch {
      return null;
    }
  }

  async fetchFrame({ defersStudies, signal, ...request }) {
    const url = this.#formatFrameUrl(request);
    const headers = { ...this.headers, ...(defersStudies && { "X-Defer-Studies": "true" }) };
    const response = await fetch(url, { headers, signal, cache: "no-store" });
    if (!response.ok) throw makeStatusError(response);
    return response.json();
  }
}

export class ServerHost {
  page = null;
  #hasStreamlitRun = false;
  #pathname = null;
  #timer = null;

  constructor() {
    addEventListener("popstate", () => this.#handleAddressChange());
    addEventListener("DOMContentLoaded", () => this.#openDocument());
  }

  createFrameSource(lang) {
    return new ServerFrameSource(lang);
  }

  createDataClient(lang) {
    return new ServerDataClient(lang);
  }

  createSheetSource(lang) {
    return new ServerSheetSource(lang);
  }

  // False while the address names a page that has yet to arrive.
  ownsAddress(page) {
    return location.pathname === this.#pathname && [undefined, page.lang].includes(parseQuery(location.search).lang);
  }

  // Streamlit runs the page that the address names whenever the history changes.
  navigate(url) {
    if (!this.#awaitsStreamlit()) return location.assign(url);
    history.pushState(null, "", url);
    dispatchEvent(new PopStateEvent("popstate"));
  }

  #handleAddressChange() {
    clearTimeout(this.#timer);
    if (!this.page) return;
    if (this.ownsAddress(this.page)) return this.page.openAddress();
    this.#timer = setTimeout(() => location.reload(), this.#awaitsStreamlit() ? NAVIGATION_TIMEOUT_MS : 0);
  }

  // Loading a document is quicker than waiting for Streamlit to start, but discards an upload.
  #awaitsStreamlit() {
    return this.isStreamlitConnected() || (!this.#hasStreamlitRun && Boolean(dataState.upload));
  }

  isStreamlitConnected() {
    return this.#hasStreamlitRun && Boolean(document.querySelector("[data-test-connection-state=CONNECTED]"));
  }

  #openDocument() {
    const entry = document.querySelector("#streamlit-entry");
    if (!entry) return;
    this.#openPage(document.querySelector("body > .site"));
    const startStreamlit = () => {
      if (document.querySelector("input:active")) return setTimeout(startStreamlit, STREAMLIT_DELAY_MS);
      // Its global styles would shift the page.
      new MutationObserver(() => {
        for (const style of document.querySelectorAll("style[data-emotion]:not([media])")) style.media = "not all";
      }).observe(document.head, { childList: true });
      document.head.append(document.importNode(entry.content, true));
    };
    loadPlotly().catch(() => {}).then(() => setTimeout(startStreamlit, STREAMLIT_DELAY_MS));
  }

  // Streamlit calls this. The page lives outside its tree, so that it outlasts the loss of its session.
  showPage({ html, path, lang }) {
    const isFirstRun = !this.#hasStreamlitRun;
    this.#hasStreamlitRun = true;
    const isAddressedPath = location.pathname.replace(/\/$/, "") === path.replace(/\/$/, "");
    if (!isAddressedPath || (isFirstRun && lang !== parseQuery(location.search).lang)) {
      if (isFirstRun) dispatchEvent(new PopStateEvent("popstate")); // the address changed as it started
      return;
    }
    clearTimeout(this.#timer);
    const isOtherPath = location.pathname !== this.#pathname;
    if (!isOtherPath && lang === this.page.lang) return;
    this.page.close();
    const root = createElement("div", { innerHTML: html }).firstElementChild;
    this.page.root.replaceWith(root);
    if (isOtherPath) scrollTo(0, 0);
    this.#openPage(root);
  }

  #openPage(root) {
    const url = new URL(location.href);
    url.searchParams.set("lang", root.lang);
    history.replaceState(history.state, "", url);
    this.#pathname = location.pathname;
    this.page = new Page(root, this);
  }
}
