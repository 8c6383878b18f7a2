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

// Copies an element with its formatting, so that a table stays one in Word. Failing that, it is left selected.
function copy(element) {
  const write = (event) => {
    event.clipboardData.setData("text/plain", element.innerText);
    event.clipboardData.setData("text/html", element.outerHTML);
    event.preventDefault();
  };
  getSelection().selectAllChildren(element);
  addEventListener("copy", write);
  const copied = document.execCommand("copy"); // navigator.clipboard is closed to a page in many viewers
  removeEventListener("copy", write);
  return copied;
}

function copyButton(text, element) {
  const pressed = button(text, () => {
    pressed.textContent = copy(element()) ? "Copied" : "Press Ctrl+C";
    setTimeout(() => (pressed.textContent = text), 2500);
  });
  return pressed;
}

on("click", "#copy", () => (byId("copied").textContent = copy(byId("citable")) ? "Copied." : "Selected. Press Ctrl+C to copy."));
