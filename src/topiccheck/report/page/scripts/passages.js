// One passage: where it is from, and its text with the topic's words marked.

const GLIMPSE = 650; // characters that show before the reader asks for the whole
const { starts, time: periods, groupings } = result.passages;

const labelOf = (variable, passage) => variable?.labels[variable.codes[passage]];

async function readPassage(number) {
  const block = starts.findLastIndex((start) => start <= number);
  return (await unpackData(`passages-${block}`))[number - starts[block]];
}

// [start, end] of each marked word, from the steps that report.reading gives.
function spansOf(marks) {
  let place = 0;
  const edges = marks.map((step) => (place += step));
  return edges.filter((_, at) => at % 2 === 0).map((start, at) => [start, edges[2 * at + 1]]);
}

// [start, end, true] of each place where the text has a word that begins as the reader typed it.
function hitsIn(text, typed) {
  const literal = typed.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/[\s_]+/g, "[\\s_]+");
  const pattern = new RegExp(`(?<![\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}])${literal}`, "giu");
  let [units, letters] = [0, 0];
  const place = (index) => (letters += Array.from(text.slice(units, (units = index))).length);
  return typed ? [...text.matchAll(pattern)].map((hit) => [place(hit.index), place(hit.index + hit[0].length), true]) : [];
}

// The stretch with the most marked words, cut between words.
function glimpseOf(letters, spans) {
  let [best, most, last] = [0, 0, 0];
  spans.forEach(([start], first) => {
    while (last < spans.length && spans[last][1] < start + GLIMPSE - 80) last += 1;
    if (last - first > most) [best, most] = [start, last - first];
  });
  const atSpace = (place) => place + Math.max(0, letters.slice(place, place + 30).indexOf(" "));
  const start = Math.min(best - 80, letters.length - GLIMPSE);
  return start < 100 ? [0, atSpace(GLIMPSE)] : [atSpace(start), atSpace(start + GLIMPSE)];
}

function marked(letters, spans, [from, to]) {
  const text = make("p", { dir: "auto", className: "text" }, from > 0 && "…");
  let place = from;
  for (const [start, end, hit] of spans.filter(([start, end]) => start >= from && end <= to)) {
    text.append(letters.slice(place, start).join(""), make("mark", hit ? { className: "hit" } : {}, letters.slice(start, end).join("")));
    place = end;
  }
  text.append(letters.slice(place, to).join(""), to < letters.length ? " …" : "");
  return text;
}

async function showPassage({ passage: number, share, marks }, noun, typed) {
  const { id, date, details, text, cut } = await readPassage(number);
  const groups = groupings.map((by) => labelOf(by, number)).filter(Boolean);
  const source = details.map(([name, value]) => make("span", { title: name }, ` · ${value}`));
  const part = `${share < 0.01 ? "under 1" : Math.round(100 * share)}% in this ${noun}`;
  const head = make("p", { className: "source" }, make("b", {}, [date, ...groups].filter(Boolean).join(" · ") || id), source);
  const foot = make("p", { className: "source" }, `${part} · id ${id}`, cut ? " · too long for the page, which has only its start" : "");
  const [letters, hits] = [Array.from(text), hitsIn(text, typed)]; // Python counts code points
  const apart = spansOf(marks).filter(([start, end]) => !hits.some(([from, to]) => start < to && from < end));
  const spans = [...apart, ...hits].sort(([a], [b]) => a - b);
  const whole = () => marked(letters, spans, [0, letters.length]);
  if (letters.length <= 1.4 * GLIMPSE) return make("blockquote", {}, head, text && whole(), foot);
  let body = marked(letters, spans, glimpseOf(letters, hits.length ? hits : spans));
  const glimpse = body;
  const toggle = button("Read it whole", () => {
    const opening = body === glimpse;
    body.replaceWith((body = opening ? whole() : glimpse));
    toggle.textContent = opening ? "Show less" : "Read it whole";
    if (!opening) toggle.scrollIntoView({ block: "nearest" });
  });
  foot.append(" ", Object.assign(toggle, { className: "screen" }));
  return make("blockquote", {}, head, body, foot);
}
