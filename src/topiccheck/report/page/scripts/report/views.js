// Shows the view that the address names. Back and Forward return to the reader's place and focus in it.

import { drawCharts } from "../charts/draw.js";
import { all, byId, make, on } from "../elements.js";
import { source } from "../offline/source.js";
import { offerTables } from "../sorting.js";
import { readAddress } from "./address.js";
import { compose, startComposer } from "./figure.js";
import { showWork } from "./naming.js";
import { startReader } from "./reader.js";
import { loadView, measures, tableRows } from "./result.js";
import { setFilter } from "./search.js";
import { wholeText } from "./whole_text.js";

const MOST_KEPT = 12; // views that stay as the reader left them
const overview = byId("overview");
const overviewTitle = document.title;
const kept = new Map();
const setters = new WeakMap([[overview, setFilter]]); // they set a view to what the address says
const places = new Map(); // by entry of the history
let [entry, focused, visits] = [null, null, 0];

// Opens a view that only the live page has. It is never kept, since what it shows may change at any step.
async function openOwnView(name, settings) {
  const view = make("main", { className: "own", hidden: true, innerHTML: await source.ownView(name, settings) });
  overview.after(view);
  return view;
}

async function openView(name, settings) {
  if (source.ownViews?.includes(name)) return openOwnView(name, settings);
  if (name === "text") name += `?${settings}`;
  else if (!["model", "differences", "figure", ...measures.map(({ link }) => link)].includes(name)) return overview;
  let view = kept.get(name);
  if (!view) {
    view = name.startsWith("text") ? await wholeText(settings) : await loadView(name);
    if (!view) return overview;
    view.hidden = true;
    if (view.querySelector(".reader")) setters.set(view, await startReader(view));
    if (name === "figure") setters.set(view, startComposer(view));
    offerTables(view);
    view = kept.get(name) ?? view;
    overview.after(view);
  }
  kept.delete(name);
  kept.set(name, view);
  for (const [old, stale] of [...kept].slice(0, -MOST_KEPT)) {
    stale.remove();
    kept.delete(old);
  }
  return view;
}

// Previous and Next follow the table as the reader has sorted and filtered it.
function linkNeighbours(view, row) {
  const order = [...row.parentElement.rows].filter((other) => !other.hidden || other === row);
  for (const link of all("[data-neighbour]", view)) {
    const neighbour = order[order.indexOf(row) + Number(link.dataset.neighbour)];
    if (neighbour) link.href = neighbour.querySelector("a").hash;
    else link.removeAttribute("href");
  }
}

function goToSection(view, name) {
  const section = all("[data-section]", view).find((one) => one.dataset.section === name);
  if (name !== "search") (section ?? view).querySelector("h1, h2").focus({ preventScroll: true });
  section ? section.scrollIntoView() : scrollTo(0, 0);
  view.querySelector("blockquote.chosen")?.scrollIntoView({ block: "center" });
}

export async function followAddress() {
  if (entry) places.set(entry, { scroll: scrollY, focused });
  entry = null;
  const [visit, { name, settings }] = [++visits, readAddress()];
  if (!history.state) history.replaceState(`${Date.now()} ${visit}`, "");
  const view = await openView(name, settings);
  if (visit === visits) await setters.get(view)?.(settings);
  if (visit !== visits) return;
  entry = history.state;
  for (const other of all("body > main")) other.hidden = other !== view;
  for (const old of all("main.own[hidden]")) old.remove();
  if (name.startsWith("topic-") && view !== overview) linkNeighbours(view, tableRows[name.slice(6)]);
  showWork();
  document.title = view === overview ? overviewTitle : `${view.querySelector("h1").textContent} · ${overviewTitle}`;
  const place = places.get(entry);
  if (place) {
    place.focused?.focus({ preventScroll: true });
    scrollTo(0, place.scroll);
  } else {
    goToSection(view, name);
  }
  if (!place) dispatchEvent(new Event("viewshown"));
  await (name === "figure" ? compose() : drawCharts(view));
}

history.scrollRestoration = "manual";
addEventListener("focusin", ({ target }) => (focused = target));
addEventListener("hashchange", followAddress);
// A link to the address that is on show changes nothing, so no hashchange follows.
on(
  "click",
  "a[href^='#']",
  (link) => link.hash === location.hash && !overview.hidden && setTimeout(goToSection, 0, overview, readAddress().name),
);
