// Where the offline page keeps a coder's work: in this browser. No other script knows that.

const STORED = `topiccheck coding ${task.key}`;

const keeper = {
  save: (record) => localStorage.setItem(STORED, JSON.stringify(record)),
  load() {
    try {
      return JSON.parse(localStorage.getItem(STORED));
    } catch {
      return null; // a viewer that allows no storage
    }
  },
};

// Another tab has this sheet open too.
addEventListener("storage", ({ key }) => key === STORED && resume(keeper.load()));
