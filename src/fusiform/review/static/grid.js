// A list of tiles of any length. Only those near the window are in the document.

import { $, icon, make } from "./dom.js";
import { firstRow, layOut } from "./layout.js";

const MARGIN = 500;
const MOST_KEPT = 1000;
const scroller = $("main");

export class Grid {
  /** All of them, in order. Each has a `key`. */
  items = [];
  /** The selected items by key. */
  selected = new Map();
  #sections = [];
  #rows = [];
  #width = 0;
  #current = 0;
  #anchor = null;
  /** Tiles that were drawn, as the browser may not cache their pictures. */
  #kept = new Map();

  /**
   * `kind` has the tiles' `name`, `shape`, `label(item)` and `draw(item)`. Without `onSelect`
   * nothing can be selected, and if the grid `isTicking`, a click always selects.
   */
  constructor(label, kind, { onOpen, onSelect, isTicking = false }) {
    Object.assign(this, { kind, onOpen, onSelect, isTicking });
    this.element = make("div.grid", { role: "listbox", ariaLabel: label });
    this.element.onclick = (event) => this.#click(event);
    this.element.onkeydown = (event) => this.#key(event);
    this.element.addEventListener("focusin", ({ target }) => {
      if (target.index === this.#current) return;
      this.#current = target.index;
      this.render();
    });
  }

  /** The item that has the keyboard's focus, if any has. */
  get focused() {
    return this.element.contains(document.activeElement) ? this.items[this.#current] : undefined;
  }

  get chosen() {
    return [...this.selected.values()];
  }

  /** Show `sections` of `items`, each with any `title` and `note`. What is not among `all` is unselected. */
  show(sections, all = sections.flatMap(({ items }) => items)) {
    const [{ key }, hadFocus] = [this.place, Boolean(this.focused)];
    this.#sections = sections;
    this.items = sections.flatMap(({ items }) => items);
    this.selected = new Map(this.selected.size ? all.filter(({ key }) => this.selected.has(key)).map((item) => [item.key, item]) : []);
    this.#anchor = null;
    this.#layOut();
    this.place = { key, index: this.#current, hadFocus };
    this.onSelect?.();
  }

  /** Where the keyboard is. If its item has gone or left the window, the next one takes over. */
  get place() {
    return { key: this.items[this.#current]?.key, index: this.#current, hadFocus: Boolean(this.focused) };
  }

  set place({ key, index, hadFocus }) {
    const found = this.items.findIndex((item) => item.key === key);
    const [start, end] = this.#rowsWithin(0);
    const isInView = found >= 0 && this.#rowOf(found) >= start && this.#rowOf(found) < end;
    this.#current = Math.max(Math.min(isInView ? found : index, this.items.length - 1), 0);
    this.render();
    if (hadFocus) this.focus();
  }

  /** Give the keyboard to the current tile, or to the one at `index`, which is brought into view. */
  focus(index) {
    this.#current = index ?? this.#current;
    this.render();
    const tile = this.element.querySelector('[tabindex="0"]');
    (tile ?? scroller).focus({ preventScroll: true });
    if (index !== undefined) tile?.scrollIntoView({ block: "nearest" });
  }

  select(items, isSelected = true) {
    for (const item of items) {
      if (isSelected) this.selected.set(item.key, item);
      else this.selected.delete(item.key);
    }
    this.render();
    this.onSelect?.();
  }

  clear() {
    this.select(this.chosen, false);
  }

  render() {
    if (!this.element.isConnected) return;
    if (this.element.clientWidth !== this.#width) this.#reflow();
    const [start, end] = this.#rowsWithin(MARGIN);
    const wanted = new Set(this.#rows.slice(start, end));
    if (this.items.length) wanted.add(this.#rows[this.#rowOf(this.#current)]);
    const elements = [...wanted].sort((one, other) => one.top - other.top)
      .flatMap((row) => (row.section ? this.#heading(row) : row.widths.map((_, at) => this.#tile(row, at))));
    const [active, staying] = [document.activeElement, new Set(elements)];
    for (const child of [...this.element.children]) if (!staying.has(child)) this.#release(child);
    let next = this.element.firstChild;
    for (const element of elements) {
      if (element === next) next = next.nextSibling;
      else this.element.insertBefore(element, next);
    }
    if (staying.has(active) && active !== document.activeElement) active.focus({ preventScroll: true });
    this.element.className = `grid ${this.kind.name}`;
    this.element.ariaMultiSelectable = String(this.#isSelectable);
    this.element.classList.toggle("selecting", this.isTicking || this.selected.size > 0);
    this.element.classList.toggle("ticking", this.isTicking);
  }

  get #isSelectable() {
    return Boolean(this.onSelect) && !this.kind.isFixed;
  }

  #layOut() {
    this.#width = this.element.clientWidth;
    const { rows, height } = layOut(this.#sections, this.kind.shape(this.#width));
    this.#rows = rows;
    this.element.style.height = `${height}px`;
  }

  /** Lay out for a new width, with the same tiles at the top of the window. */
  #reflow() {
    const row = this.#rows[this.#rowsWithin(0)[0]];
    this.#layOut();
    if (row?.first) scroller.scrollTop += this.#rows[this.#rowOf(row.first)].top - row.top;
  }

  #rowsWithin(margin) {
    const top = scroller.getBoundingClientRect().top - this.element.getBoundingClientRect().top;
    return [
      firstRow(this.#rows, (row) => row.top + row.height > top - margin),
      firstRow(this.#rows, (row) => row.top > top + scroller.clientHeight + margin),
    ];
  }

  #rowOf(index) {
    return firstRow(this.#rows, (row) => row.first + row.widths.length > index);
  }

  #heading(row) {
    row.element ??= make("div.heading", { role: "presentation" },
      make("strong", {}, row.section.title), make("span", {}, row.section.note));
    row.element.style.cssText = `top: ${row.top}px; height: ${row.height}px`;
    return row.element;
  }

  #tile(row, at) {
    const index = row.first + at;
    const [item, { kind }] = [this.items[index], this];
    const label = kind.label(item);
    const look = `${kind.name} ${item.key} ${item.cover} ${label}`;
    const tile = this.#kept.get(look) ?? make("div.tile", { role: "option", ariaLabel: label, look }, kind.draw(item),
      this.#isSelectable && make("span.tick", {}, icon("check")),
      this.#isSelectable && make("span.zoom", { title: "Open" }, icon("zoom")));
    this.#kept.delete(look);
    this.#kept.set(look, tile);
    if (this.#kept.size > MOST_KEPT) this.#kept.delete(this.#kept.keys().next().value);
    Object.assign(tile, { index, tabIndex: index === this.#current ? 0 : -1, ariaPosInSet: index + 1, ariaSetSize: this.items.length });
    tile.ariaSelected = String(this.selected.has(item.key));
    tile.style.cssText = `top: ${row.top}px; left: ${row.lefts[at]}px; width: ${row.widths[at]}px; height: ${row.height}px`;
    return tile;
  }

  /** Pictures that were scrolled past before they came must not hold up those now in view. */
  #release(element) {
    element.remove();
    for (const picture of element.querySelectorAll("img")) {
      if (picture.complete) continue;
      picture.removeAttribute("src");
      this.#kept.delete(element.look);
    }
  }

  #click({ target, detail, shiftKey, ctrlKey, metaKey }) {
    const tile = target.closest(".tile");
    if (!tile || detail > 1) return;
    const item = this.items[tile.index];
    const isChoosing = this.isTicking || this.selected.size || shiftKey || ctrlKey || metaKey || target.closest(".tick");
    if (target.closest(".add-name")) {
      if (!this.selected.has(item.key)) this.clear();
      this.select([item]);
      $("#bar input").focus();
    } else if (this.#isSelectable && isChoosing && !target.closest(".zoom")) this.#toggle(tile.index, shiftKey);
    else this.onOpen(item);
  }

  #toggle(index, asRange) {
    const ends = [index, asRange ? this.#anchor ?? index : index];
    this.select(this.items.slice(Math.min(...ends), Math.max(...ends) + 1), !this.selected.has(this.items[index].key));
    this.#anchor = index;
  }

  #key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [here, last] = [this.#current, this.items.length - 1];
    const page = Math.max(Math.floor(scroller.clientHeight / this.#rows[this.#rowOf(here)].height) - 1, 1);
    const index = {
      ArrowLeft: Math.max(here - 1, 0),
      ArrowRight: Math.min(here + 1, last),
      ArrowUp: this.#beside(-1),
      ArrowDown: this.#beside(1),
      PageUp: this.#beside(-page),
      PageDown: this.#beside(page),
      Home: 0,
      End: last,
    }[event.key];
    if (index !== undefined) this.focus(index);
    else if (event.key === " " && this.#isSelectable) this.#toggle(here, event.shiftKey);
    else if (event.key === "Enter" && !event.repeat) this.onOpen(this.items[here]);
    else return;
    event.preventDefault();
  }

  /** The index of the tile that is so many rows above or below the current one. */
  #beside(rows) {
    const from = this.#rowOf(this.#current);
    let to = Math.max(Math.min(from + rows, this.#rows.length - 1), 0);
    if (this.#rows[to].section) to += to ? Math.sign(rows) : 1;
    const [own, other] = [this.#rows[from], this.#rows[to]];
    const centre = own.lefts[this.#current - own.first] + own.widths[this.#current - own.first] / 2;
    return other.first + other.lefts.findLastIndex((left) => left <= centre);
  }
}
