// Calls to `fusiform review`, and what it last said of the memory.

export class Refusal extends Error {}
export class Unreachable extends Error {}

/** The reply to a request. Throws the server's own words if it refuses. */
export async function request(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw new Unreachable("The page cannot reach fusiform review, which seems to have stopped. Start it again, and open the address that it prints.");
  });
  if (!response.ok) throw new Refusal(await response.text());
  return response;
}

async function post(address, body) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  return (await request(address, options)).json();
}

export const ask = (verb, body = {}) => post(`ask/${verb}`, body);
export const send = (verb, body = {}) => post(`do/${verb}`, body);

/** `overview` is null while there is no memory. `version` changes whenever the memory does. */
export const status = { version: null, overview: null, memory: "", work: {} };
let latest = 0;

export async function updateStatus() {
  const turn = ++latest;
  const news = await ask("status", { version: status.version });
  if (turn > (status.turn ?? 0)) Object.assign(status, news, { turn });
}

let known = {};

/** Everyone who has a name, with most faces first. */
export function people() {
  if (known.version !== status.version) {
    const cards = status.overview ? ask("people") : Promise.resolve([]);
    known = { version: status.version, cards };
    cards.catch(() => { known = {}; });
  }
  return known.cards;
}

/** Faces as an action carries them: each with the status and the name under which it was shown. */
export function seen(faces) {
  const bunches = Map.groupBy(faces, ({ status, who }) => JSON.stringify([status, who]));
  return [...bunches.values()].map((own) => ({ status: own[0].status, who: own[0].who, faces: own.map(({ face }) => face) }));
}
