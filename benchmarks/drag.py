"""The first figure, and repaints during a drag with real mouse events, in Chromium without a GPU.

python -m benchmarks.drag [--site DIRECTORY] [PAGE ...]

`--site` opens an export from disk instead of a server, and includes the simulated views. A repaint
is an animation frame in which a figure changed or, in a view of tables, a table or the readout.
Every mouse event moves the view's first slider by at least one position. Surfaces are not dragged,
because they are drawn in software.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from benchmarks.devtools import Session, launch_chromium
from benchmarks.views import list_views
from risklab.export.site import format_static_href
from risklab.model.link import Query
from risklab.rendering.context import format_server_href
from tests.support.browsers import EXPLORER_READY
from tests.support.servers import serve_app, wait_until

DRAG_SECONDS, MOUSE_EVENTS_PER_SECOND = 2, 125  # the rate of an ordinary mouse
READING_SECONDS = 1.5  # between the first figure and the drag
_NOTE_FIRST_FIGURE = """
window.firstFigureMs = new Promise((resolve) => new MutationObserver((_, observer) => {
  if (!document.querySelector(".scatterlayer path, .tables td")) return;
  observer.disconnect();
  requestAnimationFrame(() => resolve(performance.now()));
}).observe(document, { childList: true, subtree: true }));"""
_DESCRIBE_SLIDER = """(() => {
  const input = document.querySelector(".controls input[type=range]:enabled");
  if (!input) return null;
  input.scrollIntoView({ block: "nearest" });
  const available = input.closest(".control").available?.[input.name];
  const positionCount = available?.length ?? (input.max - input.min) / (input.step || 1);
  return { ...input.getBoundingClientRect().toJSON(), positionCount };
})()"""
_COUNT_REPAINTS = """
window.repaintTimes = new Set();
const observed = document.querySelector(".blocks:has(.plot)") ?? document.querySelector(".stage");
new MutationObserver(() => repaintTimes.add(document.timeline.currentTime)).observe(
  observed, { attributes: true, childList: true, subtree: true });"""


def measure_first_figure(page: Session, url: str) -> float:
    """Return the seconds from navigation to the first curve or table."""
    page.run_command("Page.navigate", url=url)
    return page.evaluate_script("firstFigureMs") / 1000


def measure_repaint_rate(page: Session) -> float | None:
    """Drag the first slider back and forth over the middle of its track, if there is one."""
    if not (slider := page.evaluate_script(_DESCRIBE_SLIDER)):
        return None
    # In tracks a second. A slider with few positions is crossed at most three times a second.
    speed = min(max(MOUSE_EVENTS_PER_SECOND / slider["positionCount"], 0.5), 3)

    def send_mouse_event(kind: str, seconds: float) -> None:
        fraction = 0.1 + abs((speed * seconds + 0.8) % 1.6 - 0.8)
        x, y = slider["x"] + fraction * slider["width"], slider["y"] + slider["height"] / 2
        # A real mouse does not wait for the page, so neither do these events.
        page.send_command("Input.dispatchMouseEvent", type=kind, button="left", x=x, y=y)

    send_mouse_event("mousePressed", 0)
    time.sleep(0.2)
    page.evaluate_script(_COUNT_REPAINTS)
    start_time = time.perf_counter()
    for index in range(DRAG_SECONDS * MOUSE_EVENTS_PER_SECOND):
        seconds = index / MOUSE_EVENTS_PER_SECOND
        time.sleep(max(start_time + seconds - time.perf_counter(), 0))
        send_mouse_event("mouseMoved", seconds)
    times = page.evaluate_script("[...repaintTimes]")
    send_mouse_event("mouseReleased", DRAG_SECONDS)
    return 1000 * (len(times) - 1) / (times[-1] - times[0]) if len(times) > 1 else 0


def run_benchmark(
    format_url: Callable[[str, Query], str], pages: list[str], *, includes_simulations: bool
) -> None:
    views = list_views(simulated=False) + list_views(simulated=True) * includes_simulations
    first_figures, rates = [], []
    with launch_chromium() as browser:
        for name, view in views:
            if "contour" in view.controls or (pages and name not in pages):
                continue
            with browser.open_window(_NOTE_FIRST_FIGURE) as page:
                seconds = measure_first_figure(page, format_url(name, {"view": view.name}))
                wait_until(
                    lambda: page.evaluate_script(f"!!document.querySelector('{EXPLORER_READY}')")
                )
                time.sleep(READING_SECONDS)
                rate = measure_repaint_rate(page)
            first_figures.append(seconds)
            rates += [] if rate is None else [rate]
            row = f"{f'{name}/{view.name}':38}first figure {seconds:.2f} s"
            print(row if rate is None else f"{row}, {rate:.0f} repaints/s", flush=True)
    median, worst = statistics.median(first_figures), max(first_figures)
    print(f"first figure of {len(first_figures)} views: median {median:.2f} s, worst {worst:.2f} s")
    print(f"repaints a second: median {statistics.median(rates):.0f}, least {min(rates):.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--site", type=Path)
    parser.add_argument("pages", nargs="*")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        if arguments.site:
            root, format_href = f"{arguments.site.resolve().as_uri()}/", format_static_href
        else:
            root, format_href = stack.enter_context(serve_app()).url, format_server_href
        run_benchmark(
            lambda page, query: root + format_href(page, query),
            arguments.pages,
            includes_simulations=bool(arguments.site),
        )


if __name__ == "__main__":
    main()
