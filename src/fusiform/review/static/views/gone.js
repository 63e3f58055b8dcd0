// A person or a group that has been named, merged or regrouped since its address was made.

import { address, currentRoute, go } from "../route.js";
import { ask } from "../server.js";
import { link } from "./view.js";

/** Where the face that `was` on the cover is now, if it is anywhere. */
export async function successor(was) {
  const [face] = was ? await ask("faces", { ids: [Number(was)] }) : [];
  if (face?.person) return { view: "person", id: face.person, was };
  return face?.group ? { view: "group", id: face.group, was } : null;
}

export function showGone(view, next, what) {
  const { photo, face } = currentRoute();
  if (next) return go({ ...next, photo, face }, { replace: true, state: history.state });
  view.heading("No longer here");
  view.grid.show([]);
  return view.tell(`This ${what} is no longer in the memory`, "Its faces have been moved, hidden or erased.", link("Back to the list", address(view.parent)));
}
