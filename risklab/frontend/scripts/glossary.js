// Shows a symbol's glossary entry when the symbol is pointed at or tapped.

const TERM_HOVER_DELAY_MS = 250;
const TERM_MARGIN_PIXELS = 8;

export function connectTerms(root, signal) {
  const tooltip = root.querySelector(".term-tooltip");
  const entries = root.querySelector("template.terms").content;
  let timer;

  function showTerm(symbol) {
    if (!symbol) return void (tooltip.hidden = true);
    tooltip.innerHTML = entries.querySelector(`[data-entry="${symbol.dataset.term}"]`).innerHTML;
    tooltip.hidden = false;
    const { left, top, bottom } = symbol.getBoundingClientRect();
    const maxLeft = document.documentElement.clientWidth - tooltip.offsetWidth - TERM_MARGIN_PIXELS;
    const fitsBelow = bottom + tooltip.offsetHeight + TERM_MARGIN_PIXELS < innerHeight;
    tooltip.style.left = `${Math.max(TERM_MARGIN_PIXELS, Math.min(left, maxLeft))}px`;
    tooltip.style.top = `${fitsBelow ? bottom + 4 : top - tooltip.offsetHeight - 4}px`;
  }

  function handlePointer({ target, type, pointerType }) {
    if (type === "pointerover" && pointerType === "touch") return;
    clearTimeout(timer);
    if (tooltip.contains(target)) return;
    timer = setTimeout(() => showTerm(target.closest("[data-term]")), type === "click" ? 0 : TERM_HOVER_DELAY_MS);
  }

  for (const type of ["pointerover", "click"]) root.addEventListener(type, handlePointer, { signal });
  addEventListener("scroll", () => showTerm(null), { signal, passive: true });
  addEventListener("keydown", ({ key }) => key === "Escape" && showTerm(null), { signal });
}
