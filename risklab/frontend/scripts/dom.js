// Small DOM functions.

export function createElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Assigning an unchanged value would still invalidate layout, on every frame of a drag.
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function setAttribute(element, name, value) {
  if (element.getAttribute(name) !== String(value)) element.setAttribute(name, value);
}

export function setHtml(element, html) {
  if (element.assignedHtml !== html) element.innerHTML = element.assignedHtml = html;
}

export function parseQuery(search) {
  return Object.fromEntries(new URLSearchParams(search));
}

export function saveFile(name, contents, type) {
  const href = URL.createObjectURL(new Blob([contents], { type }));
  createElement("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

// navigator.clipboard does not exist over plain HTTP, which is how a classroom connects.
export function copyElementText(element) {
  getSelection().selectAllChildren(element);
  const text = element.textContent;
  const setData = (event) => (event.clipboardData.setData("text/plain", text), event.preventDefault());
  document.addEventListener("copy", setData, { once: true });
  return document.execCommand("copy");
}

// A browser may forbid storage, as in a third-party iframe.
export function readStorage(key) {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

export function writeStorage(key, value) {
  try {
    localStorage.setItem(key, value);
    return true;
  } catch {
    return false;
  }
}
