// What the memory would like to know, one thing at a time: whether two names are one person, and
// then who nearly passes as someone.

import { button, counted, fill, make, number, thumbnail } from "../dom.js";
import { ask, seen, status } from "../server.js";
import { FACES, keyed } from "../tiles.js";
import { link, View } from "./view.js";

const examples = (faces) => make("div.examples", {}, faces.map((face) => thumbnail(face)));
const keyOf = (pair) => pair.map(({ id }) => id).sort().join();

export class Questions extends View {
  tab = "questions";
  /** People's ids, and the keys of pairs. */
  #skipped = [];
  #question = null;
  #pair = null;

  constructor(route) {
    super(route);
    this.parent = route.id && { view: "person", id: route.id };
    this.sides = make("div.sides");
    this.header.after(this.sides);
    this.addGrid("Faces that may be this person", FACES, { isTicking: true });
    this.heading("Questions");
  }

  async load() {
    const [person, open] = [Number(this.route.id) || null, await this.#stillOpen()];
    if (open) return { question: open };
    const pair = !person && (await ask("merges")).find((own) => !this.#skipped.includes(keyOf(own)));
    return pair ? { pair } : { question: await ask("question", { person, skipped: this.#skipped }) };
  }

  /** A question stays as it is, with its ticks, until it is answered or skipped. */
  async #stillOpen() {
    const question = this.#question;
    if (!question) return null;
    const [person, now] = await Promise.all([
      ask("person", { id: question.person }),
      ask("faces", { ids: question.faces.map(({ face }) => face) }),
    ]);
    const open = now.filter((face) => face.status === "stranger" || (face.status === "guess" && face.person === question.person));
    return person && open.length ? { ...question, name: person.card.name, faces: open, isKept: true } : null;
  }

  draw({ question, pair }) {
    [this.#question, this.#pair] = [question, pair];
    this.tell();
    fill(this.sides, pair?.map((card) => make("div.card.side", {},
      examples(card.examples), make("strong", {}, card.name), make("small", {}, counted(card.photos, "photo")))));
    this.grid.show([{ items: keyed(question?.faces ?? [], "face") }]);
    if (pair) return this.heading("Are these one person?", "The faces under these two names look alike.");
    if (!question) return this.#drawEnd();
    this.heading(`Is this ${question.name}?`, "Tick the faces that are. The rest will not be offered for this name again.", { tools: [examples(question.examples)] });
    if (question.isKept) return undefined;
    this.grid.clear();
    return this.grid.select(question.faces.filter(({ face }) => question.likely.includes(face)));
  }

  #drawEnd() {
    this.heading("Questions");
    const again = () => {
      this.#skipped = [];
      this.reload();
    };
    if (this.#skipped.length) this.tell(`You have skipped ${counted(this.#skipped.length, "question")}`, "There are no others.", button("Ask again", again, { kind: "main" }));
    else if (!status.overview.people) this.tell("No questions yet", "Once someone has a name, faces that may be theirs are offered here.", link("Name someone", "#unnamed", "unnamed"));
    else this.tell("No questions", `No unnamed face looks like ${this.route.id ? "this person" : "anyone you have named"}.`, link("See the unnamed", "#unnamed", "unnamed"));
  }

  get isInUse() {
    return Boolean(this.#question || this.#pair);
  }

  bar() {
    return this.#pair ? this.#mergeBar(this.#pair) : this.#question && this.#answerBar(this.#question);
  }

  #mergeBar(people) {
    const merge = ({ name }, at) => ({ id: `merge-${at}`, label: `Merge as ${name}`, kind: "soft", run: () => this.change("name", { people, name }) });
    const apart = { id: "apart", label: "Different people", run: () => this.change("tell-apart", { people }) };
    return { actions: [this.#skipping(keyOf(people)), apart, ...people.map(merge)] };
  }

  #answerBar({ person, name }) {
    const [yes, no] = [true, false].map((isTicked) => this.grid.items.filter(({ key }) => this.grid.selected.has(key) === isTicked));
    const label = yes.length ? `Yes to ${number(yes.length)}${no.length ? `, no to ${number(no.length)}` : ""}` : `No to ${number(no.length)}`;
    const run = () => this.change("answer", { name, yes: seen(yes), no: seen(no) }, () => this.#close());
    return {
      label: `${number(yes.length)} of ${number(yes.length + no.length)} ticked`,
      actions: [...this.choosing(), !this.route.id && this.#skipping(person), { id: "answer", label, kind: "main", key: "Ctrl+Enter", run }],
    };
  }

  #skipping(key) {
    const run = () => {
      this.#skipped.push(key);
      this.#close();
      this.reload();
    };
    return { id: "skip", label: "Skip", run };
  }

  #close() {
    [this.#question, this.#pair] = [null, null];
    this.showBar();
  }
}
