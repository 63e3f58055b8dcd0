// Whole photos by date, filtered by who is in them and when they were taken.

import { button, counted, fill, make, thumbnail } from "../dom.js";
import { NameBox } from "../name-box.js";
import { go } from "../route.js";
import { ask, people } from "../server.js";
import { byMonth, PHOTOS, photoTiles } from "../tiles.js";
import { link, View } from "./view.js";

const ids = (text) => text?.split(",").map(Number) ?? [];

export class Photos extends View {
  tab = "photos";
  #chips = { with: make("span.chips"), without: make("span.chips") };
  #dates = {};

  constructor(route) {
    super(route);
    this.alone = make("input", { type: "checkbox", onchange: () => this.#filter({ alone: this.alone.checked && 1 }) });
    this.header.after(make("div.filters", { role: "search" },
      this.#peopleField("with", "With"), this.#peopleField("without", "Without"),
      this.#dateField("since", "From"), this.#dateField("until", "To"),
      make("label.check", {}, this.alone, "Nobody else")));
    this.addGrid("Photos", PHOTOS);
    this.heading("Photos");
  }

  #peopleField(field, label) {
    const box = new NameBox(`${label} someone`, (_, { id }) => {
      box.clear();
      this.#filter({ [field]: [...new Set([...ids(this.route[field]), id])].join() });
    }, { knownOnly: true });
    box.input.placeholder = "someone…";
    if (field === "with") this.search = box.input;
    return make("div.field", {}, make("span", { ariaHidden: "true" }, label), this.#chips[field], box.element);
  }

  #dateField(field, label) {
    const input = make("input", { type: "date", max: "9999-12-31", onchange: () => this.#filter({ [field]: input.value }) });
    this.#dates[field] = input;
    return make("label.field", {}, make("span", {}, label), input);
  }

  #filter(changes) {
    go({ ...this.route, ...changes }, { replace: true });
  }

  async load() {
    const { since, until, alone } = this.route;
    const cards = await people();
    const named = (field) => ids(this.route[field]).map((id) => cards.find((card) => card.id === id));
    const chosen = { with: named("with"), without: named("without") };
    if (Object.values(chosen).flat().includes(undefined)) return { chosen: {} };
    const query = { with: ids(this.route.with), without: ids(this.route.without), since, until, alone: Boolean(alone && this.route.with) };
    return { chosen, ...await ask("photos", query) };
  }

  draw({ chosen, photos, unread }) {
    for (const [field, chips] of Object.entries(this.#chips)) fill(chips, chosen[field]?.map((card) => this.#chip(field, card)));
    for (const [field, input] of Object.entries(this.#dates)) if (input !== document.activeElement) input.value = this.route[field] ?? "";
    Object.assign(this.alone, { checked: Boolean(this.route.alone && this.route.with), disabled: !this.route.with });
    const isDated = this.route.since || this.route.until;
    const clear = (this.route.with || this.route.without || isDated) && link("Clear the filters", "#photos");
    this.heading("Photos", photos && `${counted(photos.length, "photo")}${unread ? ". Scan their folders again to read the dates that are missing." : ""}`, { tools: [photos?.length && clear] });
    if (!photos) this.tell("Someone in this filter is no longer in the memory", "", clear);
    else if (photos.length) this.tell();
    else if (clear) this.tell("No photo passes these filters", isDated && "Photos without a date are left out when you give one.", clear);
    else this.tell("No photos", "", link("Add photos", "#add", "add", "main"));
    this.grid.show(byMonth(photoTiles(photos ?? []), "photo"));
  }

  #chip(field, { id, name, cover }) {
    const remove = () => this.#filter({ [field]: ids(this.route[field]).filter((other) => other !== id).join() });
    return make("span.chip", {}, thumbnail(cover), make("span", {}, name), button("", remove, { icon: "close", kind: "plain", ariaLabel: `Remove ${name}` }));
  }
}
