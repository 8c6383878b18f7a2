// Coding by the keyboard.

import { byId } from "../elements.js";
import { tidy } from "../words.js";
import { answerNone, current, goToFirstOpen, move, next, pickWord, tick, undo } from "./answers.js";
import { addSubject, giveKeys, sameName, subjectNamed, subjectOnKey } from "./subjects.js";
import { say } from "./task.js";
import { act } from "./views.js";
import { work } from "./work.js";

function actionOf(event) {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey) return key === "z" && !event.altKey ? undo : null;
  if (key === "backspace") return undo;
  if (work.view === "done" || (key === "enter" && event.target.matches("button"))) return null;
  const moves = {
    enter: next,
    arrowright: next,
    arrowleft: () => move(-1),
    home: () => move(-Infinity),
    end: goToFirstOpen,
  };
  if (Object.hasOwn(moves, key)) return moves[key];
  if (event.repeat) return null; // a key that is held down must not code passages unread
  if (work.view === "words") return current().words[key - 1] && (() => pickWord(current().words[key - 1]));
  if (key === "0") return answerNone;
  if (key === "+" || key === "/") return () => byId("find").focus();
  const subject = subjectOnKey(key);
  if (subject && event.shiftKey && !/\d/.test(key)) {
    return () => {
      tick(subject.name, true);
      next();
    };
  }
  return subject && (() => tick(subject.name));
}

addEventListener("keydown", (event) => {
  const action =
    !["setup", "review"].includes(work.view) && !event.target.matches("input, textarea") && actionOf(event);
  if (!action) return;
  event.preventDefault();
  act(action);
});

// A name, or the start of only one, ticks that subject. Any other text is a new one.
byId("find").onkeydown = (event) => {
  if (!["Enter", "Escape"].includes(event.key) || event.isComposing) return;
  const typed = event.key === "Enter" ? tidy(event.target.value) : "";
  const begun = work.subjects.filter(({ name }) => sameName(name.slice(0, typed.length), typed));
  const name = subjectNamed(typed)?.name ?? (begun.length === 1 ? begun[0].name : typed);
  if (typed && begun.length > 1 && !subjectNamed(typed))
    return say("Several subjects begin so. Type more of the name.");
  event.target.value = "";
  event.target.blur();
  act(() => {
    if (!typed || !addSubject(name)) return;
    giveKeys();
    tick(name, true);
  });
};
