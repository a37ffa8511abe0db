// Draws a frame's figures and tables. It holds no mathematics and no sentences.

import { createElement, setHtml, setText } from "./dom.js";
import { drawPlot, loadPlotly, purgePlot, saveImage } from "./plotly-adapter.js";

const DIMMED_OPACITY = 0.18;
const DIMMED_ALPHA = "50";
const PLOTLY_RETRY_MS = 1500;

function styleTraces(data, step, lineScale) {
  const isChosen = (meta) => meta?.steps?.includes(step);
  const hasStep = data.some((trace) => isChosen(trace.meta));
  const isDimmed = (meta) => hasStep && meta?.steps && !isChosen(meta);
  return data.map((trace) => {
    const styled = { ...trace, ...(isDimmed(trace.meta) && { opacity: DIMMED_OPACITY }) };
    if (trace.line?.width) styled.line = { ...trace.line, width: trace.line.width * lineScale * (isChosen(trace.meta) ? 1.4 : 1) };
    if (trace.meta?.labels) {
      const color = trace.textfont.color.map((colour, index) => colour + (isDimmed(trace.meta.labels[index]) ? DIMMED_ALPHA : ""));
      styled.textfont = { ...trace.textfont, color };
    }
    return styled;
  });
}

function measurePlot(plot) {
  const style = getComputedStyle(plot);
  return {
    fontSize: parseFloat(style.fontSize),
    fontFamily: style.fontFamily,
    lineScale: parseFloat(style.getPropertyValue("--line-scale")) || 1,
    isDark: style.colorScheme === "dark",
    width: plot.clientWidth,
    height: plot.clientHeight,
  };
}

export class Stage {
  blocks = [];
  step = 0;
  cameraRevision = 0;
  #figures = new Map();
  #isScheduled = false;

  // onBeforeDraw() runs in the same animation frame as the drawing, so that the page is laid out once.
  constructor(grid, { signal, onCsvRequest, onBeforeDraw }) {
    Object.assign(this, { grid, signal, onCsvRequest, onBeforeDraw, darkColours: JSON.parse(grid.dataset.darkColours) });
    this.resizeObserver = new ResizeObserver(() => this.remeasure());
    addEventListener("themechange", () => this.remeasure(), { signal });
    signal.addEventListener("abort", () => this.#replaceFigures([]));
  }

  remeasure() {
    for (const figure of this.#figures.values()) figure.box = null;
    this.scheduleDraw();
  }

  // Frames that arrive faster than the screen's rate are skipped.
  scheduleDraw() {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    requestAnimationFrame(() => {
      this.#isScheduled = false;
      if (!this.signal.aborted) this.onBeforeDraw?.();
      this.draw();
    });
  }

  draw() {
    if (this.signal.aborted) return;
    const figureIds = this.blocks.map(getFigureId);
    if (figureIds.join() !== [...this.#figures.keys()].join()) this.#replaceFigures(this.blocks);
    for (const block of this.blocks) this.#updateText(this.#figures.get(getFigureId(block)), block);
    const plots = [...this.#figures.values()].filter(({ block }) => block.layout);
    if (plots.length && !window.Plotly) {
      loadPlotly().then(
        () => this.scheduleDraw(),
        () => setTimeout(() => this.scheduleDraw(), PLOTLY_RETRY_MS),
      );
      return;
    }
    for (const figure of plots) figure.box ??= measurePlot(figure.body); // measuring forces a layout
    for (const { body, block, box } of plots.filter(({ box }) => box.width && box.height)) {
      const spec = { data: styleTraces(block.data, this.step, box.lineScale), layout: block.layout };
      drawPlot(body, box.isDark ? this.#recolour(spec) : spec, box, this.cameraRevision);
    }
    this.grid.dispatchEvent(new Event("draw", { bubbles: true }));
  }

  #recolour(spec) {
    return JSON.parse(JSON.stringify(spec).replace(/#[0-9a-f]{6}/g, (colour) => this.darkColours[colour] ?? colour));
  }

  #updateText(figure, block) {
    setText(figure.title, block.title);
    setText(figure.key, block.key ?? "");
    if (figure.block?.title !== block.title || figure.block.alt !== block.alt) {
      figure.body.ariaLabel = block.alt ?? block.title;
      const action = this.grid.dataset.downloadLabel;
      for (const button of figure.buttons) button.ariaLabel = `${button.textContent} ${action}: ${block.title}`;
    }
    if (!block.layout) setHtml(figure.body, block.table_html);
    figure.block = block;
  }

  #createFigure({ name, layout }) {
    const createButton = (format) =>
      createElement("button", {
        textContent: format.toUpperCase(),
        onclick: () => (format === "csv" ? this.onCsvRequest(name) : saveImage(body, figure.block, format)),
      });
    const title = createElement("figcaption");
    const body = createElement("div", layout ? { className: "plot", role: "img" } : { className: "tables", role: "group", tabIndex: 0 });
    const key = createElement("small");
    const buttons = (layout ? ["csv", "svg", "png"] : ["csv"]).map(createButton);
    const footer = createElement("div", { className: "figure-footer" }, key, createElement("span", {}, ...buttons));
    const element = createElement("figure", { className: layout ? "" : "wide" }, title, body, footer);
    element.dataset.name = name;
    if (layout) this.resizeObserver.observe(body);
    const figure = { element, title, body, key, buttons };
    return figure;
  }

  #replaceFigures(blocks) {
    const previous = this.#figures;
    this.#figures = new Map(blocks.map((block) => [getFigureId(block), previous.get(getFigureId(block)) ?? this.#createFigure(block)]));
    for (const [id, { body }] of previous) {
      if (this.#figures.has(id)) continue;
      this.resizeObserver.unobserve(body);
      purgePlot(body);
    }
    this.grid.replaceChildren(...[...this.#figures.values()].map((figure) => figure.element));
    this.grid.dataset.plots = blocks.filter((block) => block.layout).length;
    this.grid.dataset.tables = blocks.filter((block) => !block.layout).length;
  }
}

function getFigureId(block) {
  return `${block.layout ? "plot" : "table"} ${block.name}`;
}
