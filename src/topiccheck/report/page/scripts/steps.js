// Every next step goes through takeStep to `perform`, which gives a command in the offline page and acts in a live one.
// A step has an `action`, and what that needs of `topic`, `topics`, `option` and `value`.

// For a shell.
const quoted = (text) => (/^[\p{L}\p{N}_=.,-]+$/u.test(text) ? text : `"${text.replace(/["\\$`]/g, "\\$&")}"`);

// Without an output of its own, the answer shows at the foot of the window.
async function takeStep(step, output = byId("status").firstElementChild) {
  const say = (...answer) => output.replaceChildren(...answer);
  try {
    await perform(step, say);
  } catch (error) {
    say(make("strong", {}, "That did not work. "), error.message);
  }
}

// Of parts.step.
async function pressStep(element) {
  const { action, topic, option } = element.dataset;
  const [input, pressed] = [element.querySelector(":scope > :is(input, select)"), element.querySelector("button")];
  if (input && !input.value.trim()) return input.focus();
  if (pressed.ariaDisabled) return;
  pressed.ariaDisabled = true;
  await takeStep({ action, topic: topic && Number(topic), option, value: input?.value.trim() }, element.querySelector("output"));
  pressed.ariaDisabled = null;
}

on("click", ".step > button", (pressed) => pressStep(pressed.parentElement));
on("keydown", ".step > input", (input, { key }) => key === "Enter" && pressStep(input.parentElement));
on("click", "#status > button", (pressed) => pressed.previousElementSibling.replaceChildren());
document.body.classList.toggle("is-live", source.live);
