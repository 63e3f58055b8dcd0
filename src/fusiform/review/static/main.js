// Which view is on show, keeping its place, and keeping it up to date.

import { afterEachAction, isBusy } from "./acting.js";
import { nameBox, setBar } from "./bar.js";
import { $, sentence } from "./dom.js";
import { handleKey, typeAhead } from "./keyboard.js";
import { address, currentRoute, go } from "./route.js";
import { status, updateStatus } from "./server.js";
import { showOffline, showStatus, showTab } from "./shell.js";
import { isViewing, showViewer } from "./viewer/viewer.js";
import { Add } from "./views/add.js";
import { Aside } from "./views/aside.js";
import { Group } from "./views/group.js";
import { People } from "./views/people.js";
import { Person } from "./views/person.js";
import { Photos } from "./views/photos.js";
import { Questions } from "./views/questions.js";
import { Search, searchFor } from "./views/search.js";
import { Unnamed } from "./views/unnamed.js";
import { link } from "./views/view.js";

const VIEWS = { add: Add, aside: Aside, group: Group, people: People, person: Person, photos: Photos, questions: Questions, search: Search, unnamed: Unnamed };
const POLL_MILLISECONDS = 1000;
const IDLE_MILLISECONDS = 1500;
const main = $("main");
const places = JSON.parse(sessionStorage.places ?? "{}");
/** The view's `address` once it is drawn, the memory's `version` then, and when it may next be reloaded. */
let [view, shown, turn, touchedAt] = [null, {}, 0, -Infinity];

async function show() {
  const { photo, face, ...route } = currentRoute();
  if (!Object.hasOwn(VIEWS, route.view)) {
    return go({ view: !status.overview?.photos ? "add" : status.overview.people ? "people" : "unnamed" }, { replace: true });
  }
  if (!view || address(route) !== address(view.route)) {
    keepPlace();
    shown = {};
    if (route.view === view?.route.view && route.id === view.route.id) view.route = route;
    else mount(Object.assign(new VIEWS[route.view](route), { reload }));
    await reload();
  }
  return showViewer(currentRoute(), view);
}

function mount(next) {
  view = next;
  setBar(null);
  main.replaceChildren(view.element);
  main.focus();
  showTab(view.tab);
  view.showBar();
}

function keepPlace() {
  if (!shown.address) return;
  places[shown.address] = { top: main.scrollTop, tile: view.grid?.place };
  sessionStorage.places = JSON.stringify(places);
}

async function reload() {
  const [own, started, { version }] = [++turn, performance.now(), status];
  if (!status.overview && !view.worksWithoutMemory) {
    shown = { version };
    return view.tell("No photos yet", "", link("Add photos", "#add", "add", "main"));
  }
  const { data, error } = await Promise.resolve(view.load()).then((data) => ({ data }), (error) => ({ error }));
  if (own !== turn) return undefined;
  // A list that is on show stays, and the banner says that the server has gone.
  if (error) return shown.address || view.drawFailure(sentence(error.message));
  view.draw(data);
  if (own !== turn) return undefined;
  if (!shown.address) {
    const { top = 0, tile } = places[address(view.route)] ?? {};
    main.scrollTop = top;
    if (view.grid) view.grid.place = { index: 0, ...tile, hadFocus: tile?.hadFocus && document.activeElement === main };
  }
  shown = { address: address(view.route), version, restUntil: performance.now() + 5 * (performance.now() - started) };
  return undefined;
}

async function poll() {
  await updateStatus().then(() => {
    showOffline(null);
    showStatus();
    view?.onStatus?.();
  }, showOffline);
}

/** A scan or another tab changes the lists, but never while the user is choosing or typing. */
function isIdle() {
  const isAtWork = isBusy() || isViewing() || view.isInUse || nameBox.input.value;
  const isResting = performance.now() < Math.max(touchedAt + IDLE_MILLISECONDS, shown.restUntil ?? 0);
  return !isAtWork && (!isResting || !view.grid?.items.length);
}

async function watch() {
  if (!document.hidden) {
    await poll();
    if ("version" in shown && shown.version !== status.version && isIdle()) await reload();
  }
  setTimeout(watch, POLL_MILLISECONDS);
}

afterEachAction(async () => {
  await poll();
  await reload();
  await showViewer(currentRoute(), view);
});

function takePicture(event, files) {
  $("#dropping").hidden = true;
  if (!files.length) return;
  event.preventDefault();
  searchFor(files[0]);
}

addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  $("#dropping").hidden = false;
});
addEventListener("dragleave", ({ relatedTarget }) => { $("#dropping").hidden ||= !relatedTarget; });
addEventListener("drop", (event) => takePicture(event, event.dataTransfer.files));
addEventListener("paste", (event) => event.target.matches?.("input") || takePicture(event, event.clipboardData.files));
for (const type of ["pointerdown", "pointermove", "keydown", "wheel"]) addEventListener(type, () => { touchedAt = performance.now(); }, { passive: true });
main.addEventListener("scroll", () => view.grid?.render(), { passive: true });
new ResizeObserver(() => view?.grid?.render()).observe(main);
addEventListener("pagehide", keepPlace);

await poll();
addEventListener("popstate", show);
addEventListener("keydown", (event) => handleKey(event, view));
addEventListener("acted", ({ detail }) => typeAhead(view, detail));
await show();
setTimeout(watch, POLL_MILLISECONDS);
