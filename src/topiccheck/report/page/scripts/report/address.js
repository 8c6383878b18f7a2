// The address holds the view and its settings, as in #topic-3?period=1994&group=party%3DWhig.

export function readAddress() {
  const [, name, settings] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  return { name, settings: new URLSearchParams(settings) };
}

// A setting may be a list. Empty ones are left out.
export function addressOf(name, settings) {
  const pairs = Object.entries(settings).flatMap(([key, values]) => [values].flat().map((value) => [key, value]));
  const query = new URLSearchParams(pairs.filter(([, value]) => (value ?? "") !== "")).toString();
  return `#${name}${query && `?${query}`}`;
}

// Changes the address without a new step in the history.
export function keepInAddress(settings, name = readAddress().name) {
  try {
    history.replaceState(history.state, "", addressOf(name, settings));
  } catch {} // Safari limits how often
}
