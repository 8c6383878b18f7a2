// Advice is a link such as #refit?at=runs&value=32. It leads to the control of that option, and makes the choice there.

import { all, on } from "../../report/page/scripts/elements.js";
import { readAddress } from "../../report/page/scripts/report/address.js";

const LISTS = { more_stopwords: ", ", not_missing: "; ", where: "; " }; // advice adds to these

function choose(control, value) {
  const field = all("input", control).find((box) => box.value === value) ?? control;
  if (field.type === "checkbox") field.checked = value !== "off";
  else if (field.name in LISTS && value === "none") field.value = "";
  else if (field.name in LISTS) {
    if (!field.value.includes(value)) field.value = [field.value, value].filter(Boolean).join(LISTS[field.name]);
  } else {
    const listed = [...(field.options ?? [])].some((option) => option.value === value);
    if (field.options && !listed) field.add(new Option(value, value));
    field.value = value;
  }
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
}

// Gives whether the view on show has that control.
export function followAdvice(settings = readAddress().settings) {
  const control = all("main:not([hidden]) [id^=setting-]").find(({ id }) => id === `setting-${settings.get("at")}`);
  if (!control || control.closest("[hidden]")) return false;
  control.closest("details")?.setAttribute("open", "");
  if (settings.has("value") && control.type !== "file") choose(control, settings.get("value"));
  for (const earlier of all(".advised")) earlier.classList.remove("advised");
  (control.closest("label") ?? control).classList.add("advised");
  control.scrollIntoView({ block: "center" });
  control.focus({ preventScroll: true });
  return true;
}

export const adviceOf = (link) => new URLSearchParams(link.hash.replace(/^[^?]*/, ""));

on("click", "a.advice", (link, event) => followAdvice(adviceOf(link)) && event.preventDefault());
