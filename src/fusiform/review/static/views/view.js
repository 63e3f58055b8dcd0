// What all views share. A view draws one list, and says what can be done to its selection.

import { act } from "../acting.js";
import { nameBox, setBar } from "../bar.js";
import { button, counted, fill, icon, make, number } from "../dom.js";
import { Grid } from "../grid.js";
import { go } from "../route.js";
import { seen } from "../server.js";
import { openViewer } from "../viewer/viewer.js";

/** A subclass has `tab`, `load()`, which gets its data, and `draw(data)`. Escape leads to any `parent`. */
export class View {
  constructor(route) {
    this.route = route;
    this.header = make("div.view-header");
    this.notice = make("div.notice", { hidden: true });
    this.element = make("div.view", {}, this.header, this.notice);
  }

  addGrid(label, kind, options) {
    const onOpen = (item) => openViewer(this.grid.items, item);
    this.grid = new Grid(label, kind, { onOpen, onSelect: () => this.showBar(), ...options });
    this.element.append(this.grid.element);
  }

  heading(title, note, { cover, tools = [] } = {}) {
    const back = this.parent && button("", () => go(this.parent), { icon: "back", kind: "plain", ariaLabel: "Back" });
    const words = make("div.words", {}, make("h1", {}, title), note && make("p", {}, note));
    fill(this.header, make("div.title", {}, back, cover, words), make("div.tools", {}, tools));
  }

  /** Say why there is nothing to show, or with no `title`, take that away. */
  tell(title, text, ...children) {
    fill(this.notice, make("h2", {}, title), text && make("p", {}, text), children);
    this.notice.hidden = !title;
  }

  drawFailure(text) {
    if (!this.header.firstChild) this.heading("Not available");
    this.grid?.show([]);
    this.tell("This could not be shown", text, button("Try again", this.reload));
  }

  /** Whether a reload would disturb the user's work. */
  get isInUse() {
    return Boolean(this.grid?.selected.size);
  }

  showBar() {
    if (this.element.isConnected) setBar(this.bar());
  }

  /** What can be done to the selection. By default it is of faces. */
  bar() {
    const faces = this.grid?.chosen ?? [];
    if (!faces.length) return null;
    return {
      label: `${number(faces.length)} selected`,
      placeholder: faces.length === 1 ? "Who is this?" : "Who are these?",
      onName: (name) => this.change("name", { seen: seen(faces), name }),
      actions: [...this.choosing(), ...this.faceActions(faces)],
    };
  }

  faceActions(faces) {
    return [this.hiding(seen(faces))];
  }

  hiding(bunches) {
    return { id: "hide", label: "Hide", icon: "hide", key: "Shift+Delete", run: () => this.change("dismiss", { seen: bunches }) };
  }

  choosing() {
    const { grid } = this;
    const isAll = grid.items.every(({ key }) => grid.selected.has(key));
    return [
      { id: "all", label: "All", kind: "plain", disabled: isAll, run: () => grid.select(grid.items) },
      { id: "none", label: "None", kind: "plain", disabled: !grid.selected.size, run: () => grid.clear() },
    ];
  }

  /** Act, and once it is done let go of the selection and give the keyboard back to the list. */
  change(verb, body, then) {
    return act(verb, body, (reply) => {
      if (!this.element.isConnected) return;
      nameBox.clear();
      this.grid?.clear();
      this.grid?.focus();
      then?.(reply);
    });
  }
}

export const link = (label, href, symbol, kind = "") => make(`a.button${kind && `.${kind}`}`, { href }, symbol && icon(symbol), make("span", {}, label));

/** Links of which one is current, each as `[label, address, isCurrent]`. */
export const tabs = (label, ...choices) => make("nav.tabs", { ariaLabel: label },
  choices.map(([text, href, isCurrent]) => make("a", { href, ariaCurrent: isCurrent ? "page" : null }, text)));

export const faceCount = (faces) => counted(faces.length, "face");
