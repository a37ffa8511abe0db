// The bundle's entry point.

import { deferChapter } from "./lesson.js";
import { hideUntilModesApply } from "./page.js";
import { loadPlotly } from "./plotly-adapter.js";
import { openLecture } from "./presentation.js";
import { ServerHost } from "./server-host.js";
import { StaticHost } from "./static-host.js";
import { restoreTheme } from "./theme.js";

loadPlotly().catch(() => {}); // the stage retries
restoreTheme();
deferChapter();
hideUntilModesApply();
window.risklab = "static" in document.documentElement.dataset ? new StaticHost() : new ServerHost();
addEventListener("DOMContentLoaded", () => openLecture(window.risklab));
