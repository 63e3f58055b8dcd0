// The keys. No letter is a command, so that a name can be typed at any time.

import { isBusy } from "./acting.js";
import { actionFor, nameBox, takesName } from "./bar.js";
import { $ } from "./dom.js";
import { go } from "./route.js";
import { travel } from "./shell.js";
import { isViewing, viewerKey } from "./viewer/viewer.js";

const HISTORY = { "Ctrl+z": "undo", "Ctrl+Shift+z": "redo", "Ctrl+y": "redo" };
/** What was typed while an action was under way. */
let typedAhead = "";

export function handleKey(event, view) {
  if (event.defaultPrevented || event.isComposing || !event.key || $("dialog[open]")) return;
  // AltGr, which some layouts need for letters, is Ctrl and Alt.
  const isCommand = (event.ctrlKey || event.metaKey) && !event.altKey;
  const isText = !isCommand && ([...event.key].length === 1 || event.key === "Dead") && event.key !== " ";
  if (event.altKey && !isText) return;
  const own = { Backspace: "Delete" }[event.metaKey && event.key] ?? (event.key.length === 1 ? event.key.toLowerCase() : event.key);
  const key = `${isCommand && own !== "Delete" ? "Ctrl+" : ""}${event.shiftKey ? "Shift+" : ""}${own}`;
  const isTyping = event.target.matches("input:not([type=checkbox])");
  if (event.repeat && !isTyping && !event.key.startsWith("Arrow")) return;
  let isHandled = true;
  if (isBusy() && (isText || typedAhead)) {
    if (event.key === "Backspace") typedAhead = typedAhead.slice(0, -1);
    else if (!isCommand && [...event.key].length === 1) typedAhead += event.key;
  } else if (HISTORY[key] && !(isTyping && event.target.value)) {
    // Ctrl+Z pressed once too often in a field must not go on to undo earlier work.
    if (!isTyping) travel(HISTORY[key]);
  } else if (isViewing()) isHandled = !(isTyping && key.endsWith("Delete")) && viewerKey(key, { isTyping, isText });
  else isHandled = isTyping ? fieldKey(key, event.target, view) : listKey(key, isText, view);
  if (isHandled) event.preventDefault();
}

/** A quick typist's next name must not lose its first letters. It is never sent unseen. */
export function typeAhead(view, wasDone) {
  const text = typedAhead;
  typedAhead = "";
  if (!text || !wasDone) return;
  if (isViewing()) viewerKey("", { isTyping: false, isText: true });
  else startTyping(view);
  if (document.activeElement.matches("input")) document.activeElement.value += text;
  document.activeElement.dispatchEvent(new Event("input"));
}

function fieldKey(key, field, view) {
  if (key !== "Escape" && !(key === "ArrowDown" && field.type === "search")) return false;
  if (field === nameBox.input) {
    nameBox.clear();
    view.cancel?.();
  }
  if (view.grid) view.grid.focus();
  else field.blur();
  return true;
}

function listKey(key, isText, view) {
  const { grid } = view;
  if (actionFor(key)) actionFor(key).run();
  else if (key === "Ctrl+a" && grid && !grid.kind.isFixed) grid.select(grid.items);
  else if (key === "Escape" && grid?.selected.size && !grid.isTicking) grid.clear();
  else if (key === "Escape" && view.parent) go(view.parent);
  else if (key.startsWith("Arrow") && grid?.items.length && document.activeElement.matches("body, main")) grid.focus();
  else {
    if (isText) startTyping(view);
    return false;
  }
  return true;
}

/** Letters name what is selected, or else search, or else name the tile in focus. */
function startTyping({ grid, search }) {
  if (!takesName() && !search && grid?.focused && !grid.kind.isFixed && !grid.isTicking) grid.select([grid.focused]);
  (takesName() ? nameBox.input : search)?.focus();
}
