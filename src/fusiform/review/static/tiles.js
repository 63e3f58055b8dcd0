// The kinds of tile, and the sections that they are listed in.

import { counted, icon, make, month, percent, thumbnail } from "./dom.js";
import { columns, justified } from "./layout.js";

export const keyed = (items, field) => items.map((item) => Object.assign(item, { key: item[field] }));

/** Who a face is taken for, and on whose word. */
export function standing({ status, confidence }) {
  return {
    confirmed: "Confirmed",
    guess: `A guess, ${percent(confidence)} sure`,
    stranger: "Not named yet",
    unclear: "Too unclear to judge",
    hidden: "Hidden",
  }[status];
}

/** A badge for a probability that is worth a second look. */
const doubt = (probability) => probability < 0.99 && make("span.badge", {}, percent(probability));

const clock = (seconds) => new Date(1000 * seconds).toISOString().slice(11, 19).replace(/^00:0?|^0/, "");

/** Where a face is in a video, or in a file of several pages. */
export const whereabouts = ({ start, end, page }) => (page ? `Page ${page}` : start !== null && `${clock(start)} to ${clock(Math.ceil(end))}`);

export const FACES = {
  name: "faces",
  shape: columns(112, () => 0, 8),
  label: (face) => [`Face ${face.face}`, face.name, standing(face)].filter(Boolean).join(", "),
  draw: (face) => [thumbnail(face.face), face.status === "guess" && doubt(face.confidence)],
};

export const PEOPLE = {
  name: "people",
  shape: columns(128, () => 66, 18),
  label: ({ name, photos }) => `${name}, ${counted(photos, "photo")}`,
  draw: ({ cover, name, photos }) => [thumbnail(cover), make("strong", { title: name }, name), make("small", {}, counted(photos, "photo"))],
};

export const GROUPS = {
  name: "groups",
  shape: columns(176, (width) => 36 - Math.round(width / 4), 14),
  label: ({ faces }) => `Unnamed, ${counted(faces.length, "face")}`,
  draw({ cover, faces }) {
    const others = faces.filter((face) => face !== cover);
    const some = others.filter((_, at) => at % Math.max(Math.floor(others.length / 3), 1) === 0).slice(0, 3);
    return [
      make("div.mosaic", {}, [cover, ...some].map((face) => thumbnail(face))),
      make("div.caption", {}, make("span.add-name", {}, "Add a name"), make("small", {}, counted(faces.length, "face"))),
    ];
  },
};

export const PHOTOS = {
  name: "photos",
  isFixed: true,
  shape: justified(200),
  label: ({ photo, taken, probability }) => [`Photo ${photo}`, month(taken), probability >= 0 && percent(probability)].filter(Boolean).join(", "),
  draw({ photo, face, probability }) {
    const picture = make("img", { src: `photo/${photo}/tile${face ? `?face=${face}` : ""}`, alt: "", draggable: false, fetchPriority: "low" });
    picture.onerror = () => picture.src && picture.replaceWith(make("span.missing", {}, icon("photo"), "Not available"));
    return [picture, doubt(probability)];
  },
};

export const photoTiles = (rows) => rows.map(([photo, width, height, taken, face, probability]) =>
  ({ key: photo, photo, aspect: width / height, taken, face, probability }));

/** Sections of a month each, newest first, and then one for those without a date. */
export function byMonth(items, noun) {
  const newestFirst = items.toSorted(({ taken: one }, { taken: other }) => ((one ?? "") < (other ?? "")) - ((one ?? "") > (other ?? "")));
  return [...Map.groupBy(newestFirst, ({ taken }) => taken?.slice(0, 7)).values()]
    .map((own) => ({ title: month(own[0].taken), note: counted(own.length, noun), items: own }));
}
