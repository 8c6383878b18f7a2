// The buttons that parts.step makes.

import { all, on } from "../elements.js";
import { takeStep } from "../offline/steps.js";

// The topics that are ticked beside a button.
const aimedAt = (element) =>
  all("[data-aim] :checked", element.closest("li") ?? element).map(({ value }) => Number(value));

async function pressStep(element) {
  const { action, topic, option } = element.dataset;
  const draw = action === "code" && {
    topics: topic ? [Number(topic)] : aimedAt(element),
    ...JSON.parse(element.dataset.draw ?? "{}"),
  };
  const [input, pressed] = [element.querySelector(":scope > :is(input, select)"), element.querySelector("button")];
  if (input && !input.value.trim()) return input.focus();
  if (pressed.ariaDisabled || (element.dataset.confirm && !confirm(element.dataset.confirm))) return;
  pressed.ariaDisabled = true;
  await takeStep(
    { action, topic: topic && Number(topic), option, value: input?.value.trim(), ...draw },
    element.querySelector("output"),
  );
  pressed.ariaDisabled = null;
}

on("click", ".step > button", (pressed) => pressStep(pressed.parentElement));
on("keydown", ".step > input", (input, { key }) => key === "Enter" && pressStep(input.parentElement));
