// A field for a name, which offers the known people with their faces.

import { counted, fill, folded, make, thumbnail } from "./dom.js";
import { people } from "./server.js";

const MOST_OFFERS = 6;
let made = 0;

/** Those of `cards` whose name holds each word of `text`. Names that start with it come first. */
export function matching(cards, text) {
  const wanted = folded(text);
  const found = cards.filter((card) => wanted.split(/\s+/).every((word) => (card.folded ??= folded(card.name)).includes(word)));
  return found.sort((one, other) => other.folded.startsWith(wanted) - one.folded.startsWith(wanted));
}

export class NameBox {
  #offers = [];
  #active = -1;

  /**
   * `onName` gets the text, or an offered name with its card. If the box is `knownOnly`, it offers
   * people as soon as it has the focus, and Enter takes the first.
   */
  constructor(label, onName, { knownOnly = false, submit } = {}) {
    Object.assign(this, { onName, knownOnly });
    this.list = make("ul.offers", { id: `offers-${++made}`, role: "listbox", ariaLabel: "Known people", hidden: true });
    this.input = make("input", {
      role: "combobox", ariaLabel: label, placeholder: label, ariaAutoComplete: "list", ariaExpanded: "false",
      autocomplete: "off", spellcheck: false, maxLength: 200, dir: "auto",
      oninput: () => this.#offer(),
      onfocus: () => knownOnly && this.#offer(),
      onblur: () => this.#show([]),
      onkeydown: (event) => this.#key(event),
    });
    this.input.setAttribute("aria-controls", this.list.id);
    this.list.onmousedown = (event) => event.preventDefault(); // The field keeps the focus.
    this.element = make("form.name-box", {}, this.input, this.list, submit && make("button.main", {}, submit));
    this.element.onsubmit = (event) => {
      event.preventDefault();
      this.#take(this.#offers[this.#active]);
    };
  }

  clear() {
    this.input.value = "";
    this.#show([]);
  }

  #take(card) {
    if (card) this.input.value = card.name;
    this.#show([]);
    if (card || (!this.knownOnly && this.input.value.trim())) this.onName(this.input.value, card);
  }

  async #offer() {
    const cards = await people().catch(() => []);
    const isWanted = document.activeElement === this.input && (this.knownOnly || this.input.value.trim());
    this.#show(isWanted ? matching(cards, this.input.value).slice(0, MOST_OFFERS) : []);
  }

  #show(offers, active = this.knownOnly ? 0 : -1) {
    [this.#offers, this.#active] = [offers, active];
    fill(this.list, offers.map((card, at) => make("li", {
      id: `${this.list.id}-${at}`, role: "option", ariaSelected: String(at === active), onclick: () => this.#take(card),
    }, thumbnail(card.cover), make("span", {}, card.name), make("small", {}, counted(card.photos, "photo")))));
    this.list.hidden = !offers.length;
    if (offers.length) this.list.scrollIntoView({ block: "nearest" });
    this.input.ariaExpanded = String(offers.length > 0);
    this.input.setAttribute("aria-activedescendant", this.list.children[active]?.id ?? "");
  }

  #key(event) {
    const [step, count] = [{ ArrowDown: 1, ArrowUp: -1 }[event.key], this.#offers.length];
    if (!step || !count) return;
    event.preventDefault();
    this.#show(this.#offers, (Math.max(this.#active, -(step > 0)) + step + count) % count);
  }
}
