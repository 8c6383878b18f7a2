// Opens what `packed` in report/page/shell.py put into the page.

import { byId } from "../elements.js";

export async function unpack(name) {
  const bytes = Uint8Array.from(atob(byId(`packed-${name}`).textContent), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
}

const unpacked = new Map();

export function unpackData(name) {
  if (!unpacked.has(name)) unpacked.set(name, unpack(name).then(JSON.parse));
  return unpacked.get(name);
}
