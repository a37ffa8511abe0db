// Reads and updates the native inputs of templates/explorer.html.

import { setAttribute, setText } from "./dom.js";

const TOUCH_SLOP_PIXELS = 6;

// A slider with stops holds the index of its value.
function getStops(input) {
  return (input.stops ??= JSON.parse(input.dataset.stops ?? "null"));
}

function readInput(input) {
  if (input.type === "checkbox") return String(input.checked);
  return String(getStops(input)?.[input.value] ?? input.value);
}

function setValue(input, value) {
  if (input.value !== String(value)) input.value = value;
}

function findNearestIndex(stops, value) {
  const next = stops.findIndex((stop) => stop >= value);
  if (next < 0) return stops.length - 1;
  return next > 0 && value - stops[next - 1] < stops[next] - value ? next - 1 : next;
}

// A key moves the slider by one step, which may not reach the next precomputed value.
function snapToAvailable(value, shownValue, available, isDragged) {
  const stops = [...available.map(Number).filter(Number.isFinite), shownValue].sort((a, b) => a - b);
  const ahead = stops.filter((stop) => (value > shownValue ? stop > shownValue : stop < shownValue));
  const candidates = isDragged || value === shownValue || !ahead.length ? stops : ahead;
  return String(candidates[findNearestIndex(candidates, value)]);
}

export class Controls {
  draggedInput = null;
  // In the static site: the values of each live control. The other controls are fixed.
  #available = null;
  #shownValues = {};
  // A touch on a slider may be the start of a scroll, so it counts only once it moves sideways or ends.
  #undecidedTouch = null;

  constructor(root, { signal, onChange, onDragEnd }) {
    Object.assign(this, { root, onChange, onDragEnd });
    root.addEventListener("input", ({ target }) => target.name && !this.#undecidedTouch && this.#report(target), { signal });
    root.addEventListener("click", ({ target }) => this.#handleButton(target.closest("button[data-key]")), { signal });
    root.addEventListener("pointerdown", (event) => this.#startDrag(event), { signal });
    const options = { signal, passive: true };
    addEventListener("touchmove", (event) => this.#classifyTouch(event.touches[0]), options);
    for (const type of ["touchend", "touchcancel"]) addEventListener(type, () => this.#endTouch(type), options);
    for (const type of ["pointerup", "pointercancel"]) {
      addEventListener(type, (event) => event.pointerType === "touch" || this.#endDrag(), options);
    }
  }

  #report(input) {
    const [key, value] = [input.name, readInput(input)];
    const available = input.type === "range" && this.#available?.[key];
    if (!available) return this.onChange(key, value);
    const snapped = snapToAvailable(Number(value), this.#shownValues[key], available, input === this.draggedInput);
    this.onChange(key, snapped);
  }

  #handleButton(button) {
    if (!button) return;
    const { key, preset, seedCount } = button.dataset;
    const seeds = seedCount && this.#available?.[key];
    if (seeds) button.value = seeds[(seeds.indexOf(button.value) + 1) % seeds.length];
    else if (seedCount) button.value = (Number(button.value) + 1) % Number(seedCount);
    this.onChange(key, preset ?? button.value);
  }

  #startDrag({ target, pointerType, clientX, clientY }) {
    if (target.type !== "range") return;
    this.draggedInput = target;
    if (pointerType === "touch") this.#undecidedTouch = { clientX, clientY, value: target.value, isScroll: false };
  }

  #classifyTouch({ clientX, clientY }) {
    const touch = this.#undecidedTouch;
    if (!touch) return;
    const [across, down] = [Math.abs(clientX - touch.clientX), Math.abs(clientY - touch.clientY)];
    touch.isScroll ||= down > Math.max(across, TOUCH_SLOP_PIXELS);
    if (touch.isScroll) {
      this.draggedInput.value = touch.value;
    } else if (across > TOUCH_SLOP_PIXELS) {
      this.#undecidedTouch = null;
      this.#report(this.draggedInput);
    }
  }

  #endTouch(type) {
    const [touch, input] = [this.#undecidedTouch, this.draggedInput];
    this.#undecidedTouch = null;
    if (touch && (touch.isScroll || type === "touchcancel")) input.value = touch.value;
    else if (touch && input.value !== touch.value) this.#report(input);
    this.#endDrag();
  }

  #endDrag() {
    if (!this.draggedInput) return;
    this.draggedInput = null;
    this.onDragEnd();
  }

  #restrictTo(available) {
    for (const control of this.root.querySelectorAll(".control")) {
      if (control.available === available) continue;
      control.available = available;
      const input = control.querySelector("[name], [data-key]");
      const values = available[input.name || input.dataset.key] ?? [];
      input.disabled = control.classList.toggle("fixed", values.length < 2);
      control.title = input.disabled ? this.root.dataset.fixedTitle : "";
      for (const option of control.querySelectorAll("option, [data-preset]")) {
        option.disabled = !values.includes(option.dataset.preset ?? option.value);
      }
    }
  }

  // Labels always belong to the frame on show. Inputs follow only the latest frame, or they would jump back.
  update({ values, labels, presets, available }, isLatest) {
    [this.#available, this.#shownValues] = [available, values];
    if (available) this.#restrictTo(available);
    for (const output of this.root.querySelectorAll("[data-label-of]")) setText(output, labels[output.dataset.labelOf]);
    for (const button of this.root.querySelectorAll("button[data-key]")) {
      const { key, preset } = button.dataset;
      if (preset) setAttribute(button, "aria-pressed", presets[key] === preset);
      else if (isLatest) button.value = values[key];
    }
    for (const input of this.root.querySelectorAll("[name]")) {
      const value = values[input.name];
      if (input.type === "range") setAttribute(input, "aria-valuetext", labels[input.name]);
      if (input === this.draggedInput || !(isLatest || this.draggedInput)) continue;
      if (input.type === "checkbox") input.checked = value;
      else setValue(input, getStops(input) ? findNearestIndex(getStops(input), value) : value);
    }
  }
}
