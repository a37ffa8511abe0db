// Connects a lesson's prose to its explorer: links, tasks, live proofs, and keeping the figure in view.

import { createElement, parseQuery, setText } from "./dom.js";

// The explorer docks beside the text once the text starts above this fraction of the window.
const DOCK_THRESHOLD = 0.3;
const MAX_CHAPTER_DELAY_MS = 1500;
const HAS_SIDE_COLUMN = matchMedia("(min-width: 1100px)");

function listSteps(proof) {
  return [...proof.querySelectorAll(":scope > ol > li")];
}

export function updateProofs(root, { view, step, frame, controls }) {
  for (const proof of root.querySelectorAll(".proof[data-view]")) {
    if (controls.draggedInput && proof.isOffScreen) continue; // repainting the text would slow the drag
    const isOpen = proof.dataset.view === view && frame?.view === view;
    listSteps(proof).forEach((item, index) => {
      const sides = item.querySelector(".sides") ?? item.appendChild(createElement("span", { className: "sides" }));
      const message = isOpen ? frame.steps[index] : null;
      setText(sides, message?.sides ?? "");
      sides.classList.toggle("fails", message?.holds === false);
      item.classList.toggle("chosen", isOpen && index + 1 === step);
    });
  }
  for (const button of root.querySelectorAll("button[data-step]")) {
    button.classList.toggle("fails", frame?.view === view && frame.steps[button.dataset.step - 1]?.holds === false);
  }
}

// Laying out the chapter's mathematics would delay the first figure. A link into the text, a reload
// and Back need the text's position at once.
export function deferChapter() {
  if (location.hash || performance.getEntriesByType("navigation")[0]?.type !== "navigate") return;
  const { classList } = document.documentElement;
  const controller = new AbortController();
  const showChapter = () => (classList.remove("opening"), controller.abort());
  classList.add("opening");
  addEventListener("draw", ({ target }) => target.firstChild && setTimeout(showChapter), { signal: controller.signal });
  setTimeout(showChapter, MAX_CHAPTER_DELAY_MS);
}

export function connectProse(root, explorer, signal) {
  const slot = explorer.root.parentElement;
  const reading = root.querySelector(".reading");
  let isDockRequested = false;

  function updateDock() {
    const { top, bottom } = reading.getBoundingClientRect();
    if (slot.getBoundingClientRect().top > 0) isDockRequested = false;
    const isReading = HAS_SIDE_COLUMN.matches && top < DOCK_THRESHOLD * innerHeight && bottom > 0;
    const isDocked = isDockRequested || isReading;
    if (isDocked === explorer.root.classList.contains("docked")) return;
    slot.style.height = isDocked ? `${slot.offsetHeight}px` : "";
    explorer.root.classList.toggle("docked", isDocked);
  }

  // Another view has other tasks, which would move the text that was clicked.
  function changeExplorer(clicked, change) {
    const topBefore = clicked.getBoundingClientRect().top;
    isDockRequested = true;
    updateDock();
    change();
    if (clicked.checkVisibility()) scrollBy(0, clicked.getBoundingClientRect().top - topBefore);
  }

  function handleClick(event) {
    const link = event.target.closest(`a[data-query][data-page="${explorer.page}"]`);
    const item = event.target.closest(".reading .proof[data-view] > ol > li");
    if (link && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      changeExplorer(link, () => explorer.open(parseQuery(link.dataset.query)));
    } else if (item && !event.target.closest("a")) {
      const proof = item.closest(".proof");
      changeExplorer(item, () => {
        explorer.switchView(proof.dataset.view);
        explorer.chooseStep(listSteps(proof).indexOf(item) + 1);
      });
    } else if (event.target.closest("[data-action=undock]")) {
      isDockRequested = false;
      updateDock();
    }
  }

  function showTasks() {
    for (const tasks of root.querySelectorAll(".tasks[data-view]")) tasks.hidden = tasks.dataset.view !== explorer.view;
  }

  const code = root.querySelector(".code");
  function showFrame() {
    updateProofs(root, explorer);
    if (code.open) setText(code.querySelector("code"), explorer.frame?.code ?? "");
  }

  const visibility = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) target.isOffScreen = !isIntersecting;
    if (explorer.controls.draggedInput) showFrame();
  });
  for (const proof of reading.querySelectorAll(".proof[data-view]")) visibility.observe(proof);
  signal.addEventListener("abort", () => visibility.disconnect());
  for (const item of reading.querySelectorAll(".proof[data-view] > ol > li")) {
    item.tabIndex = 0;
    item.onkeydown = (event) => event.key === "Enter" && event.target === item && item.click();
  }
  root.addEventListener("click", handleClick, { signal });
  root.addEventListener("viewchange", showTasks, { signal });
  root.addEventListener("frame", showFrame, { signal });
  code.addEventListener("toggle", showFrame, { signal });
  for (const type of ["scroll", "resize"]) addEventListener(type, updateDock, { signal, passive: true });
}
