// Making and finding elements. The files of this folder are joined into one module, in the order that a template gives.

const byId = (id) => document.getElementById(id);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

// A child that is a text stays text, whatever it holds.
function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter((child) => child !== null && child !== false));
  return element;
}

const button = (text, onclick) => make("button", { type: "button", onclick }, text);

// Handles an event on any element that fits the selector, now or later.
function on(type, selector, handle) {
  const dispatch = (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  };
  addEventListener(type, dispatch, true);
}

const embedded = (element) => JSON.parse(element.querySelector(":scope > script").textContent);

addEventListener("beforeprint", () => all("details.folded").forEach((folded) => (folded.open = true)));

on("click", "#copy", async () => {
  getSelection().selectAllChildren(byId("citable"));
  const copied = await navigator.clipboard?.writeText(byId("citable").innerText).then(() => true, () => false);
  byId("copied").textContent = copied ? "Copied." : "Selected. Press Ctrl+C to copy.";
});
