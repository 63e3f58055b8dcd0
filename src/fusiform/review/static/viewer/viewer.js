// One photo over the list that it came from, with every face in it.

import { act } from "../acting.js";
import { $, button, counted, fill, icon, make, moment, number, sentence, thumbnail } from "../dom.js";
import { NameBox } from "../name-box.js";
import { address, currentRoute, go } from "../route.js";
import { ask, seen } from "../server.js";
import { standing, whereabouts } from "../tiles.js";
import { Drawing } from "./drawing.js";
import { Stage } from "./stage.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SWIPE = 60;
const element = $("#viewer");
const stage = new Stage(choose);
const nameBox = new NameBox("Who is this?", name, { submit: "Name" });
const [position, title, panel] = [make("span.position"), make("span.name"), make("aside", { ariaLabel: "About this photo" })];
const [previous, next] = [["previous", "Previous photo", -1], ["next", "Next photo", 1]].map(([symbol, ariaLabel, by]) =>
  make(`button.plain.${symbol}`, { ariaLabel, onclick: () => step(by) }, icon(symbol)));
element.append(make("div.theatre", {}, stage.element, previous, next,
  make("div.top", {}, button("", close, { icon: "close", kind: "plain", ariaLabel: "Close the photo" }), position, title)), panel);

/** The list as it was on opening, so that a correction does not change what comes next. */
let [items, index] = [[], -1];
let [photo, current, drawing, turn] = [null, null, null, 0];

export const isViewing = () => !element.hidden;

export function openViewer(list, item) {
  [items, index] = [list, list.indexOf(item)];
  go({ ...currentRoute(), photo: item.photo, face: item.face }, { state: { isOpened: true } });
}

/** Show what `route` names, over the `view`. */
export async function showViewer(route, view) {
  const own = ++turn;
  if (!route.photo) return hide(view);
  const id = Number(route.photo);
  if (items[index]?.photo !== id) {
    items = view.grid?.items ?? [];
    index = items.findIndex((item) => item.photo === id);
  }
  const [wasHidden, isSame] = [element.hidden, photo?.id === id];
  [element.hidden, $("#shell").inert, panel.inert] = [false, true, !isSame];
  if (!isSame) leavePhoto();
  if (wasHidden || !isSame) element.focus();
  [previous.hidden, next.hidden] = [index < 1, index < 0 || index === items.length - 1];
  position.textContent = index < 0 ? "" : `${number(index + 1)} of ${number(items.length)}`;
  const found = await ask("photo", { id }).then((reply) => reply ?? "This photo is not in the memory.", ({ message }) => sentence(message));
  if (own !== turn) return undefined;
  if (typeof found === "string") {
    leavePhoto();
    fill(panel);
    return stage.clear(make("div.excuse", {}, make("p", {}, found)));
  }
  const wanted = current?.face ?? Number(route.face);
  [photo, panel.inert] = [{ ...found, id }, false];
  current = photo.faces.find(({ face }) => face === wanted) ?? (photo.faces.length === 1 && !wanted ? photo.faces[0] : null);
  return draw();
}

function hide(view) {
  if (element.hidden) return;
  [element.hidden, $("#shell").inert] = [true, false];
  leavePhoto();
  stage.clear();
  fill(panel);
  const found = view.grid?.items.findIndex(({ key }) => key === items[index]?.key);
  view.grid?.focus(found >= 0 ? found : undefined);
}

function leavePhoto() {
  drawing?.end();
  nameBox.clear();
  [photo, current, drawing, title.textContent] = [null, null, null, ""];
}

function close() {
  if (history.state?.isOpened) history.back();
  else go({ ...currentRoute(), photo: null, face: null }, { replace: true });
}

function step(by) {
  if (!items[index + by] || index < 0) return;
  index += by;
  leavePhoto();
  go({ ...currentRoute(), photo: items[index].photo, face: items[index].face }, { replace: true, state: history.state });
}

function choose(face) {
  if (!photo) return;
  drawing?.end();
  nameBox.clear();
  [current, drawing] = [face, null];
  draw();
}

function draw() {
  const [hadFocus, wasTyping] = [panel.contains(document.activeElement), document.activeElement === nameBox.input];
  stage.show(photo, current);
  title.textContent = [photo.paths[0]?.split(/[\\/]/).at(-1), photo.taken && moment(photo.taken)].filter(Boolean).join(" · ");
  nameBox.input.placeholder = current?.name ? "Someone else?" : "Who is this?";
  fill(panel,
    make("div.lead", {}, make("h2", {}, photo.faces.length ? counted(photo.faces.length, "face") : "No faces"),
      !drawing && button("Add a missed face", startDrawing, { icon: "draw" })),
    drawing && drawingTools(),
    make("ul.faces", {}, photo.faces.map(row)),
    make("dl", {}, make("dt", {}, "Taken"), make("dd", {}, moment(photo.taken)),
      make("dt", {}, "Size"), make("dd", {}, `${number(photo.width)} × ${number(photo.height)}`),
      make("dt", {}, photo.paths.length > 1 ? "Files" : "File"), (photo.paths.length ? photo.paths : ["None"]).map((path) => make("dd.path", {}, path))));
  if (wasTyping && nameBox.input.value && nameBox.input.isConnected) nameBox.input.focus();
  else if (hadFocus) element.focus();
  panel.querySelector("li.current, .drawing")?.scrollIntoView({ block: "nearest" });
}

function row(face) {
  const isCurrent = face === current;
  const head = make("button.plain.head", { ariaExpanded: String(isCurrent), onclick: () => choose(face) },
    thumbnail(face.face), make("span", {}, make("strong", {}, face.name ?? "Unnamed"), make("small", {}, [whereabouts(face), face.status !== "stranger" && standing(face)].filter(Boolean).join(" · "))));
  if (!isCurrent) return make("li", {}, head);
  const body = { seen: seen([face]) };
  const home = face.person ? { view: "person", id: face.person, was: face.face } : face.group && { view: "group", id: face.group, was: face.face };
  return make("li.current", {}, head, nameBox.element, make("div.tools", {},
    face.status === "guess" && button("Confirm", () => act("name", { ...body, name: face.name }), { icon: "check", title: "Ctrl+Enter" }),
    face.name && button("Not this person", () => act("reject", body), { icon: "remove", title: "Delete" }),
    button("Hide", () => act("dismiss", body), { icon: "hide", title: "Shift+Delete" }),
    home && make("a.button", { href: address(home) }, icon("people"), "All their faces")));
}

function name(text) {
  if (drawing?.box) addDrawn(text);
  else if (current) act("name", { seen: seen([current]), name: text }, () => nameBox.clear());
}

function startDrawing() {
  if (!stage.frame) return;
  choose(null);
  drawing = new Drawing(stage.frame, photo, ({ isDragged } = {}) => {
    draw();
    if (isDragged) nameBox.input.focus();
  });
  draw();
}

function drawingTools() {
  return make("div.drawing", {},
    make("p", {}, drawing.box ? "Name this face, or add it without a name." : "Drag a box round the face, from the forehead to the chin. Or move one with the arrow keys; with Shift they resize it."),
    drawing.box && nameBox.element,
    make("div.tools", {}, drawing.box && button("Add without a name", () => addDrawn(null), { title: "Ctrl+Enter" }), button("Cancel", () => choose(null))));
}

function addDrawn(text) {
  const { id } = photo;
  act("draw", { photo: id, box: drawing.box, name: text, seen: seen(photo.faces) }, ({ face }) => {
    if (photo?.id !== id) return;
    choose(null);
    current = { face };
  });
}

/** Handle a key, called as in "Shift+Delete". Returns whether it was one of the viewer's. */
export function viewerKey(key, { isTyping, isText }) {
  const [arrow, hasText] = [ARROWS[key.replace("Shift+", "")], isTyping && nameBox.input.value];
  const action = !hasText && !panel.inert && [...panel.querySelectorAll("button")].find((own) => own.title && own.title === key);
  if (key === "Escape" && hasText) nameBox.clear();
  else if (key === "Escape") drawing ? choose(null) : close();
  else if (action) action.click();
  else if (arrow && !hasText) {
    const [across, down] = arrow;
    if (drawing) drawing.nudge(across, down, key.startsWith("Shift"));
    else if (across) step(across);
    else if (photo?.faces.length) choose(photo.faces.at((Math.max(photo.faces.indexOf(current), -(down > 0)) + down) % photo.faces.length));
  } else {
    if (isText && !isTyping && nameBox.input.isConnected) nameBox.input.focus();
    return false;
  }
  return true;
}

stage.element.onpointerdown = (down) => {
  stage.element.onpointerup = (up) => {
    const across = up.clientX - down.clientX;
    if (up.pointerType === "touch" && !drawing && Math.abs(across) > SWIPE) step(-Math.sign(across));
  };
};
