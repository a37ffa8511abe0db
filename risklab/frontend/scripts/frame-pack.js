// One view's precomputed frames, as risklab/export/packing.py writes them.

import { decodeBase64, encodeArray } from "./arrays.js";

// A setting that differs at all outweighs any number that are equal but written another way.
const MISMATCH_DISTANCE = 1e-3;
const ALIAS_DISTANCE = 1e-6;

export async function decompress(base64) {
  return new Response(new Blob([decodeBase64(base64)]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

// Undoes the grouping of bytes, the zigzag coding and the second differences.
function decodeFloats(bytes) {
  const count = bytes.length / 4;
  const words = new Int32Array(count);
  for (let index = 0, difference = 0, word = 0; index < count; index++) {
    const zigzag = bytes[index] | (bytes[count + index] << 8) | (bytes[2 * count + index] << 16) | (bytes[3 * count + index] << 24);
    difference = (difference + ((zigzag >>> 1) ^ -(zigzag & 1))) | 0;
    words[index] = word = (word + difference) | 0;
  }
  return new Float32Array(words.buffer);
}

// The value as Python's format_link_value writes it, or as JavaScript would.
function normalizeValue(raw, sample) {
  if (typeof sample === "number") return raw.trim() ? Number(raw) : NaN;
  return typeof sample === "boolean" ? { true: true, 1: true, false: false, 0: false }[raw.toLowerCase()] : raw;
}

export class FramePack {
  #lines;
  #arrays;

  static async unpack({ lines, arrays }) {
    const [text, bytes] = await Promise.all([decompress(lines), decompress(arrays)]);
    return new FramePack(new TextDecoder().decode(text).split("\n"), decodeFloats(new Uint8Array(bytes)));
  }

  constructor([header, ...lines], floats) {
    const { lengths, rows, ...index } = JSON.parse(header);
    Object.assign(this, index);
    this.rows = rows.map(([grid, choices, values, presets], line) => ({ grid, choices, values, presets, line }));
    this.#lines = lines;
    let end = 0;
    this.#arrays = lengths.map((length) => floats.subarray(end, (end += length)));
  }

  getArray({ array, text }) {
    return text?.split(",").map(Number) ?? this.#arrays[array];
  }

  // The distance along the slider, as a fraction of its length.
  #measureDistance(key, value, other) {
    const { low, high, isLog } = this.scales[key] ?? {};
    const toPosition = isLog ? Math.log : (number) => number;
    const fraction = Math.abs(toPosition(value) - toPosition(other)) / (toPosition(high) - toPosition(low));
    return MISMATCH_DISTANCE + (Number.isFinite(fraction) ? fraction : 1);
  }

  // Keys that the view lacks are ignored. An unusable value counts as the default, and as inexact.
  findNearestRow(query) {
    const [defaultRow] = this.rows;
    let isUsable = true;
    const targets = Object.entries(this.defaults).map(([key, defaultChoice]) => {
      const sample = defaultRow.values[key];
      const choice = query[key] ?? defaultChoice;
      const value = query[key] === undefined ? sample : normalizeValue(choice, sample);
      const isPreset = Number.isNaN(value) && this.rows.some((row) => row.presets[key] === choice || row.choices[key] === choice);
      if (isPreset || (value !== undefined && !Number.isNaN(value))) return { key, choice, value, defaultChoice, isDefault: query[key] === undefined };
      isUsable = false;
      return { key, choice: defaultChoice, value: sample, defaultChoice, isDefault: true };
    });
    let [nearest, minDistance] = [defaultRow, Infinity];
    for (const row of this.rows) {
      let distance = 0;
      for (const { key, choice, value, defaultChoice, isDefault } of targets) {
        if (row.choices[key] === (isDefault ? undefined : choice)) continue;
        if (row.presets[key] === choice || (!isDefault && row.values[key] === value)) distance += ALIAS_DISTANCE;
        // A constraint may move a default, but not the same value once it is chosen.
        else if ((row.choices[key] ?? defaultChoice) === choice) distance += MISMATCH_DISTANCE;
        else distance += this.#measureDistance(key, value, row.values[key]);
        if (distance >= minDistance) break;
      }
      if (distance < minDistance) [nearest, minDistance] = [row, distance];
    }
    return { row: nearest, isExact: isUsable && minDistance < MISMATCH_DISTANCE };
  }

  // The frame's `tables` keep their references, for getArray.
  readFrame(row, { isGuessing = false } = {}) {
    const { guess, ...frame } = JSON.parse(this.#lines[row.line]);
    if (isGuessing && guess) Object.assign(frame, guess, { notices_html: [], steps: [], isGuess: true });
    for (const { data = [] } of frame.blocks) data.forEach((trace) => this.#resolveArrays(trace));
    return { ...frame, values: row.values, presets: row.presets, choices: row.choices, available: this.axes[row.grid] };
  }

  #resolveArrays(object) {
    for (const [key, value] of Object.entries(object)) {
      if (value === null || typeof value !== "object") continue;
      if (typeof value.array !== "number") this.#resolveArrays(value);
      else object[key] = { ...(this.getArray(value).encoded ??= encodeArray(this.getArray(value))), ...(value.shape && { shape: value.shape }) };
    }
  }
}
