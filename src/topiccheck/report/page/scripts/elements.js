// Making and finding elements.

export const byId = (id) => document.getElementById(id);
export const all = (selector, root = document) => [...root.querySelectorAll(selector)];

// Makes an element. A child that is a string is added as text, and is never read as HTML.
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter((child) => child !== null && child !== false));
  return element;
}

// Returns what to show for a string, an error or a server's message. In a message's `html`, the user's text is escaped.
export const messageOf = (said) => (said.html ? make("span", { innerHTML: said.html }) : (said.message ?? said));

export const button = (text, onclick) => make("button", { type: "button", onclick }, text);

// Handles an event on any element that fits the selector, now or later.
export function on(type, selector, handle) {
  const dispatch = (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  };
  addEventListener(type, dispatch, true);
}

export const embedded = (element) => JSON.parse(element.querySelector(":scope > script").textContent);
