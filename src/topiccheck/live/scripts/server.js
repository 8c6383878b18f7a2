// Talking to the server. Each address has the token, and the folder that this tab is about.

import { all, make } from "../../report/page/scripts/elements.js";

const MOST_KEPT_ALIVE = 30_000; // bytes. A browser allows 64 KiB for all such requests together, and two may overlap.

let lost = false; // whether the last request found no server

// Another program may have taken the port meanwhile. So the server must prove that it knows the token before we send
// it.
async function requireOurs() {
  const bytes = (text) => new TextEncoder().encode(text);
  const [challenge, token] = [crypto.randomUUID(), new URLSearchParams(location.search).get("token")];
  const key = await crypto.subtle.importKey("raw", bytes(token), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const signed = new Uint8Array(await crypto.subtle.sign("HMAC", key, bytes(challenge)));
  const proof = await (await fetch(`proof?of=${challenge}`, { referrerPolicy: "no-referrer" })).json();
  if (proof !== [...signed].map((byte) => byte.toString(16).padStart(2, "0")).join("")) throw new Error();
  lost = false;
}

export const server = {
  address(path, more = {}) {
    const settings = Object.entries({ ...Object.fromEntries(new URLSearchParams(location.search)), ...more });
    return `${path}?${new URLSearchParams(settings.filter(([, value]) => value !== null))}`;
  },

  // The page of a result or an unfinished fit. With null, the start page.
  page: (result = new URLSearchParams(location.search).get("result")) => server.address("./", { result, sheet: null }),

  // Sends a request, by POST if it has a body (JSON or a file). A small one is sent in full even if the page closes.
  async ask(path, more, body, method = body === undefined ? "GET" : "POST") {
    const sent =
      body === undefined || body instanceof Blob
        ? { body }
        : { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
    const keepalive = typeof sent.body === "string" && new Blob([sent.body]).size <= MOST_KEPT_ALIVE;
    const headers = { Accept: "application/json", ...sent.headers };
    const send = () => fetch(server.address(path, more), { method, keepalive, ...sent, headers });
    const response = await (lost ? requireOurs().then(send) : send()).catch(() => {
      lost = true;
      throw new Error(
        "topiccheck is no longer running. Start it again as you did before. What was saved is still in the folder.",
      );
    });
    const type = response.headers.get("Content-Type");
    if (response.ok) return type === "application/zip" ? response.blob() : response.json();
    const own = response.status === 413 ? "That is more than the page takes at once." : "";
    const { text, html } =
      type === "application/json" && !own ? await response.json() : { text: own || (await response.text()) };
    throw Object.assign(new Error(text), { status: response.status, html });
  },

  // Starts a job, shows its progress, and gives its `answer` and `notes`.
  async job(path, more, body, show = () => {}) {
    let job = await server.ask(path, more, body);
    for (; job.running; job = await server.ask(`job/${job.job}`)) show(job);
    if (job.error) throw Object.assign(new Error(job.error), { html: job.html });
    return job;
  },

  working: (text, { stage } = {}) => [
    make("progress", { ariaLabel: text }),
    ` ${text}${stage ? `: ${stage.toLowerCase()}` : ""}…`,
  ],

  // Leaves a note for the next page in this tab, on what it should say, show and save. `left` takes that note.
  leave: (note) => sessionStorage.setItem("topiccheck left", JSON.stringify({ ...server.left(), ...note })),
  left() {
    const note = JSON.parse(sessionStorage.getItem("topiccheck left"));
    sessionStorage.removeItem("topiccheck left");
    return note ?? {};
  },
};

// Fills in the addresses of links to other pages. Templates give only their targets, so that no HTML holds the token.
export function linkResults() {
  for (const link of all("a[data-result]")) link.href = server.page(link.dataset.result || null);
  for (const link of all("a[data-reader]")) link.href = server.address("reader");
}

linkResults();
