// Draws one precomputed frame under another, as Chart.compare_with does on the server. A frame for
// every pair of settings would be too many to precompute. A browser test compares the two results.

import { decodeArray } from "./arrays.js";

const PINNED_LINE_WIDTHS = { lines: 6, other: 1.5 };

function widenAxis(axis, other) {
  const isComparable = axis.type === other.type && (axis.type === "log" || String(axis.ticktext) === String(other.ticktext));
  if (!isComparable) return axis;
  const range = [Math.min(axis.range[0], other.range[0]), Math.max(axis.range[1], other.range[1])];
  const [wider, narrower] = [axis, other].sort((a, b) => b.range[1] - b.range[0] - (a.range[1] - a.range[0]));
  if (axis.type !== "log") return { ...axis, range };
  const isOutside = (tick) => Math.log10(tick) < wider.range[0] - 0.5 || Math.log10(tick) > wider.range[1] + 0.5;
  const addTicks = (key) => [...wider[key], ...narrower[key].filter((_, index) => isOutside(narrower.tickvals[index]))];
  return { ...axis, range, tickvals: addTicks("tickvals"), ticktext: addTicks("ticktext") };
}

// A guide that spans the old axis spans the new one.
function extendGuides(data, letter, oldAxis, newAxis) {
  const [oldEnds, newEnds] = [oldAxis, newAxis].map(({ type, range }) => range.map((end) => (type === "log" ? 10 ** end : end)));
  const findEnd = (value) => oldEnds.findIndex((end) => Math.abs(value - end) <= 1e-6 * Math.abs(end));
  for (const trace of data.filter((each) => each[letter] && each.mode !== "text")) {
    const ends = Array.from(decodeArray(trace[letter]), findEnd);
    if (ends.includes(0) && ends.includes(1) && !ends.includes(-1)) trace[letter] = ends.map((end) => newEnds[end]);
  }
}

function overlayBlock(block, table, pinnedBlock, pinnedTable, { labels, colour }) {
  const serializeCurve = ({ x, y, line }) => JSON.stringify([x, y, line]);
  const curves = new Set(block.data.map(serializeCurve));
  const moved = pinnedTable.series.filter(({ trace }) => {
    const pinnedTrace = pinnedBlock.data[trace];
    return pinnedTrace?.type === "scatter" && !curves.has(serializeCurve(pinnedTrace));
  });
  for (const letter of "xy") {
    const [name, oldAxis] = [`${letter}axis`, block.layout[`${letter}axis`]];
    block.layout[name] = widenAxis(oldAxis, pinnedBlock.layout[name]);
    if (String(oldAxis.range) !== String(block.layout[name].range)) extendGuides(block.data, letter, oldAxis, block.layout[name]);
  }
  const traces = moved.map(({ trace }) => {
    const { type, x, y, name, mode, line, marker, hovertemplate } = pinnedBlock.data[trace];
    const width = PINNED_LINE_WIDTHS[mode] ?? PINNED_LINE_WIDTHS.other;
    return { type, x, y, name, mode, hovertemplate, line: { ...line, color: colour, width }, marker: { ...marker, color: colour } };
  });
  block.data.unshift(...traces);
  table.series.unshift(...moved.map((series) => ({ ...series, cells: [series.cells[0], labels["kind.pinned"]] })));
  if (moved.length) block.key = [labels["key.pinned"].replaceAll(" ", "\u00a0"), block.key].filter(Boolean).join("\u2003\u200b");
}

// `style` has Python's labels and colour, and `names` its name for each control.
export function overlayPinnedFrame(frame, pinned, names, style) {
  frame.blocks.forEach((block, index) => {
    const pinnedIndex = pinned.blocks.findIndex(({ name }) => name === block.name);
    const tables = [frame.tables[index], pinned.tables[pinnedIndex]];
    if (tables.every((table) => table?.isChart)) overlayBlock(block, tables[0], pinned.blocks[pinnedIndex], tables[1], style);
  });
  const changedKeys = Object.keys(pinned.values).filter((key) => pinned.values[key] !== frame.values[key]);
  const settings = changedKeys.map((key) => `${names[key]}\u00a0=\u00a0${pinned.labels[key]}`).join("; ");
  const sentence = settings ? style.labels["stage.pinned"].replace("{settings}", () => settings) : style.labels["stage.just_pinned"];
  frame.readout_html += ` ${escapeHtml(sentence)}`;
}

export function escapeHtml(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
