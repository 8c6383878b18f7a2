// The result that the page shows, as Page.data("result") gives it. Its subjects are the topics, then the others.

import { byId, make } from "../elements.js";
import { source } from "../offline/source.js";

export const result = await source.data("result");
export const subjects = result.subjects;
export const topics = subjects.slice(0, result.topics).map((_, topic) => topic);
export const tableRows = [...byId("table").tBodies[0].rows]; // by topic number

export const loadView = async (name) => make("main", { innerHTML: await source.view(name) });
