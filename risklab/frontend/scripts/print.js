// Prints a lesson whole: every view with its settings, and every answer.
//
// The browser lays out the pages as soon as "beforeprint" returns, so nothing here may wait. A frame
// source has readFrameNow({page, view, query}) for that, which returns a Frame or null.

import { Stage } from "./stage.js";

// Returns the element of templates/printed.html for `frame`. Aborting `signal` removes it.
export function drawPrintedView(template, frame, signal) {
  const element = template.content.firstElementChild.cloneNode(true);
  signal.addEventListener("abort", () => element.remove());
  if (!frame?.blocks || frame.poll_ms || !window.Plotly) {
    element.querySelector(".printed-settings").remove();
    return element;
  }
  element.querySelector(".printed-missing").remove();
  for (const label of element.querySelectorAll("[data-label-of]")) label.textContent = frame.labels[label.dataset.labelOf];
  element.querySelector(".printed-readout").innerHTML = frame.readout_html;
  element.insertAdjacentHTML("beforeend", frame.notices_html.map((notice) => `<p class="notice">${notice}</p>`).join(""));
  // Plots are measured in the document, where the element's own parent may be hidden.
  template.closest(".site").append(element);
  const stage = Object.assign(new Stage(element.querySelector(".blocks"), { signal }), { blocks: frame.blocks });
  stage.draw();
  stage.resizeObserver.disconnect();
  return element;
}

export function connectPrinting(root, explorer, signal) {
  let printing = null;

  function preparePrint() {
    printing?.abort();
    printing = new AbortController();
    for (const template of root.querySelectorAll(".tasks > template.printed-view")) {
      const { view } = template.parentElement.dataset;
      const { guess, ...choices } = view === explorer.view ? explorer.choices : {};
      // Contours show a surface's values on paper, where it cannot be turned.
      const frame = explorer.source.readFrameNow({ page: explorer.page, view, query: { ...choices, webgl: "false" } });
      template.before(drawPrintedView(template, frame, printing.signal));
    }
    for (const details of root.querySelectorAll("details.answer:not([open])")) {
      details.open = true;
      printing.signal.addEventListener("abort", () => (details.open = false));
    }
  }

  addEventListener("beforeprint", preparePrint, { signal });
  addEventListener("afterprint", () => printing?.abort(), { signal });
}
