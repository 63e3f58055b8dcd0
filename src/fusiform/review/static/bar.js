// The actions on what is selected. It lies under the list, and so never covers a tile.

import { $, button, fill, make } from "./dom.js";
import { NameBox } from "./name-box.js";

const element = $("#bar");
let offer = null;
export const nameBox = new NameBox("Type a name", (name) => offer?.onName(name), { submit: "Name" });
const [summary, tools] = [make("div.summary"), make("div.tools")];
const buttons = new Map();
element.append(summary, nameBox.element, tools);

/**
 * Show a `label`, a name field if there is `onName`, and `actions`. Each of those has an `id`,
 * a `label` and `run`, and may have an `icon`, a `kind` and a `key`. Null hides the bar.
 */
export function setBar(next) {
  offer = next && { ...next, actions: next.actions.filter(Boolean) };
  element.hidden = !offer;
  if (!offer?.onName) nameBox.clear();
  if (!offer) return;
  const focused = document.activeElement;
  nameBox.element.hidden = !offer.onName;
  nameBox.input.placeholder = offer.placeholder ?? "Type a name";
  nameBox.element.querySelector("button").textContent = offer.submit ?? "Name";
  const [choosing, others] = [true, false].map((isFirst) => offer.actions.filter(({ id }) => ["all", "none"].includes(id) === isFirst));
  fill(summary, make("strong", { role: "status" }, offer.label), choosing.map(draw));
  fill(tools, others.map(draw));
  if (element.contains(focused)) focused.focus();
}

/** A button keeps its element, and so the focus, while its wording changes. */
function draw({ id, label, icon, kind, key, run, disabled = false }) {
  const fresh = button(label, run, { icon, kind });
  const own = buttons.get(id) ?? buttons.set(id, make("button", { type: "button" })).get(id);
  Object.assign(own, { onclick: fresh.onclick, className: fresh.className, title: key ?? "", disabled });
  return fill(own, ...fresh.childNodes);
}

export const takesName = () => Boolean(offer?.onName);
export const actionFor = (key) => offer?.actions.find((action) => action.key === key && !action.disabled);
