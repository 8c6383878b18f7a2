// The buttons of parts.step. Each hands its step to `perform`, and shows the answer below itself.

// For a shell.
const quoted = (text) => (/^[\p{L}\p{N}_=.,-]+$/u.test(text) ? text : `"${text.replace(/["\\$`]/g, "\\$&")}"`);

async function takeStep(element) {
  const { action, topic, option } = element.dataset;
  const input = element.querySelector("input, select");
  if (input && !input.value.trim()) return input.focus();
  const step = { action, topic: topic && Number(topic), option, value: input?.value.trim() };
  element.querySelector("output").replaceChildren(...(await perform(step)));
}

on("click", ".step > button", (pressed) => takeStep(pressed.parentElement));
on("keydown", ".step > input", (input, { key }) => key === "Enter" && takeStep(input.parentElement));
