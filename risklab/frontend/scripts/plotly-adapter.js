// Loads plotly.js, and draws and saves figures with it.

import { createElement } from "./dom.js";
import { describeFigure, getCamera, getTickLabelWidth, updateInPlace } from "./plotly-internals.js";

export const ASSETS_URL = new URL(".", document.currentScript.src);
const PLOTLY_CONFIG = { displayModeBar: false, showSendToCloud: false, scrollZoom: false };
const IMAGE_SIZE = { width: 1000, height: 640 };
let plotlyPromise = null;

// After a failure, the next call requests the script again.
export function loadPlotly() {
  return (plotlyPromise ??= new Promise((onload, reject) => {
    const onerror = () => {
      plotlyPromise = null;
      script.remove();
      reject(new Error("plotly.min.js did not load"));
    };
    const script = createElement("script", { src: new URL("plotly.min.js", ASSETS_URL), onload, onerror });
    document.head.append(script);
  }));
}

// Plotly fits a 3-D scene to the height of its box alone, and would cut off the sides of a narrow one.
function fitScene({ scene, meta }, widthToHeight) {
  const scale = Math.min(1, widthToHeight / meta.width_to_height);
  const lengths = Object.entries(scene.aspectratio).map(([axis, length]) => [axis, length * scale]);
  return { ...scene, aspectratio: Object.fromEntries(lengths) };
}

function fitLayout(layout, { fontSize, fontFamily, width, height }) {
  const scale = fontSize / layout.font.size;
  const margin = Object.fromEntries(Object.entries(layout.margin).map(([side, pixels]) => [side, pixels * scale]));
  const font = { ...layout.font, size: fontSize, family: fontFamily };
  return { ...layout, font, margin, width, height, ...(layout.scene && { scene: fitScene(layout, width / height) }) };
}

// `box` has the plot's size and font. The camera is kept until `cameraRevision` changes.
export function drawPlot(plot, { data, layout }, box, cameraRevision) {
  layout = { ...fitLayout(layout, box), uirevision: `revision ${cameraRevision}` };
  const previous = plot.drawn;
  plot.drawn = { cameraRevision, ...describeFigure(data, layout) };
  try {
    if (updateInPlace(plot, { data, layout }, previous, plot.drawn)) return;
  } catch (error) {
    console.warn("Falling back to Plotly.react", error);
  }
  if (data.some(({ type }) => type !== "scatter")) {
    Plotly.registerOtherTraces?.(); // see frontend/plotly_bundle.py
    delete Plotly.registerOtherTraces;
  }
  const camera = layout.scene && previous?.cameraRevision === cameraRevision && getCamera(plot);
  if (camera) layout.scene = { ...layout.scene, camera };
  // Plotly skips its drawing if nothing differs from what it holds, which an update in place may have set.
  Plotly.react(plot, data, { ...layout, datarevision: plot.layout?.datarevision + 1 || 1 }, PLOTLY_CONFIG);
  plot.tickLabelWidth = getTickLabelWidth(plot);
}

export function purgePlot(plot) {
  if (plot.drawn) Plotly.purge(plot);
}

export function saveImage(plot, block, format) {
  const title = { text: block.title, subtitle: { text: block.key }, font: { size: 20 } };
  const layout = { ...plot.layout, title, margin: { ...plot.layout.margin, t: 95 } };
  if (layout.scene) layout.scene = { ...layout.scene, aspectratio: block.layout.scene.aspectratio, camera: getCamera(plot) };
  const options = { format, filename: block.name, scale: format === "png" ? 2 : 1, ...IMAGE_SIZE };
  return Plotly.downloadImage({ data: plot.data, layout }, options);
}
