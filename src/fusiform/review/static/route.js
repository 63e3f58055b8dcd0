// The address after "#". It holds ids and never names, as the browser's history outlives `forget`.

export function currentRoute() {
  const [view, query] = location.hash.slice(1).split("?");
  return { ...Object.fromEntries(new URLSearchParams(query)), view };
}

export function address({ view, ...values }) {
  const query = String(new URLSearchParams(Object.entries(values).filter(([, value]) => value)));
  return query ? `#${view}?${query}` : `#${view}`;
}

export function go(route, { replace = false, state = null } = {}) {
  history[replace ? "replaceState" : "pushState"](state, "", address(route));
  dispatchEvent(new PopStateEvent("popstate"));
}
