// The subjects: their keys, and the table in which the coder defines them.

const SPARE_KEYS = [..."abcdefghijklmnopqrstuvwxyz123456789"]; // digits last, since Shift works only with letters
const KEY = /^[\p{Ll}1-9]$/u;

const say = (text) => (byId("said").textContent = text);
const tidy = (text) => text.replace(/\s+/g, " ").trim();
const sameName = (one, other) => one.toLowerCase() === other.toLowerCase();
const subjectNamed = (name) => work.subjects.find((subject) => sameName(subject.name, name));
const subjectOnKey = (key) => work.subjects.find((subject) => subject.key === key);
const timesTicked = ({ name }) => [...work.codes.values()].filter((subjects) => subjects.includes(name)).length;

// Initials go first, then any letter of the name, then what is left. A key, once given, stays.
function giveKeys() {
  const wishes = [(name) => [name[0]], (name) => name.split(" ").map((word) => word[0]), (name) => [...name], () => SPARE_KEYS];
  for (const wish of wishes) {
    for (const subject of work.subjects) subject.key ||= wish(subject.name.toLowerCase()).find((key) => KEY.test(key) && !subjectOnKey(key)) ?? "";
  }
}

// The name, with its key underlined as in a menu.
function withKey({ name, key }) {
  const at = key ? name.toLowerCase().indexOf(key) : -1;
  return at < 0 ? name : [name.slice(0, at), make("u", {}, name.slice(at, at + key.length)), name.slice(at + key.length)];
}

function faultOf(name, subject) {
  if (!/[\p{L}\p{N}]/u.test(name) || sameName(name, "none")) return "A subject needs a name, other than none.";
  if (name.includes(";")) return "A name cannot hold a semicolon, which separates subjects in the sheet.";
  return (subjectNamed(name) ?? subject) === subject ? "" : `There is already a subject “${name}”.`;
}

// A known name keeps its place, and takes any new definition. Returns whether the subject now exists.
function addSubject(name, definition = "") {
  const known = subjectNamed(name);
  const fault = known ? "" : faultOf(name);
  if (known) known.definition = definition || known.definition;
  else if (fault) say(fault);
  else {
    work.subjects.push({ name, definition });
    work.subjects.sort((one, other) => one.name.localeCompare(other.name));
    if (work.codes.size) say(`Added “${name}”. Passages that you have coded count as not about it, unless you find them under Look back and tick it.`);
  }
  return !fault;
}

function addListed() {
  const lines = byId("more").value.split("\n").filter((line) => line.trim());
  const refused = lines.filter((line) => {
    const [, name, definition] = line.match(/^([^:\t]*)[:\t]?(.*)/);
    return !addSubject(tidy(name), tidy(definition));
  });
  byId("more").value = refused.join("\n");
  giveKeys();
  showCodebook();
}

const edits = {
  key(subject, typed) {
    const key = typed.toLowerCase();
    if (!KEY.test(key)) return say("A key is a letter, or a digit from 1 to 9.");
    const holder = subjectOnKey(key);
    if (holder) holder.key = subject.key;
    subject.key = key;
  },
  name(subject, name) {
    const fault = faultOf(name, subject);
    if (fault) return say(fault);
    for (const [id, subjects] of work.codes) work.codes.set(id, subjects.map((one) => (one === subject.name ? name : one)));
    subject.name = name;
    steps.length = 0; // they speak of the old name
  },
  definition: (subject, definition) => (subject.definition = definition),
};

function showCodebook() {
  const fields = [];
  const field = (subject, part) => {
    const input = make("input", { value: subject[part], ariaLabel: `The ${part} of ${subject.name}`, dir: "auto" });
    const edit = () => {
      edits[part](subject, tidy(input.value));
      work.pending += 1;
      saveWork();
    };
    if (part === "definition") input.oninput = edit;
    else input.onchange = () => (edit(), fields.forEach((refresh) => refresh()));
    fields.push(() => (input.value = subject[part]));
    return make("td", {}, input);
  };
  const remove = (subject) => {
    work.subjects = work.subjects.filter((other) => other !== subject);
    steps.length = 0;
    saveWork();
    showCodebook();
  };
  const row = (subject) => {
    const ticked = timesTicked(subject);
    const last = ticked ? make("small", {}, `${ticked} ticked`) : button("Remove", () => remove(subject));
    return make("tr", {}, Object.keys(edits).map((part) => field(subject, part)), make("td", {}, last));
  };
  byId("codebook").replaceChildren(...work.subjects.map(row));
}
