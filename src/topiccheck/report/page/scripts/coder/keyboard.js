// Coding by the keyboard.

import { byId } from "../elements.js";
import { tidy } from "../words.js";
import {
  answerEarlier,
  answerNone,
  asking,
  current,
  goToFirstOpen,
  move,
  next,
  pickWord,
  redo,
  tick,
  undo,
} from "./answers.js";
import { place } from "./place.js";
import { addSubject, subjectNamed, subjectOnKey } from "./subjects.js";
import { say } from "./task.js";
import { act } from "./views.js";
import { sameName, work } from "./work.js";

function actionOf(event) {
  const key = event.key.toLowerCase();
  const back = event.shiftKey ? redo : undo;
  if (event.altKey) return null;
  if (event.ctrlKey || event.metaKey) return { z: back, y: redo }[key];
  if (key === "backspace") return back;
  if (place.view === "done" || (key === "enter" && event.target.matches("button"))) return null;
  if (asking()) return !event.repeat && ["y", "n"].includes(key) && (() => answerEarlier(key === "y"));
  const moves = {
    enter: next,
    arrowright: next,
    arrowleft: () => move(-1),
    home: () => move(-Infinity),
    end: () => goToFirstOpen(),
  };
  if (Object.hasOwn(moves, key)) return moves[key];
  if (event.repeat) return null; // a key that is held down must not code passages unread
  if (place.view === "words") return current().words[key - 1] && (() => pickWord(current().words[key - 1]));
  if (key === "0") return answerNone;
  if (key === "+" || key === "/") return () => byId("find").focus();
  const subject = subjectOnKey(key);
  if (subject && event.shiftKey && !/\d/.test(key)) {
    return () => {
      tick(subject, true);
      next();
    };
  }
  return subject && (() => tick(subject));
}

addEventListener("keydown", (event) => {
  const action =
    work.coder &&
    !["who", "setup", "review"].includes(place.view) &&
    !event.target.matches("input, textarea") &&
    actionOf(event);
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
    const subject = typed && addSubject(name);
    if (subject) tick(subject, true);
  });
};
