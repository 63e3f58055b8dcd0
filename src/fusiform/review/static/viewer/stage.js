// A photo with a box round each face. Boxes are placed in shares of the photo, so they follow its size.

import { fill, make, sentence, thumbnail } from "../dom.js";
import { request } from "../server.js";

export function place(element, [x, y, width, height], photo) {
  const share = (pixels, side) => `${100 * pixels / side}%`;
  Object.assign(element.style, {
    left: share(x, photo.width), top: share(y, photo.height), width: share(width, photo.width), height: share(height, photo.height),
  });
  return element;
}

export class Stage {
  element = make("div.stage");
  /** The picture's own area, or null if it cannot be shown. */
  frame = null;
  #boxes = make("div");
  #shown = null;

  constructor(onChoose) {
    this.onChoose = onChoose;
  }

  /** A video or a file of pages is shown at the `moment` of one face, which stays until another is chosen. */
  show(photo, current) {
    const moment = current ?? (this.#shown?.id === photo.id ? this.moment : null) ?? photo.faces[0];
    const isThere = ({ time, page }) => time === (moment?.time ?? null) && page === (moment?.page ?? null);
    if (this.#shown?.id !== photo.id || !isThere(this.#shown)) this.#load(photo, moment);
    this.moment = moment;
    fill(this.#boxes, photo.faces.filter(isThere).map((face) => place(make("div.box", {
      ariaHidden: "true", className: face === current ? "current" : "", onclick: () => this.onChoose(face),
    }, face.name && make("span", {}, face.status === "guess" ? `${face.name}?` : face.name)), face.box, photo)));
  }

  clear(...children) {
    [this.#shown, this.frame] = [null, null];
    fill(this.element, children);
  }

  #load(photo, face) {
    const src = `photo/${photo.id}/whole${face ? `?face=${face.face}` : ""}`;
    const frame = make("div.frame", {}, make("img", { src, alt: "The photo", draggable: false, onerror: async () => {
      // An image does not say why it failed.
      const reason = await request(src).then(() => "The photo could not be shown.", ({ message }) => sentence(message));
      if (this.frame === frame) this.clear(make("div.excuse", {}, face && thumbnail(face.face, "The stored thumbnail"), make("p", {}, reason)));
    } }), this.#boxes);
    frame.style.setProperty("--aspect", photo.width / photo.height);
    frame.style.setProperty("--widest", `${3 * photo.width}px`);
    [this.#shown, this.frame] = [{ id: photo.id, time: face?.time ?? null, page: face?.page ?? null }, frame];
    fill(this.element, frame);
  }
}
