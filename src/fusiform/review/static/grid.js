// A grid of face tiles that keyboard and mouse can select from. All text is set as text.

export function thumbnail(face) {
  return Object.assign(new Image(), { src: `face/${face}`, alt: "", loading: "lazy" });
}

export class Grid {
  #items = new Map();
  #anchor = null;

  constructor(element, { onOpen, onSelect }) {
    this.element = element;
    this.onSelect = onSelect;
    const on = (type, handle) => element.addEventListener(type, (event) => {
      const tile = event.target.closest(".tile");
      if (tile) handle(tile, event);
    });
    on("click", (tile, event) => this.#toggle(tile, event.shiftKey));
    on("dblclick", (tile) => onOpen(this.#items.get(tile)));
    on("keydown", (tile, event) => {
      const columns = getComputedStyle(element).gridTemplateColumns.split(" ").length;
      const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
      if (step) this.#tiles[this.#tiles.indexOf(tile) + step]?.focus();
      else if (event.key === " ") this.#toggle(tile, event.shiftKey);
      else if (event.key === "Enter") onOpen(this.#items.get(tile));
      else return;
      event.preventDefault();
    });
  }

  get #tiles() {
    return [...this.#items.keys()];
  }

  get size() {
    return this.#items.size;
  }

  /** The item that was last in focus. */
  get current() {
    return this.#items.get(this.element.querySelector('[tabindex="0"]'));
  }

  /** The ids of the selected items, or with `false`, of the others. */
  ids(selected = true) {
    const chosen = this.#tiles.filter((tile) => (tile.ariaSelected === "true") === selected);
    return chosen.map((tile) => this.#items.get(tile).id);
  }

  clear() {
    this.#items.clear();
    this.#anchor = null;
    this.element.replaceChildren();
  }

  /** Each item has an `id`, a `face`, `captions`, and may be `selected`. */
  append(items) {
    const shown = new Set([...this.#items.values()].map((item) => item.id));
    for (const item of items.filter((item) => !shown.has(item.id))) {
      const tile = Object.assign(document.createElement("div"), { className: "tile", role: "option" });
      tile.tabIndex = this.size ? -1 : 0;
      tile.ariaSelected = String(Boolean(item.selected));
      tile.ariaLabel = tile.title = item.captions.join(", ") || `face ${item.face}`;
      const lines = item.captions.map((textContent) => Object.assign(document.createElement("span"), { textContent }));
      tile.append(thumbnail(item.face), ...lines);
      tile.addEventListener("focus", () => {
        this.element.querySelector('[tabindex="0"]').tabIndex = -1;
        tile.tabIndex = 0;
        this.onSelect();
      });
      this.#items.set(tile, item);
      this.element.append(tile);
    }
    this.onSelect();
  }

  focus() {
    this.element.querySelector('[tabindex="0"]')?.focus();
  }

  selectAllOrNone() {
    this.#select(this.#tiles, this.ids().length === 0);
  }

  #toggle(tile, asRange) {
    const ends = [tile, asRange && this.#anchor || tile].map((end) => this.#tiles.indexOf(end));
    this.#select(this.#tiles.slice(Math.min(...ends), Math.max(...ends) + 1), tile.ariaSelected !== "true");
    this.#anchor = tile;
  }

  #select(tiles, selected) {
    for (const tile of tiles) tile.ariaSelected = String(selected);
    this.onSelect();
  }
}
