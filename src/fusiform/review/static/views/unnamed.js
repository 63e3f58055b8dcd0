// The groups of strangers, largest first.

import { counted } from "../dom.js";
import { go } from "../route.js";
import { ask, status } from "../server.js";
import { GROUPS, keyed } from "../tiles.js";
import { link, View } from "./view.js";

export class Unnamed extends View {
  tab = "unnamed";

  constructor(route) {
    super(route);
    this.addGrid("Unnamed people", GROUPS, { onOpen: ({ id, cover }) => go({ view: "group", id, was: cover }) });
    this.heading("Unnamed");
  }

  load() {
    return ask("groups");
  }

  draw(groups) {
    const [several, once] = [true, false].map((isMany) => keyed(groups, "id").filter(({ faces }) => faces.length > 1 === isMany));
    this.heading("Unnamed", groups.length && `${counted(groups.length, "group")} of faces that look like one person. Open one to check it, or add a name at once.`);
    if (groups.length) this.tell();
    else if (status.work.stage) this.tell("No groups yet", "They appear here as faces are found.");
    else if (status.overview.named) this.tell("Nobody is left to name", "", link("Add photos", "#add", "add"));
    else this.tell("No faces to name", "The photos so far show no face that is clear enough to group.", link("Add photos", "#add", "add"));
    this.grid.show([{ items: several }, { title: "Seen once", note: counted(once.length, "face"), items: once }]);
  }

  bar() {
    const groups = this.grid.chosen;
    if (!groups.length) return null;
    const seen = groups.map(({ who, faces }) => ({ who, faces, status: "stranger" }));
    const faces = counted(groups.reduce((sum, { faces }) => sum + faces.length, 0), "face");
    return {
      label: groups.length > 1 ? `${faces} in ${counted(groups.length, "group")}` : faces,
      placeholder: "Who is this?",
      onName: (name) => this.change("name", { seen, name, as_groups: true }),
      actions: [...this.choosing(), this.hiding(seen)],
    };
  }
}
