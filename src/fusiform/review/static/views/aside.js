// Faces that are kept apart: those too poor to judge, and those that a user hid.

import { make, number } from "../dom.js";
import { ask, seen, status } from "../server.js";
import { FACES, keyed } from "../tiles.js";
import { tabs, View } from "./view.js";

export class Aside extends View {
  tab = "aside";

  constructor(route) {
    super(route);
    this.choices = make("div.choices");
    this.header.after(this.choices);
    this.addGrid("Faces set aside", FACES);
    this.heading("Set aside");
  }

  get #isHidden() {
    return this.route.show === "hidden";
  }

  load() {
    return ask("apart", { hidden: this.#isHidden });
  }

  draw(faces) {
    const { unclear, hidden } = status.overview;
    this.heading("Set aside", this.#isHidden
      ? "These are in no list, and stay hidden through later scans."
      : "These are too blurred, small or covered to be matched. You can still name them.");
    this.choices.replaceChildren(tabs("Show",
      [`Unclear · ${number(unclear)}`, "#aside", !this.#isHidden],
      [`Hidden · ${number(hidden)}`, "#aside?show=hidden", this.#isHidden]));
    this.tell(!faces.length && (this.#isHidden ? "No face is hidden" : "No face is too unclear"));
    this.grid.show([{ items: keyed(faces, "face") }]);
  }

  faceActions(faces) {
    if (!this.#isHidden) return super.faceActions(faces);
    return [{ id: "restore", label: "Bring back", icon: "undo", run: () => this.change("restore", { seen: seen(faces) }) }];
  }
}
