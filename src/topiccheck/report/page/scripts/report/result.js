// The result that the page shows, as Page.data("result") gives it. Its measures are the topics, themes and subjects.

import { byId, make } from "../elements.js";
import { source } from "../offline/source.js";

export const result = await source.data("result");
export const measures = result.measures;
export const topics = measures.slice(0, result.topics).map((_, topic) => topic);
export const tableRows = [...byId("table").tBodies[0].rows]; // by topic number

export const loadView = async (name) => make("main", { innerHTML: await source.view(name) });
