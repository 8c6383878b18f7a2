// Copying from the page.

import { button, byId, on } from "./elements.js";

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

function pressCopy(pressed, element) {
  pressed.dataset.text ??= pressed.textContent;
  pressed.textContent = copy(element) ? "Copied" : "Press Ctrl+C";
  setTimeout(() => (pressed.textContent = pressed.dataset.text), 2500);
}

export function copyButton(text, element) {
  const pressed = button(text, () => pressCopy(pressed, element()));
  return pressed;
}

on("click", "button[data-copy]", (pressed) =>
  pressCopy(pressed, byId(pressed.dataset.copy) ?? pressed.previousElementSibling),
);
