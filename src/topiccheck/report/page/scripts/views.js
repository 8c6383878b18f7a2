// Shows the view that the address names. Back and Forward return to the reader's place and focus in it.

const MOST_KEPT = 12; // views that stay as the reader left them
const overview = byId("overview");
const overviewTitle = document.title;
const kept = new Map();
const places = new Map(); // by entry of the history
let [entry, focused, visits] = [null, null, 0];

async function openView(name) {
  if (!/^(topic-\d+|theme-\d+|model|differences|figure)$/.test(name) || !byId(`packed-${name}`)) return overview;
  let view = kept.get(name);
  if (!view) {
    view = Object.assign(await unpackView(name), { hidden: true });
    if (view.querySelector(".reader")) await startReader(view);
    if (name === "figure") startComposer(view);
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
  for (const link of all("[data-step]", view)) {
    const neighbour = order[order.indexOf(row) + Number(link.dataset.step)];
    neighbour ? (link.href = neighbour.querySelector("a").hash) : link.removeAttribute("href");
  }
}

function goToSection(view, name) {
  const section = all("[data-section]", view).find((one) => one.dataset.section === name);
  if (name !== "search") (section ?? view).querySelector("h1, h2").focus({ preventScroll: true });
  section ? section.scrollIntoView() : scrollTo(0, 0);
}

async function followAddress() {
  if (entry) places.set(entry, { scroll: scrollY, focused });
  entry = null;
  const [visit, name] = [++visits, location.hash.slice(1)];
  if (!history.state) history.replaceState(`${Date.now()} ${visit}`, "");
  const view = await openView(name);
  if (visit !== visits) return;
  entry = history.state;
  for (const other of all("body > main")) other.hidden = other !== view;
  if (name.startsWith("topic-") && view !== overview) linkNeighbours(view, tableRows[name.slice(6)]);
  showWork();
  document.title = view === overview ? overviewTitle : `${view.querySelector("h1").textContent} · ${overviewTitle}`;
  const place = places.get(entry);
  if (place) {
    place.focused?.focus({ preventScroll: true });
    scrollTo(0, place.scroll);
  } else {
    goToSection(view, name);
    readAbout(view, tableRows[name.slice(6)]?.querySelector(".found mark")?.textContent ?? "");
  }
  await (name === "figure" ? compose() : drawCharts(view));
}

history.scrollRestoration = "manual";
addEventListener("focusin", ({ target }) => (focused = target));
addEventListener("hashchange", followAddress);
// A link to the address that is on show changes nothing, so no hashchange follows.
on("click", "a[href^='#']", (link) => link.hash === location.hash && !overview.hidden && setTimeout(goToSection, 0, overview, link.hash.slice(1)));
if (search.value || verdict.value) await filterTable(); // a browser may keep them over a reload
await followAddress();
