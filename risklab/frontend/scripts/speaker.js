// The speaker's window: the same document, showing notes and a timer. Messages work from file://.

import { setHtml, setText } from "./dom.js";
import { connectCommands } from "./lecture-keys.js";

// Asking at this interval reconnects the windows after either is reloaded.
const SPEAKER_POLL_MS = 500;

export function connectSpeakerWindow(root) {
  const steps = [...root.querySelectorAll(".step")];
  root.replaceChildren(root.querySelector(".speaker-template").content);
  const find = (selector) => root.querySelector(selector);
  const sendCommand = (command) => opener?.postMessage({ command }, "*");
  // Kept in the history entry, so that a reload does not reset it.
  let timer = history.state ?? { startTime: Date.now(), pauseTime: null };

  function showTimer() {
    const seconds = Math.floor(((timer.pauseTime ?? Date.now()) - timer.startTime) / 1000);
    setText(find("time"), `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);
    const button = find("[data-command=pause]");
    setText(button, button.dataset[timer.pauseTime ? "on" : "off"]);
  }

  function setTimer(startTime, pauseTime) {
    history.replaceState((timer = { startTime, pauseTime }), "");
    showTimer();
  }

  function runCommand(command) {
    const [now, { startTime, pauseTime }] = [Date.now(), timer];
    if (command === "reset") setTimer(now, pauseTime && now);
    else if (command !== "pause") sendCommand(command);
    else if (pauseTime) setTimer(startTime + now - pauseTime, null);
    else setTimer(startTime, now);
  }

  function showStep({ index, isGuessing }) {
    if (!steps[index]) return; // the windows were loaded before and after an edit
    const readHtml = (step, selector) => step?.querySelector(selector).innerHTML;
    const next = find(".speaker-next");
    setText(find(".step-count"), `${index + 1} / ${steps.length}`);
    setHtml(find("h2"), readHtml(steps[index], "h2"));
    setHtml(find(".speaker-notes"), readHtml(steps[index], ".step-notes"));
    setHtml(find(".speaker-text"), readHtml(steps[index], ".step-text"));
    setHtml(next, isGuessing ? next.dataset.reveal : (readHtml(steps[index + 1], "h2") ?? next.dataset.end));
  }

  connectCommands(root, runCommand);
  root.addEventListener("click", ({ target }) => target.closest("a")?.setAttribute("target", "_blank"));
  addEventListener("message", ({ source, data }) => source === opener && showStep(data));
  setInterval(() => (showTimer(), sendCommand("report")), SPEAKER_POLL_MS);
  setTimer(timer.startTime, timer.pauseTime);
  sendCommand("report");
}
