// What surrounds every view: the counts, undo and redo, and the progress of a scan.

import { act } from "./acting.js";
import { $, counted, icon, number, sentence } from "./dom.js";
import { send, status } from "./server.js";

const [words, progress, stop] = $("#work").children;

export function travel(way) {
  const step = status.overview?.[way];
  if (step) act(way, step);
}

export function showTab(tab) {
  for (const link of document.querySelectorAll("header nav a")) link.ariaCurrent = link.hash === `#${tab}` ? "page" : null;
}

export function showOffline(error) {
  const text = error ? sentence(error.message) : "";
  if ($("#offline").textContent !== text) Object.assign($("#offline"), { textContent: text, hidden: !error });
  if (error) $("#work").hidden = true;
}

export function showStatus() {
  const { overview } = status;
  for (const count of document.querySelectorAll("[data-count]")) count.textContent = overview?.[count.dataset.count] ? number(overview[count.dataset.count]) : "";
  for (const [way, word] of [["undo", "Undo"], ["redo", "Redo"]]) {
    const step = overview?.[way];
    Object.assign($(`#${way}`), { disabled: !step, title: step ? `${word} “${step.summary}”` : `Nothing to ${way}` });
  }
  $("#named").hidden = !overview?.faces;
  if (overview?.faces) {
    Object.assign($("#named progress"), { max: overview.faces, value: overview.named });
    $("#named small").textContent = `${number(overview.named)} of ${counted(overview.faces, "face")} named`;
  }
  showWork(status.work);
}

function showWork({ stage, scan, error }) {
  $("#work").hidden = !stage && !(error && !scan);
  words.textContent = {
    listing: () => `Looking for photos: ${number(scan.total)} so far`,
    scanning: () => (scan.stopped ? "Stopping…" : `Scanning: ${number(scan.done)} of ${counted(scan.total, "photo")}, ${counted(scan.faces, "face")}`),
    grouping: () => "Bringing the groups up to date…",
    elsewhere: () => `Photos are being added by another program: ${counted(status.overview.faces, "face")} so far`,
  }[stage]?.() ?? `The groups could not be brought up to date: ${error}`;
  progress.hidden = !stage;
  if (stage === "scanning") Object.assign(progress, { max: scan.total, value: scan.done });
  else progress.removeAttribute("value");
  stop.hidden = !["listing", "scanning"].includes(stage);
  stop.disabled = Boolean(scan?.stopped);
}

for (const element of document.querySelectorAll("[data-icon]")) element.prepend(icon(element.dataset.icon));
for (const way of ["undo", "redo"]) $(`#${way}`).onclick = (event) => event.detail > 1 || travel(way);
// It must not wait its turn behind an action that is waiting for the scan.
stop.onclick = () => send("stop").then(() => { stop.disabled = true; }, showOffline);
