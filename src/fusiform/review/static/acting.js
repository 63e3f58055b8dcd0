// Changing the memory: one action at a time, asking first if the server says to, and saying what happened.

import { $, fill, make, sentence } from "./dom.js";
import { send } from "./server.js";

const REPEAT_MILLISECONDS = 400;
const TOAST_MILLISECONDS = 8000;
const [toast, dialog] = [$("#toast"), $("#asking")];
const [message, undoButton, closeButton] = toast.children;
let [refresh, last, timer] = [null, {}, 0];

export const isBusy = () => document.body.ariaBusy === "true";

/** `work` brings the page up to date after each action, whether it was done or refused. */
export function afterEachAction(work) {
  refresh = work;
}

/** Resolves to whether it was done. `then` runs on success, before the page is brought up to date. */
export async function act(verb, body, then) {
  // What a key pressed twice would act on has not been seen yet. A name must be typed again anyway.
  const isRepeat = verb !== "name" && verb === last.verb && performance.now() - last.time < REPEAT_MILLISECONDS;
  if (isBusy() || isRepeat) return false;
  last = { verb, time: performance.now() };
  document.body.ariaBusy = "true";
  let [reply, failure] = [null, null];
  try {
    reply = await send(verb, body);
    while (reply?.question) reply = await agrees(reply) ? await send(verb, { ...body, agreed: reply.question }) : null;
    if (reply) then?.(reply);
  } catch (error) {
    [reply, failure] = [null, error];
  }
  await refresh();
  document.body.ariaBusy = null;
  if (failure) complain(failure);
  else if (reply?.said) say(reply.said, reply.undo);
  dispatchEvent(new CustomEvent("acted", { detail: Boolean(reply) }));
  return Boolean(reply);
}

function agrees({ question, button }) {
  const [title, ...lines] = question.split("\n");
  $("#question").textContent = title;
  fill(dialog.querySelector("div"), lines.map((line) => make("p", {}, line)));
  Object.assign(dialog.querySelector("[value=yes]"), { textContent: button, className: button.startsWith("Forget") ? "danger" : "main" });
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "yes");
  });
}

function say(text, step, isError = false) {
  message.textContent = $("#announcer").textContent = text;
  undoButton.hidden = !step;
  undoButton.onclick = (event) => event.detail > 1 || act("undo", step);
  toast.classList.toggle("error", isError);
  toast.hidden = false;
  clearTimeout(timer);
  if (!isError) timer = setTimeout(hush, TOAST_MILLISECONDS);
}

export const complain = (error) => say(sentence(error.message), null, true);

function hush() {
  toast.hidden = true;
}

closeButton.onclick = hush;
// The second click of a double click may land on a button that the first one brought up.
dialog.addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
dialog.addEventListener("keydown", (event) => event.repeat && event.preventDefault());
