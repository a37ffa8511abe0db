// Every private plotly.js call. Plotly.react validates and restyles the whole figure, which takes
// longer than a screen frame, so a drag updates only what changed. Whatever is unusual falls back to
// the public call, and a browser test checks that the result equals a full redraw.

import { decodeArray } from "./arrays.js";
import { setAttribute } from "./dom.js";

// Plotly cuts a line where it is this many axis lengths outside the plot.
const MAX_AXIS_LENGTHS = 20;
// From this many circles, one path for them all is quicker than a node for each.
const MIN_MERGED_MARKERS = 200;
const PLOTLY_MARKUP = /[<&\n]/;

export function getCamera(plot) {
  return plot._fullLayout?.scene?._scene?.getCamera();
}

export function getTickLabelWidth(plot) {
  return plot._fullLayout.yaxis?._depth;
}

function recalculateTrace(plot, spec, index) {
  const { x, y, text, textposition, textfont, line, name, error_y } = (plot.data[index] = spec);
  const trace = Object.assign(plot._fullData[index], { x: decodeArray(x), y: decodeArray(y), name });
  trace._length = trace.x.length;
  if (text) Object.assign(trace, { text, textposition }).textfont.color = textfont.color;
  if (trace.line) Object.assign(trace.line, line);
  const { t } = plot.calcdata[index][0];
  plot.calcdata[index] = trace._module.calc(plot, trace);
  Object.assign(plot.calcdata[index][0], { t, trace });
  if (!error_y) return;
  trace.error_y.array = decodeArray(error_y.array);
  plot.calcdata[index].forEach((point, pointIndex) => {
    const error = trace.error_y.array[pointIndex] ?? NaN;
    if (Number.isFinite(point.y + error)) Object.assign(point, { ys: point.y - error, yh: point.y + error });
  });
}

// Returns one SVG path for each run of points between gaps, or null if Plotly would cut the line.
function formatPaths(points, { xaxis, yaxis }) {
  const paths = [];
  let path = "";
  for (const point of [...points, {}]) {
    if (point.x === undefined) {
      if (path) paths.push(path);
      path = "";
      continue;
    }
    const [x, y] = [xaxis.c2p(point.x), yaxis.c2p(point.y)];
    if (!(Math.abs(x) <= MAX_AXIS_LENGTHS * xaxis._length && Math.abs(y) <= MAX_AXIS_LENGTHS * yaxis._length)) return null;
    path += `${path ? "L" : "M"}${x},${y}`;
  }
  return paths;
}

// Gives each value to one of the nodes, which are alike, adding or removing nodes as necessary.
function assignToNodes(nodeList, attribute, values) {
  const nodes = [...nodeList];
  if (!nodes.length) return !values.length;
  for (const node of nodes.splice(values.length)) node.remove();
  values.forEach((value, index) => setAttribute(nodes[index] ?? nodes[0].parentNode.appendChild(nodes[0].cloneNode()), attribute, value));
  return true;
}

function moveLines(group, points, fullLayout) {
  const { line, mode, fill } = points[0].trace;
  const paths = !line.simplify && line.shape === "linear" && formatPaths(points, fullLayout);
  if (!paths?.length) return false;
  if (fill === "toself") setAttribute(group.querySelector(".js-fill"), "d", `${paths.join("Z")}Z`);
  return !mode.includes("lines") || assignToNodes(group.querySelectorAll(".js-line"), "d", paths);
}

// Plotly hides a point that is outside the axes.
function arePointsShown(group, points, { xaxis, yaxis }) {
  return !group.querySelector("[display]") && points.every((point) => xaxis.isPtWithinRange(point) && yaxis.isPtWithinRange(point));
}

function moveMarkers(group, allPoints, { xaxis, yaxis }) {
  const points = allPoints.filter(({ x }) => x !== undefined);
  const { symbol, size } = allPoints[0].trace.marker;
  if (Array.isArray(symbol) || !arePointsShown(group, points, { xaxis, yaxis })) return false;
  if (symbol === "circle" && allPoints.length >= MIN_MERGED_MARKERS) {
    const arcs = `m${size / 2},0a1,1 0 0,1 ${-size},0a1,1 0 0,1 ${size},0`; // SVG enlarges a radius that is too small
    const path = points.map(({ x, y }) => `M${xaxis.c2p(x)},${yaxis.c2p(y)}${arcs}`).join("");
    group.querySelector(".point")?.removeAttribute("transform");
    return assignToNodes(group.querySelectorAll(".point"), "d", [path]);
  }
  if (group.querySelector(".point:not([transform])")) return false; // they were merged
  const transforms = points.map(({ x, y }) => `translate(${xaxis.c2p(x)},${yaxis.c2p(y)})`);
  return assignToNodes(group.querySelectorAll(".point"), "transform", transforms);
}

function moveLabels(group, points, { xaxis, yaxis }) {
  const nodes = group.querySelectorAll("text");
  if (nodes.length !== points.length || !arePointsShown(group, points, { xaxis, yaxis })) return false;
  return points.every(({ x, y, tx: text }, index) => {
    const node = nodes[index];
    if (node.dataset.unformatted !== text) {
      if (PLOTLY_MARKUP.test(text)) return false;
      node.textContent = node.dataset.unformatted = text;
    }
    for (const positioned of [node, ...node.querySelectorAll(".line")]) {
      setAttribute(positioned, "x", xaxis.c2p(x));
      setAttribute(positioned, "y", yaxis.c2p(y));
    }
    return true;
  });
}

// Moves the SVG nodes that Plotly drew. Returns false if it takes more than that.
function moveNodes(plot, index) {
  const points = plot.calcdata[index];
  const { uid, mode, fill, error_y } = points[0].trace;
  const group = plot.querySelector(`.trace${uid}`);
  const movers = [(mode.includes("lines") || fill !== "none") && moveLines, mode.includes("markers") && moveMarkers, mode === "text" && moveLabels];
  return !error_y?.visible && movers.every((move) => !move || move(group, points, plot._fullLayout));
}

function redrawTraces(plot, indices) {
  plot._fullLayout._basePlotModules[0].plot(plot, indices, { duration: 0 });
  // That call moves the redrawn traces to the back, so restore the order.
  const layer = plot.querySelector(".scatterlayer");
  const getTraceIndex = (node) => node.__data__[0].trace.index;
  const ordered = [...layer.children].sort((a, b) => getTraceIndex(a) - getTraceIndex(b));
  ordered.forEach((node, index) => layer.children[index] === node || layer.insertBefore(node, layer.children[index]));
}

// This redraws every trace, and leaves the axis titles where they are.
function rescaleAxes(plot, layout, names) {
  for (const name of names) {
    const { tickvals, ticktext } = layout[name];
    if (tickvals) for (const axes of [plot.layout, plot._fullLayout]) Object.assign(axes[name], { tickvals, ticktext });
  }
  Plotly.relayout(plot, Object.fromEntries(names.map((name) => [`${name}.range`, layout[name].range])));
}

// Splits a figure into JSON strings, by what a change to each part costs.
export function describeFigure(data, { xaxis, yaxis, ...layout }) {
  const axes = Object.entries({ xaxis, yaxis }).filter(([, axis]) => axis);
  const fixedAxes = axes.map(([, { range, tickvals, ticktext, ...rest }]) => [rest, Boolean(tickvals)]);
  const fixedTraces = data.map(({ x, y, text, name, textposition, textfont, line, error_y, ...rest }) => [rest, line?.shape, error_y?.color]);
  return {
    points: data.map(({ x, y, text, name, error_y }) => JSON.stringify([x, y, text, name, error_y])),
    styles: data.map(({ textposition, textfont, line }) => JSON.stringify([textposition, textfont, line])),
    axes: Object.fromEntries(axes.map(([name, axis]) => [name, JSON.stringify(axis)])),
    structure: JSON.stringify([layout, fixedAxes, fixedTraces]),
  };
}

// `previous` and `next` are from describeFigure. Returns false if the figure needs Plotly.react.
export function updateInPlace(plot, { data, layout }, previous, next) {
  if (previous?.structure !== next.structure) return false;
  const isRestyled = (index) => previous.styles[index] !== next.styles[index];
  const indices = [...data.keys()].filter((index) => isRestyled(index) || previous.points[index] !== next.points[index]);
  const axisNames = Object.keys(next.axes).filter((name) => previous.axes[name] !== next.axes[name]);
  const isMovable = (index) => data[index].type === "scatter" && data[index].x?.length !== 0 && plot._fullData[index].visible === true;
  // Equal scales and automatic margins change the plot area along with the range.
  const hasFixedArea = !layout.yaxis?.scaleanchor && !layout.yaxis?.automargin;
  if (!indices.every(isMovable) || (axisNames.length && !hasFixedArea)) return false;
  for (const index of indices) recalculateTrace(plot, data[index], index);
  if (axisNames.length) {
    rescaleAxes(plot, layout, axisNames);
    return getTickLabelWidth(plot) <= plot.tickLabelWidth + 1; // or else they may reach the title
  }
  const remaining = indices.filter((index) => isRestyled(index) || !moveNodes(plot, index));
  if (remaining.length) redrawTraces(plot, remaining);
  return true;
}
