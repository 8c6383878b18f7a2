// Making and finding elements.

export const byId = (id) => document.getElementById(id);
export const all = (selector, root = document) => [...root.querySelectorAll(selector)];

// A child that is a text stays text, whatever it holds.
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter((child) => child !== null && child !== false));
  return element;
}

// A text, or a message from the live server. That has `html`, in which the server has escaped all of the user's text.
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
