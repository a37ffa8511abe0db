// The light or dark theme: the stored choice, or else the system's.

import { readStorage, writeStorage } from "./dom.js";

const THEME_KEY = "risklab-theme";

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  dispatchEvent(new Event("themechange"));
}

export function restoreTheme() {
  setTheme(readStorage(THEME_KEY) ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"));
}

export function toggleTheme() {
  const theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
  writeStorage(THEME_KEY, theme);
  setTheme(theme);
}
