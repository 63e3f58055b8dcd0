// The memory's photos of a face in any picture, which is not stored.

import { button, counted, fill, make } from "../dom.js";
import { address, go } from "../route.js";
import { request } from "../server.js";
import { PHOTOS, photoTiles } from "../tiles.js";
import { link, View } from "./view.js";

const LARGEST = 100 * 2 ** 20;
let [picture, searches] = [null, 0];

export function searchFor(file) {
  picture = file;
  go({ view: "search", id: ++searches });
}

export class Search extends View {
  tab = "search";

  constructor(route) {
    super(route);
    this.picture = Number(route.id) === searches ? picture : null;
    const chooser = make("input", { type: "file", accept: "image/*,.heic,.heif", onchange: () => searchFor(chooser.files[0]) });
    this.choose = (kind) => button("Choose a picture", () => chooser.click(), { icon: "photo", kind });
    this.choices = make("div.choices");
    this.header.after(this.choices);
    this.addGrid("Photos of this face", PHOTOS);
    this.heading("Search by a picture", this.picture && "Searching…");
  }

  async load() {
    if (!this.picture) return null;
    if (this.picture.size > LARGEST) throw new Error("That file is over 100 MB, which is too large to search for.");
    const options = { method: "POST", headers: { "Content-Type": "application/octet-stream" }, body: this.picture };
    return (await request(`search/${Number(this.route.nth) || 1}`, options)).json();
  }

  /** A search is of the moment when it was made. */
  get isInUse() {
    return true;
  }

  drawFailure(text) {
    this.heading("Search by a picture");
    this.grid.show([]);
    this.tell("That picture cannot be searched for", text, this.choose("main"));
  }

  draw(found) {
    this.notice.classList.toggle("target", !found);
    if (!found) return this.tell("Drop a picture here", "Or paste one. The photos of its face are found, named or not. The picture is not stored.", this.choose("main"));
    const { faces, photos, nearest } = found;
    const nth = Number(this.route.nth) || 1;
    const { person, name } = faces[nth - 1];
    this.heading(name ? `This looks like ${name}` : "Search by a picture", `${counted(photos.length, "photo")} of this face, the likeliest first`, {
      cover: make("img", { src: faces[nth - 1].picture, alt: "The face searched for" }),
      tools: [person && link("Open the person", address({ view: "person", id: person }), "unnamed"), this.choose()],
    });
    fill(this.choices, faces.length > 1 && make("nav.which", { ariaLabel: "Faces in the picture" }, faces.map(({ picture }, at) =>
      make("a", { href: address({ ...this.route, nth: at + 1 }), ariaCurrent: at + 1 === nth ? "true" : null }, make("img", { src: picture, alt: `Face ${at + 1}` })))));
    this.tell();
    return this.grid.show([{ items: photoTiles(photos) }, { title: "No likely match", note: "These are the nearest, and probably show other people", items: photoTiles(nearest) }]);
  }
}
