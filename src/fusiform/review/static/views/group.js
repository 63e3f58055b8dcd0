// One group of strangers. Every face starts ticked, so that only the odd ones need a click.

import { button, number } from "../dom.js";
import { go } from "../route.js";
import { ask, seen } from "../server.js";
import { FACES, keyed } from "../tiles.js";
import { showGone, successor } from "./gone.js";
import { faceCount, View } from "./view.js";

export class Group extends View {
  tab = "unnamed";
  parent = { view: "unnamed" };
  /** The faces that started ticked, for as long as the user only takes some of them away. */
  #offered = null;

  constructor(route) {
    super(route);
    this.addGrid("Faces of this group", FACES, { isTicking: true });
    this.heading("Who is this?");
  }

  async load() {
    const faces = await ask("group", { id: Number(this.route.id) });
    return { faces, next: faces.length ? null : await successor(this.route.was) };
  }

  draw({ faces, next }) {
    if (!faces.length) return showGone(this, next, "group");
    const forget = button("Forget", () => this.change("forget", { who: faces[0].who }, () => this.#leave()), { icon: "erase" });
    this.heading("Who is this?", `${faceCount(faces)}, the least certain first. Untick any that show someone else.`, { tools: [forget] });
    this.tell();
    this.grid.show([{ items: keyed(faces, "face") }]);
    if (this.#offered) return undefined;
    this.grid.select(faces);
    this.#offered = new Set(faces.map(({ key }) => key));
    return this.showBar();
  }

  bar() {
    const { chosen, items, selected } = this.grid;
    if (!items.length && !this.notice.hidden) return null;
    if (!chosen.length) this.#offered?.clear();
    const unticked = items.filter(({ key }) => this.#offered?.has(key) && !selected.has(key));
    const isWhole = chosen.length === items.length;
    const leaveIf = (isDone) => () => isDone && this.#leave();
    return {
      label: unticked.length ? `${faceCount(chosen)}, ${number(unticked.length)} left out` : faceCount(chosen),
      placeholder: "Who is this?",
      onName: (name) => chosen.length && this.change("name",
        { name, seen: seen(chosen), unticked: seen(unticked), as_groups: isWhole || unticked.length > 0 },
        leaveIf(chosen.length + unticked.length === items.length)),
      actions: [
        ...this.choosing(),
        chosen.length && !isWhole && {
          id: "reject", label: "Split off", icon: "remove", key: "Delete", run: () => this.change("reject", { seen: seen(chosen) }),
        },
        { ...this.hiding(), disabled: !chosen.length, run: () => this.change("dismiss", { seen: seen(chosen) }, leaveIf(isWhole)) },
      ],
    };
  }

  #leave() {
    go(this.parent, { replace: true });
  }
}
