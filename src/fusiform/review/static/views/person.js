// One person, as faces or as whole photos.

import { nameBox } from "../bar.js";
import { button, counted, make, number, thumbnail } from "../dom.js";
import { address, go } from "../route.js";
import { ask, seen } from "../server.js";
import { byMonth, FACES, keyed, PHOTOS, photoTiles } from "../tiles.js";
import { showGone, successor } from "./gone.js";
import { faceCount, link, tabs, View } from "./view.js";

export class Person extends View {
  tab = "people";
  parent = { view: "people" };
  #card = null;
  #isRenaming = false;

  constructor(route) {
    super(route);
    this.choices = make("div.choices");
    this.header.after(this.choices);
    this.addGrid("Faces or photos of this person", FACES);
  }

  async load() {
    const { id, show } = this.route;
    const person = await ask("person", { id: Number(id) });
    if (!person) return { next: await successor(this.#card?.cover ?? this.route.was) };
    return { ...person, photos: show === "photos" && (await ask("photos", { with: [Number(id)], without: [] })).photos };
  }

  draw({ card, faces, photos, next }) {
    this.#card = card;
    this.choices.replaceChildren();
    if (!card) return showGone(this, next, "person");
    const [guesses, confirmed] = ["guess", "confirmed"].map((own) => keyed(faces, "face").filter(({ status }) => status === own));
    const tab = (label, show) => [label, address({ ...this.route, show }), this.route.show === show];
    this.heading(card.name, `${counted(card.photos, "photo")} · ${number(card.confirmed)} of ${faceCount(faces)} confirmed`, {
      cover: thumbnail(card.cover),
      tools: [
        link("Find more", address({ view: "questions", id: card.id }), "question"),
        button("Rename", () => this.#rename(), { icon: "edit" }),
        button("Forget", () => this.change("forget", { who: card }, () => go(this.parent, { replace: true })), { icon: "erase" }),
      ],
    });
    this.choices.append(tabs("Show", tab("Faces", undefined), tab("Faces by date", "dates"), tab("Photos", "photos")));
    if (photos) this.choices.append(link("Filter", address({ view: "photos", with: card.id }), "search", "plain"));
    else if (guesses.length) this.choices.append(button("Select the guesses", () => this.grid.select(guesses), { kind: "plain" }));
    this.tell(photos?.length === 0 && "No files", "These faces were given to the memory without a file.");
    this.grid.kind = photos ? PHOTOS : FACES;
    if (photos) {
      const own = new Map(faces.map(({ photo, face }) => [photo, face]));
      return this.grid.show(byMonth(photoTiles(photos.map((row) => [...row, own.get(row[0])])), "photo"), []);
    }
    return this.grid.show(this.route.show === "dates" ? byMonth(faces, "face") : [
      { title: "Guesses", note: `${faceCount(guesses)}, the least certain first`, items: guesses },
      { title: "Confirmed", note: `${faceCount(confirmed)}, the least alike first`, items: confirmed },
    ]);
  }

  get isInUse() {
    return super.isInUse || this.#isRenaming;
  }

  #rename() {
    this.grid.clear();
    this.#isRenaming = true;
    this.showBar();
    nameBox.input.value = this.#card.name;
    nameBox.input.select();
    nameBox.input.focus();
  }

  cancel() {
    this.#isRenaming = false;
    this.showBar();
  }

  bar() {
    if (this.#isRenaming && this.grid.selected.size) nameBox.clear();
    this.#isRenaming &&= !this.grid.selected.size && Boolean(this.#card);
    if (!this.#isRenaming) return super.bar();
    const card = this.#card;
    return {
      label: card.name,
      placeholder: "A new name",
      submit: "Rename",
      onName: (name) => this.change("name", { people: [card], name }, () => this.cancel()),
      actions: [{ id: "cancel", label: "Cancel", run: () => this.cancel() }],
    };
  }

  faceActions(faces) {
    const [bunches, { name }] = [seen(faces), this.#card];
    return [
      faces.some(({ status }) => status === "guess") && {
        id: "confirm", label: "Confirm", icon: "check", key: "Ctrl+Enter", run: () => this.change("name", { seen: bunches, name }),
      },
      { id: "reject", label: "Not this person", icon: "remove", key: "Delete", run: () => this.change("reject", { seen: bunches }) },
      this.hiding(bunches),
    ];
  }
}
