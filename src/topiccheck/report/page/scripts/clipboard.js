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

export function copyButton(text, element) {
  const pressed = button(text, () => {
    pressed.textContent = copy(element()) ? "Copied" : "Press Ctrl+C";
    setTimeout(() => (pressed.textContent = text), 2500);
  });
  return pressed;
}

on(
  "click",
  "#copy",
  () => (byId("copied").textContent = copy(byId("citable")) ? "Copied." : "Selected. Press Ctrl+C to copy."),
);
