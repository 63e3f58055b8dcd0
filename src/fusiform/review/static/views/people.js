// Everyone who has a name.

import { counted, icon, make } from "../dom.js";
import { matching } from "../name-box.js";
import { go } from "../route.js";
import { ask, people, status } from "../server.js";
import { keyed, PEOPLE } from "../tiles.js";
import { link, View } from "./view.js";

/** It outlasts a visit to someone who was found. */
let wanted = "";

export class People extends View {
  tab = "people";
  #cards = [];

  constructor(route) {
    super(route);
    this.search = make("input", { type: "search", placeholder: "Find someone", ariaLabel: "Find someone", value: wanted, autocomplete: "off" });
    this.search.oninput = () => this.#list();
    this.search.onkeydown = ({ key }) => {
      if (key === "Enter" && this.grid.items.length) this.grid.onOpen(this.grid.items[0]);
    };
    this.offer = make("div");
    this.heading("People", " ", { tools: [this.offer, make("label.search", {}, icon("search"), this.search)] });
    this.addGrid("People", PEOPLE, { onOpen: ({ id, cover }) => go({ view: "person", id, was: cover }) });
  }

  load() {
    return people();
  }

  draw(cards) {
    this.#cards = keyed(cards, "id");
    this.header.querySelector("p").textContent = counted(cards.length, "person", "people");
    this.#list();
    if (cards.length > 1) ask("merges").then((pairs) => this.#offerMerges(pairs), () => {});
    else this.#offerMerges([]);
  }

  #offerMerges({ length }) {
    this.offer.replaceChildren(length ? link(counted(length, "likely merge"), "#questions", "people", "soft") : "");
  }

  #list() {
    wanted = this.search.value;
    const found = matching(this.#cards, wanted);
    if (found.length) this.tell();
    else if (this.#cards.length) this.tell(`Nobody is called “${wanted.trim()}”`, "Check the spelling, or try part of the name.");
    else this.tell("Nobody has a name yet", "", status.overview.groups ? link("Name someone", "#unnamed", "unnamed", "main") : link("Add photos", "#add", "add", "main"));
    this.grid.show([{ items: found }], this.#cards);
  }

  bar() {
    const cards = this.grid.chosen;
    if (!cards.length) return null;
    const isOne = cards.length === 1;
    const show = () => go({ view: "photos", with: cards.map(({ id }) => id).join() });
    return {
      label: isOne ? cards[0].name : counted(cards.length, "person", "people"),
      placeholder: isOne ? "A new name" : "One name for them",
      submit: isOne ? "Rename" : "Merge",
      onName: (name) => this.change("name", { people: cards, name }),
      actions: [this.choosing()[1], { id: "photos", label: isOne ? "Photos" : "Photos together", icon: "photo", run: show }],
    };
  }
}
