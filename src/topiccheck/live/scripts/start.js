// The start page: files, then the choices about them, then the fit.

const { fit, plan } = JSON.parse(byId("state").textContent);
const PIECE = 2 ** 22; // bytes
const counted = (number) => number.toLocaleString("en");

function showFault(error) {
  byId("fault").textContent = error?.message ?? "";
  byId("fault").hidden = !error;
  if (error) byId("fault").scrollIntoView({ block: "nearest" });
}

const attempt = (action) => (...given) => (showFault(null), action(...given).catch(showFault));

function showNotes(place, notes) {
  const warnings = notes.filter(([, warns]) => warns).map(([text]) => make("p", { className: "note warning" }, make("strong", {}, "Warning. "), text));
  const choices = notes.filter(([, warns]) => !warns).map(([text]) => make("li", {}, text));
  const folded = make("details", { className: "more", open: place.querySelector("details")?.open }, make("summary", {}, "Choices made for you"), make("ul", { className: "soft" }, choices));
  place.replaceChildren(...warnings, ...(choices.length ? [folded] : []));
}

function duration(seconds) {
  const [unit, size] = seconds < 90 ? ["second", 1] : seconds < 5400 ? ["minute", 60] : ["hour", 3600];
  const number = Math.max(1, Math.round(seconds / size));
  const round = number > 12 ? 5 * Math.round(number / 5) : number;
  return `${round} ${unit}${round > 1 ? "s" : ""}`;
}

// Files.

// `files` has pairs of a path and a File.
async function upload(files) {
  const result = await server.ask("upload", {}, { files: files.map(([path, { size }]) => [path, size]) });
  const bar = make("progress", { max: files.reduce((sum, [, { size }]) => sum + size + 1, 0), value: 0, ariaLabel: "Copied so far" });
  byId("copying").replaceChildren(bar, " Copying into the study’s folder…");
  try {
    for (const [number, [, file]] of files.entries()) {
      for (let start = 0; start === 0 || start < file.size; start += PIECE) {
        const piece = file.slice(start, start + PIECE);
        await server.ask("piece", { result, file: number, start }, piece);
        bar.value += piece.size + 1;
      }
    }
  } finally {
    byId("copying").replaceChildren();
  }
  location.assign(server.page(result));
}

// Of a dropped file or folder. A folder's entries come a batch at a time.
async function filesIn(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((got, failed) => entry.file(got, failed))]];
  const [reader, files] = [entry.createReader(), []];
  for (let batch; (batch = await new Promise((got, failed) => reader.readEntries(got, failed))).length; ) {
    files.push(...(await Promise.all(batch.map(filesIn))));
  }
  return files.flat();
}

async function dropped({ items, files }) {
  const entries = [...items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  await upload(entries.length ? (await Promise.all(entries.map(filesIn))).flat() : [...files].map((file) => [file.name, file]));
}

function offerFiles() {
  for (const input of all("[type=file]")) {
    input.onchange = attempt(() => upload([...input.files].map((file) => [file.webkitRelativePath || file.name, file])));
    input.previousElementSibling.onclick = () => ((input.value = ""), input.click());
  }
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      event.preventDefault();
      byId("drop").classList.toggle("over", type === "dragover");
      if (type === "drop") attempt(dropped)(event.dataTransfer);
    });
  }
  byId("demo").onclick = attempt(async () => location.assign(server.page(await server.ask("fit/demo", {}, {}))));
}

// Choices.

const field = (name) => byId("choices").querySelector(`[name=${name}]`);

function choices() {
  const values = { by: all("[name=by]:checked").map(({ value }) => value) };
  for (const { name, type, value, checked } of all("#choices [name]:not([name=by])")) values[name] = type === "checkbox" ? checked : value.trim();
  return values;
}

const stopWords = () => field("more_stopwords").value.split(/[\s,;]+/).filter(Boolean);

function wordButton([word, count]) {
  const pressed = button([make("span", { dir: "auto" }, word), " ", make("small", {}, counted(count))], () => {
    const others = stopWords().filter((other) => other !== word);
    pressed.ariaPressed = others.length === stopWords().length;
    field("more_stopwords").value = [...others, ...(pressed.ariaPressed === "true" ? [word] : [])].join(", ");
    lookAheadSoon(2500);
  });
  pressed.ariaPressed = stopWords().includes(word);
  return pressed;
}

let [looking, lookAgain, lookTimer] = [false, false, 0];

function lookAheadSoon(delay) {
  clearTimeout(lookTimer);
  lookTimer = setTimeout(lookAhead, delay);
}

// Each look reads all of the input, so only the newest choices wait for their turn.
async function lookAhead() {
  if (looking) return (lookAgain = true);
  [looking, lookAgain] = [true, false];
  const asked = choices();
  byId("outlook").ariaBusy = true;
  byId("reading").replaceChildren(...server.working("Reading the texts"));
  const { answer, notes, error } = await server.job("outlook", {}, asked).catch((error) => ({ error }));
  looking = false;
  if (lookAgain || JSON.stringify(asked) !== JSON.stringify(choices())) return lookAhead();
  byId("outlook").ariaBusy = false;
  byId("reading").replaceChildren();
  byId("outlook").hidden = byId("run").disabled = Boolean(error);
  showFault(error);
  if (error) return;
  byId("size").textContent = `${counted(answer.documents)} passages with ${counted(answer.tokens)} words to count, ${counted(answer.vocabulary)} of them different.`;
  byId("words").replaceChildren(...answer.words.map(wordButton));
  byId("time").textContent = `The model is fitted ${answer.runs} times with ${answer.topics} topics. Expect ${answer.seconds.map(duration).join(" to ")} on this machine.`;
  byId("command").textContent = answer.command;
  field("topics").placeholder = answer.topics;
  showNotes(byId("notes"), notes);
}

function markColumns() {
  const { text, time, by } = choices();
  all("#rows th").forEach((heading) => {
    const name = heading.firstChild.textContent;
    heading.lastChild.textContent = name === text ? "the texts" : name === time ? "the dates" : by.includes(name) ? "groups" : "";
  });
  for (const box of all("[name=by]")) {
    box.parentElement.hidden = box.value === text;
    box.checked &&= box.value !== text;
  }
}

async function offerChoices() {
  [byId("choosing").hidden, byId("fitting").hidden] = [false, true];
  const { name, columns, rows, suggested } = (await server.job("first-rows", {}, {})).answer;
  byId("source").textContent = name;
  byId("rows").tHead.replaceChildren(make("tr", {}, columns.map((column) => make("th", { scope: "col" }, column, make("small")))));
  byId("rows").tBodies[0].replaceChildren(...rows.map((row) => make("tr", {}, row.map((cell) => make("td", { dir: "auto", className: cell.length > 40 ? "long" : "" }, cell)))));
  for (const select of all("[data-columns]")) select.append(...columns.map((value) => make("option", { value }, value)));
  byId("groups").replaceChildren(...columns.map((value) => make("label", {}, make("input", { type: "checkbox", name: "by", value, checked: plan.choices?.by.includes(value) }), ` ${value}`)));
  for (const [option, value] of Object.entries(plan.choices ?? suggested)) {
    if (option !== "by") field(option)[typeof value === "boolean" ? "checked" : "value"] = value;
  }
  byId("chosen").hidden = false;
  byId("choices").onchange = () => (markColumns(), lookAheadSoon(300));
  byId("command").after(" ", copyButton("Copy", () => byId("command")));
  byId("run").onclick = attempt(async () => {
    await server.ask("fit/audit", {}, choices());
    location.reload();
  });
  markColumns();
  await lookAhead();
}

// The fit.

async function watchFit() {
  byId("fitting").hidden = false;
  let first; // when this page first saw the sampling under way, and how far it was
  for (;;) {
    const { state, stage, fraction, notes = [], error } = await server.ask("fit");
    if (state === "done") return location.reload();
    const running = state === "running";
    [byId("stop").hidden, byId("resume").hidden, byId("bar").hidden] = [!running, running, !running];
    byId("change").hidden = running || plan.kind !== "audit";
    if (notes.length !== Number(byId("told").dataset.count)) showNotes(byId("told"), notes);
    byId("told").dataset.count = notes.length;
    if (!running) {
      byId("stage").textContent = error ? "The fit could not go on." : "Stopped. It can go on from its last checkpoint, also on another day.";
      return showFault(error && { message: error });
    }
    const sampling = /^Fitting/.test(stage) && fraction > 0;
    first = sampling ? (first ?? { time: Date.now(), fraction }) : undefined;
    const [seconds, gained] = sampling ? [(Date.now() - first.time) / 1000, fraction - first.fraction] : [0, 0];
    const rest = seconds > 4 && gained > 0 ? `, with up to about ${duration((seconds * (1 - fraction)) / gained)} left before the checks` : "";
    sampling ? (byId("bar").value = fraction) : byId("bar").removeAttribute("value");
    byId("stage").textContent = byId("stop").disabled ? "Stopping…" : sampling ? `${stage}: ${Math.floor(100 * fraction)}%${rest}.` : `${stage || "Starting"}…`;
  }
}

function offerFit() {
  byId("stop").onclick = attempt(() => ((byId("stop").disabled = true), server.ask("fit", {}, undefined, "DELETE")));
  byId("resume").onclick = attempt(async () => {
    byId("stop").disabled = false;
    await server.ask("fit/resume", {}, {});
    await watchFit();
  });
  byId("change").onclick = attempt(offerChoices);
  return watchFit();
}

if (fit) attempt(fit.state === "new" ? offerChoices : offerFit)();
else offerFiles();
