import { Grid, thumbnail } from "./grid.js";

const PAGE = 120;
const $ = (selector) => document.querySelector(selector);
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const isGroup = (who) => /^stranger-\d+$/.test(who);
const grid = new Grid($("#grid"), { onOpen: open, onSelect: describeSelection });
const skipped = [];
/** What is on show. It is replaced whole, so that a late reply can tell that it is stale. */
let view = {};

async function call(verb, body = {}) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${verb}`, request).catch(() => {
    throw new Error("fusiform review is no longer running.");
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

function say(text, isError = false) {
  $("#status").textContent = text;
  $("#status").classList.toggle("error", isError);
}

const complain = (error) => say(error.message, true);

// Showing

const card = ({ who, faces, cover }) => ({ id: who, face: cover, captions: [who, counted(faces, "face")] });
const VIEWS = {
  groups: {
    title: () => "Strangers",
    empty: "There are no strangers. Add photos with fusiform scan.",
    load: async ({ offset }) => (await call("groups", { offset })).map(card),
  },
  people: {
    title: () => "People",
    empty: "Nobody is here. Name a group of strangers.",
    load: async ({ offset }) => (await call("people", { offset, containing: $("#filter").value })).map(card),
  },
  faces: {
    title: ({ who }) => who,
    empty: "No face is left here.",
    load: async ({ who, offset }) => (await call("faces", { who, offset })).map(({ face, confirmed }) => (
      { id: face, face, captions: confirmed || isGroup(who) ? [] : ["a guess"] }
    )),
  },
  question: {
    title: ({ question }) => question ? `Is this ${question.who}?` : "Questions",
    empty: "There are no near misses. Name more strangers, and look again.",
    async load(own) {
      own.question = await call("question", { who: own.who, skipped });
      const { faces = [], likely = [] } = own.question ?? {};
      return faces.map((face) => ({ id: face, face, captions: [], selected: likely.includes(face) }));
    },
  },
};

async function show() {
  const [kind, who] = location.hash.slice(1).split("/");
  const own = view = { kind: Object.hasOwn(VIEWS, kind) ? kind : "groups", who: who ? decodeURIComponent(who) : null, offset: 0 };
  grid.clear();
  const items = await VIEWS[own.kind].load(own).catch((error) => {
    complain(error);
    return [];
  });
  if (own !== view) return;
  for (const tool of document.querySelectorAll("[data-in]")) {
    tool.hidden = !tool.dataset.in.includes(own.kind) || (!items.length && tool.id !== "filter");
  }
  $("#ask").hidden ||= isGroup(own.who);
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${own.kind}` ? "page" : null;
  $("#title").textContent = VIEWS[own.kind].title(own);
  $("#examples").replaceChildren(...(own.question?.examples ?? []).map(thumbnail));
  Object.assign($("#empty"), { textContent: VIEWS[own.kind].empty, hidden: items.length > 0 });
  add(items);
  if (document.activeElement !== $("#filter")) grid.focus();
  await showCounts();
}

function add(items) {
  view.offset += items.length;
  grid.append(items);
  $("#more").hidden = items.length < PAGE;
}

async function showMore() {
  const own = view;
  $("#more").hidden = true;
  const items = await VIEWS[own.kind].load(own);
  if (own === view) add(items);
}

async function showCounts() {
  const { faces, named, people, groups } = await call("counts");
  $("#counts").textContent = `${named.toLocaleString("en")} of ${counted(faces, "face")} named; `
    + `${counted(people, "name")}, ${counted(groups, "group")}`;
}

function go(kind, who) {
  history.pushState(null, "", who ? `#${kind}/${encodeURIComponent(who)}` : `#${kind}`);
  return show();
}

function open(item) {
  if (typeof item.id === "string") return go("faces", item.id).catch(complain);
  const [picture, excuse] = $("#photo").children;
  excuse.textContent = "";
  picture.onerror = () => {
    picture.onerror = null;
    picture.src = `face/${item.face}`;
    excuse.textContent = "The photo has moved or changed, so this is the stored thumbnail.";
  };
  picture.src = `photo/${item.face}`;
  $("#photo").showModal();
}

/** Whom a name would go to: the selection, or else the person on show or in focus. */
function subjects() {
  return grid.ids().length ? grid.ids() : [view.kind === "faces" ? view.who : grid.current?.id].filter(Boolean);
}

function describeSelection() {
  const chosen = grid.ids().length;
  $("#name").placeholder = `Name ${chosen ? `the ${chosen} selected` : subjects()[0] ?? ""} (n)`;
  $("#answer").textContent = `Yes to ${chosen}, no to ${grid.size - chosen}`;
}

// Acting

/** One change at a time, so that a key pressed twice cannot answer a question unseen. */
function act(waiting, change) {
  return async (event) => {
    event?.preventDefault();
    if (document.body.ariaBusy) return;
    document.body.ariaBusy = "true";
    say(waiting);
    await change().then(say, complain);
    document.body.ariaBusy = null;
  };
}

/** Show the same place again or, if the change has emptied it, the list that it was in. */
async function refresh() {
  const isGone = view.kind === "faces" && !await call("faces", { who: view.who, offset: 0 }).catch(() => null);
  await (isGone ? go(isGroup(view.who) ? "groups" : "people") : show());
}

$("#naming").onsubmit = act("Naming…", async () => {
  const [who, name] = [subjects(), $("#name").value.trim()];
  await call("name", { who, name });
  $("#name").value = "";
  await refresh();
  return `${who.length === 1 && typeof who[0] === "string" ? who[0] : `The ${who.length} selected`}: now ${name}.`;
});

$("#reject").onclick = act("Rejecting…", async () => {
  const faces = grid.ids().length ? grid.ids() : [grid.current.id];
  const { dropped } = await call("reject", { faces });
  await refresh();
  const gone = dropped.map((name) => ` ${name} has no confirmed face left, and is no longer known.`);
  return `Rejected ${counted(faces.length, "face")}.${gone.join("")}`;
});

$("#answer").onclick = act("Saving…", async () => {
  if (!grid.size) return "";
  const [{ who }, yes, no] = [view.question, grid.ids(), grid.ids(false)];
  await call("answer", { who, yes, no });
  await show();
  return `${counted(yes.length, "more face")} for ${who}.`;
});

$("#skip").onclick = act("", async () => {
  skipped.push(view.question.who);
  await go("question");
  return "";
});

$("#undo").onclick = act("Undoing…", async () => {
  const summary = await call("undo");
  await refresh();
  return `Took back: ${summary}.`;
});

$("#sleep").onclick = act("Sleeping. A large memory takes a minute…", async () => {
  const { people, groups } = await call("sleep");
  await refresh();
  return `Slept, and now holds ${counted(people, "name")} and ${counted(groups, "group")}.`;
});

$("#forget").onclick = () => {
  $("#confirm p").textContent = `Erase ${view.who} and all their faces? This cannot be undone.`;
  $("#confirm").showModal();
};

$("#erase").onclick = act("Forgetting…", async () => {
  $("#confirm").close();
  const faces = await call("forget", { who: view.who });
  await refresh();
  return `Forgot ${counted(faces, "face")}.`;
});

$("#keep").onclick = () => $("#confirm").close();
$("#photo").onclick = () => $("#photo").close();
$("#all").onclick = () => grid.selectAllOrNone();
$("#ask").onclick = () => go("question", view.who).catch(complain);
$("#more").onclick = () => showMore().catch(complain);
$("#filter").oninput = () => show().catch(complain);
$("#name").oninput = async () => {
  const cards = await call("people", { offset: 0, containing: $("#name").value }).catch(() => []);
  $("#names").replaceChildren(...cards.slice(0, 12).map(({ who }) => new Option(who, who)));
};

document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || $("dialog[open]")) return;
  const isTyping = event.target.matches("input");
  if (event.key === "Escape") {
    if (isTyping) grid.focus();
    else if (view.kind === "faces") go(isGroup(view.who) ? "groups" : "people").catch(complain);
    return;
  }
  const tool = [...document.querySelectorAll("[data-key]")].find((own) => own.dataset.key === event.key);
  if (isTyping || !tool || tool.closest("[hidden]")) return;
  event.preventDefault();
  if (tool.matches("input")) tool.focus();
  else tool.click();
};

for (const link of document.querySelectorAll("nav a")) {
  link.onclick = (event) => {
    event.preventDefault();
    say("");
    go(link.hash.slice(1)).catch(complain);
  };
}
new IntersectionObserver(([button]) => button.isIntersecting && $("#more").click(), { rootMargin: "400px" }).observe($("#more"));
window.onpopstate = () => show().catch(complain);
// A running scan moves the counts, but never the tiles under the pointer.
setInterval(() => document.hidden || document.body.ariaBusy || showCounts().catch(() => {}), 4000);
show().catch(complain);
