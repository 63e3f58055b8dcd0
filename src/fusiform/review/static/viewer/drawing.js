// Drawing a box round a face that was missed: by dragging, or with the arrow keys.

import { make } from "../dom.js";
import { place } from "./stage.js";

const SHORTEST_DRAG = 8;

export class Drawing {
  /** x, y, width and height in the photo's pixels, or null before there is a box. */
  box = null;
  #outline = make("div.box.drawn", { hidden: true });

  /** `onBox` is called when a drag has ended, or a key has moved the box. */
  constructor(frame, photo, onBox) {
    Object.assign(this, { photo, onBox });
    this.sheet = make("div.sheet", { onpointerdown: (event) => this.#drag(event) }, this.#outline);
    frame.append(this.sheet);
  }

  end() {
    this.sheet.remove();
  }

  /** Arrows move the box, and with Shift they resize it. The first one puts it in the middle. */
  nudge(across, down, isResizing) {
    const { width, height } = this.photo;
    const [step, side] = [Math.min(width, height) / 50, Math.min(width, height) / 4];
    const [x, y, size] = this.box ? [this.box[0], this.box[1], this.box[2]] : [(width - side) / 2, (height - side) / 2, side];
    const growth = this.box && isResizing ? step * (across - down) : 0;
    const next = Math.min(Math.max(size + growth, 2 * step), width, height);
    const moved = (start, by, limit) => Math.min(Math.max(start + (this.box && !isResizing ? step * by : (size - next) / 2), 0), limit - next);
    this.#set([moved(x, across, width), moved(y, down, height), next, next]);
    this.onBox();
  }

  #drag(down) {
    const area = this.sheet.getBoundingClientRect();
    const within = (share) => Math.min(Math.max(share, 0), 1);
    const point = ({ clientX, clientY }) => [within((clientX - area.left) / area.width) * this.photo.width, within((clientY - area.top) / area.height) * this.photo.height];
    const [x, y] = point(down);
    down.preventDefault();
    this.sheet.setPointerCapture(down.pointerId);
    this.sheet.onpointermove = (move) => {
      const [across, below] = point(move);
      if (Math.min(Math.abs(move.clientX - down.clientX), Math.abs(move.clientY - down.clientY)) < SHORTEST_DRAG) return;
      this.#set([Math.min(x, across), Math.min(y, below), Math.abs(across - x), Math.abs(below - y)]);
    };
    this.sheet.onlostpointercapture = () => {
      this.sheet.onpointermove = null;
      if (this.box) this.onBox({ isDragged: true });
    };
  }

  #set(box) {
    this.box = box.map(Math.round);
    place(this.#outline, box, this.photo).hidden = false;
  }
}
