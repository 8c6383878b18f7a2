// Pointing at a chart, with a mouse or a finger: shows the nearest mark's values, and opens what it stands for.

import { all, byId, make, on } from "../elements.js";
import { drawn } from "./draw.js";

const REACH = 30; // pixels
const DOUBT = 2; // pixels. If other marks are at most this much further from a finger, the reader is asked to choose.
const tip = byId("tip");

// Vega keeps each mark's item, with its row and its tooltip, on the mark's element.
export const marksOf = (chart) => all(".role-mark:not(.mark-line) > *", chart).filter((mark) => mark.__data__?.tooltip);

// Returns the marks within reach, nearest first. On a single curve, a mouse picks a period at any height above or below
// its point. A finger picks the nearest point, however far away that is.
function marksNear(chart, { clientX, clientY, pointerType }) {
  const [entry, frame] = [drawn.get(chart), chart.getBoundingClientRect()];
  if (!entry?.view) return [];
  entry.boxes ??= marksOf(chart).map((mark) => {
    const { left, top, width, height } = mark.getBoundingClientRect();
    const isPoint = mark.parentElement.matches(".mark-symbol");
    const [x, y] = [left + width / 2 - frame.left, top + height / 2 - frame.top];
    return { mark, row: mark.__data__.datum, x, y, across: isPoint ? 0 : width / 2, up: isPoint ? 0 : height / 2 };
  });
  const isCurve = chart.closest(".research") && entry.boxes[0]?.row.period;
  const upright = isCurve && pointerType !== "touch" && !entry.boxes[0].row.group ? 0.08 : 1;
  const reach = isCurve && upright === 1 ? Infinity : REACH;
  const beyond = (offset, half) => Math.max(0, Math.abs(offset) - half);
  const [x, y] = [clientX - frame.left, clientY - frame.top];
  return entry.boxes
    .map((box) => ({
      ...box,
      distance: Math.hypot(beyond(x - box.x, box.across), upright * beyond(y - box.y, box.up)),
    }))
    .filter(({ distance }) => distance <= reach)
    .sort((a, b) => a.distance - b.distance);
}

export function hideTip() {
  tip.hidden = true;
  for (const mark of all(".pointed")) mark.classList.remove("pointed");
}

function showTip(mark, content) {
  hideTip();
  mark.classList.add("pointed");
  tip.replaceChildren(...content);
  Object.assign(tip.style, { left: 0, top: 0 });
  tip.hidden = false;
  const [{ right, left, bottom }, room] = [mark.getBoundingClientRect(), document.documentElement.clientWidth];
  const x = right + 12 + tip.offsetWidth < room ? right + 12 : Math.max(4, left - 12 - tip.offsetWidth);
  Object.assign(tip.style, { left: `${x + scrollX}px`, top: `${bottom + 10 + scrollY}px` });
}

function describe({ mark, row }) {
  const values = Object.entries(mark.__data__.tooltip).filter(([, value]) => !/^(null|NaN)/.test(value));
  const lines = values.map(([name, value]) => make("div", {}, make("span", {}, `${name} `), String(value)));
  showTip(mark, row.subject && !mark.closest(".research, .check") ? [make("b", {}, row.subject), ...lines] : lines);
}

on("pointermove", ".chart", (chart, event) => {
  if (event.pointerType === "touch") return;
  const [nearest] = marksNear(chart, event);
  chart.style.cursor =
    nearest && (nearest.row.link || (nearest.row.period && chart.closest(".research"))) ? "pointer" : "";
  nearest ? describe(nearest) : hideTip();
});
on("pointerout", ".chart", (_, event) => event.pointerType === "touch" || hideTip());

// A browser may move a finger's click to a neighbouring element, so the place is taken from the touch itself.
let pressed;
addEventListener("pointerdown", (event) => {
  pressed = event;
  if (!tip.contains(event.target)) hideTip();
});

on("click", ".chart", (chart, event) => {
  const near = marksNear(chart, pressed ?? event);
  if (near.length === 0) return;
  const { mark, row, distance } = near[0];
  const rivals = near.filter((other) => pressed?.pointerType === "touch" && other.distance <= distance + DOUBT);
  if (row.link && rivals.length > 1) {
    showTip(
      mark,
      rivals.slice(0, 6).map((one) => make("a", { href: `#${one.row.link}` }, one.row.label)),
    );
  } else if (row.link) {
    location.hash = row.link;
  } else {
    describe(near[0]);
    chart.dispatchEvent(new CustomEvent("chosen", { bubbles: true, detail: row }));
  }
});
addEventListener("hashchange", hideTip);
addEventListener("keydown", ({ key }) => key === "Escape" && hideTip());
