// Watching a fit, stopping it and resuming it.

import { byId } from "../../../report/page/scripts/elements.js";
import { server } from "../server.js";
import { offerChoices } from "./choices.js";
import { attempt, duration, showFault, showNotes } from "./messages.js";
import { showTopics } from "./provisional.js";

async function watchFit(plan) {
  byId("fitting").hidden = false;
  let first; // when this page first saw the sampling under way, and how far it was
  for (;;) {
    const { state, stage, fraction, notes = [], topics, error, html } = await server.ask("fit");
    if (byId("without").disabled) continue; // the fit is being started again, and then the page loads anew
    if (state === "done") return location.reload();
    const running = state === "running";
    [byId("stop").hidden, byId("resume").hidden, byId("bar").hidden] = [!running, running, !running];
    byId("goes-on").hidden = !running;
    byId("change").hidden = running || plan.kind !== "audit";
    if (notes.length !== Number(byId("told").dataset.count)) showNotes(byId("told"), notes);
    byId("told").dataset.count = notes.length;
    if (topics && byId("provisional").hidden) showTopics(topics, plan);
    if (!running) {
      byId("stage").textContent = error
        ? "The fit could not go on."
        : "Stopped. It can go on from its last checkpoint, also on another day.";
      return showFault(error && { message: error, html });
    }
    const sampling = /^Fitting/.test(stage) && fraction > 0;
    first = sampling ? (first ?? { time: Date.now(), fraction }) : undefined;
    const [seconds, gained] = sampling ? [(Date.now() - first.time) / 1000, fraction - first.fraction] : [0, 0];
    const rest =
      seconds > 4 && gained > 0
        ? `, with up to about ${duration((seconds * (1 - fraction)) / gained)} left before the checks`
        : "";
    if (sampling) byId("bar").value = fraction;
    else byId("bar").removeAttribute("value");
    byId("stage").textContent = byId("stop").disabled
      ? "Stopping…"
      : sampling
        ? `${stage}: ${Math.floor(100 * fraction)}%${rest}.`
        : `${stage || "Starting"}…`;
  }
}

export function offerFit(plan, fit) {
  byId("stop").onclick = attempt(() => {
    byId("stop").disabled = true;
    return server.ask("fit", {}, undefined, "DELETE");
  });
  byId("resume").onclick = attempt(async () => {
    byId("stop").disabled = false;
    await server.ask("fit/resume", {}, {});
    await watchFit(plan);
  });
  byId("change").onclick = attempt(() => offerChoices(plan, fit));
  return watchFit(plan);
}
