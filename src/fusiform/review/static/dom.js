// Building elements and wording numbers. Text is only ever set as text.

const ICONS = {
  add: "M12 5v14M5 12h14",
  back: "M19 12H5M11 6l-6 6 6 6",
  check: "M5 12.5l4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6L6 18",
  draw: "M4 8V4h4M16 4h4v4M20 16v4h-4M8 20H4v-4M12 9v6M9 12h6",
  edit: "M4 20l1-4L16 5l3 3L8 19zM14 7l3 3",
  erase: "M5 7h14M9 7V4h6v3M7 7l1 13h8l1-13",
  folder: "M3 6h6l2 2h10v11H3z",
  hide: "M3 12q9-12 18 0-9 12-18 0zM5 20L19 4",
  next: "M9 5l7 7-7 7",
  people: "M9 11a3.5 3.5 0 100-7 3.5 3.5 0 000 7zM2 20a7 6 0 0114 0M16 4.5a3.5 3.5 0 010 6M19 15a7 6 0 013 5",
  photo: "M3 5h18v14H3zM3 16l5-5 5 5 3-3 5 5M16 9h.01",
  previous: "M15 5l-7 7 7 7",
  question: "M12 21a9 9 0 100-18 9 9 0 000 18zM9.5 9.5a2.5 2.5 0 114 2c-1 .7-1.5 1.2-1.5 2M12 17h.01",
  redo: "M16 5l4 4-4 4M20 9H10a5 5 0 000 10h5",
  remove: "M12 21a9 9 0 100-18 9 9 0 000 18zM8 12h8",
  search: "M11 18a7 7 0 100-14 7 7 0 000 14zM16 16l5 5",
  undo: "M8 5L4 9l4 4M4 9h10a5 5 0 010 10H9",
  unnamed: "M12 12a4 4 0 100-8 4 4 0 000 8zM4 21a8 6 0 0116 0",
  up: "M12 19V5M6 11l6-6 6 6",
  zoom: "M14 4h6v6M10 20H4v-6M20 4l-6 6M4 20l6-6",
};

export const $ = (selector) => document.querySelector(selector);

/** An element, as in `make("p.note", { hidden: true }, "text", child)`. Blank children are left out. */
export function make(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  return fill(element, ...element.childNodes, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter(Boolean));
  return element;
}

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.ariaHidden = "true";
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

/** A button that passes over the second click of a double click, which may land on something new. */
export function button(label, run, { icon: symbol, kind, ...properties } = {}) {
  const onclick = (event) => event.detail > 1 || run();
  return make(kind ? `button.${kind}` : "button", { type: "button", onclick, ...properties },
    symbol && icon(symbol), label && make("span", {}, label));
}

export const thumbnail = (face, alt = "") => make("img", { src: `face/${face}`, alt, draggable: false });

export const number = (value) => value.toLocaleString("en");
export const counted = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const percent = (share) => (share > 0.99 ? "over 99%" : `${Math.floor(100 * share)}%`);
export const sentence = (text) => text.replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1)).replace(/(?<![.?!])$/, ".");

const dates = (options) => {
  const format = new Intl.DateTimeFormat("en-GB", { ...options, timeZone: "UTC" });
  // A camera's clock has no zone, so it is shown as it stands.
  return (taken) => (taken ? format.format(new Date(`${taken.slice(0, 19)}Z`)) : "No date");
};
export const month = dates({ year: "numeric", month: "long" });
export const moment = dates({ dateStyle: "long", timeStyle: "short" });

/** Text without its case and accents, for finding names. */
export const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();
