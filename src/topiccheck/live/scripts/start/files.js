// Choosing the files of a new study, and copying them into its folder.

import { all, byId, make } from "../../../report/page/scripts/elements.js";
import { server } from "../server.js";
import { attempt } from "./messages.js";

const PIECE = 2 ** 22; // bytes

// `files` has pairs of a path and a File.
async function upload(files) {
  const result = await server.ask("upload", {}, { files: files.map(([path, { size }]) => [path, size]) });
  const bar = make("progress", {
    max: files.reduce((sum, [, { size }]) => sum + size + 1, 0),
    value: 0,
    ariaLabel: "Copied so far",
  });
  byId("copying").replaceChildren(bar, " Copying into the study’s folder…");
  try {
    for (const [number, [, file]] of files.entries()) {
      for (let start = 0; start === 0 || start < file.size; start += PIECE) {
        const piece = file.slice(start, start + PIECE);
        await server.ask("piece", { result, file: number, start }, piece);
        bar.value += piece.size + 1;
      }
    }
    await server.job("first-rows", { result }, {}).catch(async (error) => {
      // Files that cannot be read leave no study behind.
      await server.ask("study", { result }, { removed: true });
      await server.ask("study", { result }, undefined, "DELETE");
      throw error;
    });
  } finally {
    byId("copying").replaceChildren();
  }
  location.assign(server.page(result));
}

// Returns a path and a File for each file in a dropped entry. The browser lists a folder a batch at a time.
async function filesIn(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((got, failed) => entry.file(got, failed))]];
  const [reader, files] = [entry.createReader(), []];
  const nextBatch = () => new Promise((got, failed) => reader.readEntries(got, failed));
  for (let batch = await nextBatch(); batch.length; batch = await nextBatch()) {
    files.push(...(await Promise.all(batch.map(filesIn))));
  }
  return files.flat();
}

async function dropped({ items, files }) {
  const entries = [...items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  await upload(
    entries.length ? (await Promise.all(entries.map(filesIn))).flat() : [...files].map((file) => [file.name, file]),
  );
}

export function offerFiles() {
  for (const input of all("[type=file]")) {
    input.onchange = attempt(() =>
      upload([...input.files].map((file) => [file.webkitRelativePath || file.name, file])),
    );
    input.previousElementSibling.onclick = () => {
      input.value = "";
      input.click();
    };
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
