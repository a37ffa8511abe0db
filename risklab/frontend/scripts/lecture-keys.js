// Turns a lecture's keys and buttons into commands.

// By physical key, so that the letters work while a Korean input method is on.
const COMMANDS_BY_CODE = { KeyO: "overview", KeyN: "notes", KeyQ: "qr", KeyF: "full_screen", KeyP: "print", KeyB: "blank" };
const COMMANDS_BY_KEY = {
  PageDown: "next", ArrowRight: "next", ArrowDown: "next", " ": "next",
  PageUp: "previous", ArrowLeft: "previous", ArrowUp: "previous",
  Home: "first", End: "last", ".": "blank",
};

function findCommand({ key, code, shiftKey, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey) return null;
  if (shiftKey && key.startsWith("Arrow")) return null; // moves the focused slider
  if (shiftKey && key === " ") return "previous";
  if (/^\d$/.test(key)) return key;
  return COMMANDS_BY_KEY[key] ?? COMMANDS_BY_CODE[/^[a-z]$/i.test(key) ? `Key${key.toUpperCase()}` : code];
}

// Calls runCommand(name). A digit is its own name.
export function connectCommands(root, runCommand) {
  function handleKey(event) {
    const command = findCommand(event);
    if (!command) return;
    // The focused slider, list or button must not receive the key. Space would click on keyup.
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "keydown" && !event.repeat) runCommand(command);
  }
  for (const type of ["keydown", "keyup"]) addEventListener(type, handleKey, { capture: true });
  root.addEventListener("click", ({ target }) => {
    const command = target.closest("[data-command]")?.dataset.command;
    if (command) runCommand(command);
  });
}
