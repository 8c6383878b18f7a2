// What the start page says, at any of its stages.

import { all, byId, make, messageOf } from "../../../report/page/scripts/elements.js";
import { adviceOf } from "../advice.js";

// Advice is a link only where this page has its control.
export function withAdvice(said) {
  const shown = make("span", {}, messageOf(said));
  for (const link of all("a", shown)) {
    if (!byId(`setting-${adviceOf(link).get("at")}`)) link.replaceWith(link.textContent);
  }
  return shown;
}

export function showFault(error) {
  byId("fault").replaceChildren(error ? withAdvice(error) : "");
  byId("fault").hidden = !error;
  if (error) byId("fault").scrollIntoView({ block: "nearest" });
}

// Wraps an action, so that its error is shown in place of the last one.
export const attempt =
  (action) =>
  (...given) => {
    showFault(null);
    return action(...given).catch(showFault);
  };

export function showNotes(place, notes) {
  const warnings = notes
    .filter(({ warns }) => warns)
    .map((note) => make("p", { className: "note warning" }, make("strong", {}, "Warning. "), withAdvice(note)));
  const choices = notes.filter(({ warns, text }) => text && !warns).map((note) => make("li", {}, withAdvice(note)));
  const folded = make(
    "details",
    { className: "more", open: place.querySelector("details")?.open },
    make("summary", {}, "Choices made for you"),
    make("ul", { className: "soft" }, choices),
  );
  place.replaceChildren(...warnings, ...(choices.length ? [folded] : []));
}

export function duration(seconds) {
  const [unit, size] = seconds < 90 ? ["second", 1] : seconds < 5400 ? ["minute", 60] : ["hour", 3600];
  const number = Math.max(1, Math.round(seconds / size));
  const round = number > 12 ? 5 * Math.round(number / 5) : number;
  return `${round} ${unit}${round > 1 ? "s" : ""}`;
}
