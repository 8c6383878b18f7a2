// The view in which the picked topics and themes become one figure.

let composing = 0;

async function compose() {
  const [turn, picked] = [++composing, picks()];
  const item = (subject) => {
    const link = make("a", { href: `#${subjects[subject].link}` }, naming.caption(subject));
    const remove = button("×", () => {
      pick(subject, false);
      byId("add").focus();
      compose();
    });
    return make("li", {}, link, Object.assign(remove, { ariaLabel: `Remove ${link.textContent}` }));
  };
  byId("chosen").replaceChildren(...picked.map(item));
  const others = subjects.map((_, value) => !picked.includes(value) && make("option", { value }, naming.caption(value)));
  byId("add").replaceChildren(make("option", { value: "" }, "a topic…"), ...others.filter(Boolean));

  const kind = byId("kind").value;
  const views = await Promise.all(picked.map((subject) => unpackView(subjects[subject].link)));
  if (turn !== composing || !byId("composed")) return;
  const figures = views.map((view) => all("figure", view).find((figure) => figure.dataset.kind === kind)).filter(Boolean);
  if (figures.length === 0) return byId("composed").replaceChildren(make("p", { className: "note" }, "Add a topic or two to see their figure."));
  const parts = figures.flatMap((figure) => embedded(figure).parts);
  const [figure] = figures;
  figure.querySelector("script").textContent = JSON.stringify({ parts, panels: byId("panels").checked });
  figure.querySelector("summary").textContent = "Values";
  figure.querySelector("details").before(saveButtons(figure, true));
  const doubtful = picked.filter((subject) => subjects[subject].verdict !== "sound").map(naming.caption);
  const warning = doubtful.length ? [make("p", { className: "note warning" }, `Not sound, so read the reason first: ${doubtful.join("; ")}.`)] : [];
  byId("composed").replaceChildren(figure, ...warning);
  await drawCharts(figure);
}

function startComposer(view) {
  const composable = Object.entries(kinds).filter(([, { layouts }]) => layouts.several);
  view.querySelector("#kind").append(...composable.map(([value, { title }]) => make("option", { value }, title)));
  view.addEventListener("change", ({ target }) => {
    if (target.id === "add" && target.value) pick(Number(target.value), true);
    if (target.id) compose();
  });
}
