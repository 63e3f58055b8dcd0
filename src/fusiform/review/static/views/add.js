// Choosing a folder to scan. A browser keeps paths from a page, so the folders come from the server.

import { act, complain } from "../acting.js";
import { button, counted, fill, icon, make } from "../dom.js";
import { ask, status } from "../server.js";
import { link, View } from "./view.js";

let lastFolder = "~";

export class Add extends View {
  tab = "add";
  worksWithoutMemory = true;
  #turn = 0;

  constructor(route) {
    super(route);
    this.search = make("input", { ariaLabel: "Folder", placeholder: "A folder's path", autocomplete: "off", spellcheck: false, required: true });
    this.search.oninput = () => this.#browse(this.search.value, { isTyped: true });
    this.up = button("", () => this.#browse(this.above), { icon: "up", ariaLabel: "Up one folder", title: "Up one folder" });
    this.start = make("button.main", {}, "Scan this folder");
    this.folders = make("ul.folders", { ariaLabel: "Subfolders" });
    this.report = make("section.card.report", { hidden: true, ariaLabel: "The last scan" });
    const onsubmit = (event) => {
      event.preventDefault();
      act("scan", { folder: this.search.value });
    };
    this.element.classList.add("narrow");
    this.element.append(this.report, make("section.card", {}, make("form.path", { onsubmit }, this.up, this.search, this.start), this.folders),
      make("p.footnote", {}, `Names and faces are kept in ${status.memory}.`));
    this.heading(status.overview?.photos ? "Add photos" : "Start with a folder of photos",
      "Faces are found in the folder and all below it. Nothing is changed there, and nothing leaves this computer.");
    this.#browse(lastFolder);
  }

  async #browse(path, { isTyped = false } = {}) {
    const turn = ++this.#turn;
    // A path that is half typed is no mistake.
    const found = await ask("folders", { path }).catch((error) => { if (!isTyped) complain(error); });
    if (!found || turn !== this.#turn) return;
    const hadFocus = this.folders.contains(document.activeElement);
    [lastFolder, this.above, this.up.disabled] = [found.path, found.parent, !found.parent];
    if (!isTyped) this.search.value = found.path;
    fill(this.folders, found.folders.length
      ? found.folders.map(({ name, path }) => make("li", {}, button(name, () => this.#browse(path), { icon: "folder", kind: "plain" })))
      : make("li.none", {}, icon("folder"), "No subfolders"));
    if (hadFocus) (this.folders.querySelector("button") ?? this.start).focus();
  }

  load() {}

  draw() {
    this.onStatus();
  }

  onStatus() {
    const { stage, scan, error } = status.work;
    this.start.disabled = Boolean(stage) && stage !== "elsewhere";
    this.report.hidden = !scan;
    const look = JSON.stringify([Boolean(stage), scan?.stopped, error, !stage && scan]);
    if (!scan || look === this.look) return;
    this.look = look;
    const failures = !stage && scan.failed && make("details", {}, make("summary", {}, `${counted(scan.failed, "photo")} could not be read`),
      make("ul", {}, scan.failures.map((line) => make("li", {}, line))));
    const others = Object.entries(scan.passed_over).map(([kind, count]) => counted(count, kind));
    const [title, text] = outcome(status.work);
    fill(this.report, make("h2", {}, title), make("p", {}, text),
      !stage && others.length && make("p", {}, `Passed over: ${others.join(", ")}.`), failures,
      (stage || scan.faces) && make("div.tools", {}, link("Name the people", "#unnamed", "unnamed", "main"), link("See the photos", "#photos", "photo")));
  }
}

function outcome({ stage, error, scan: { folder, total, done, faces, failed, stopped } }) {
  if (stage) return ["Scanning", "You can start to name people while it runs."];
  if (error) return ["The scan failed", error];
  if (stopped) return ["The scan was stopped", "What it found is kept. Scan the folder again to go on from there."];
  if (!total) return ["No photos", `There is no photo in ${folder}.`];
  return [`Found ${counted(faces, "face")} in ${counted(done - failed, "photo")}`, folder];
}
