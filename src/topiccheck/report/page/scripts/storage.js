// What the browser remembers between visits.

// `save` throws in a viewer that allows no storage. `watch` tells of each change that another tab makes.
export function browserStore(name) {
  const key = `topiccheck ${name}`;
  const load = () => {
    try {
      return JSON.parse(localStorage.getItem(key));
    } catch {
      return null;
    }
  };
  return {
    load,
    save: (record) => localStorage.setItem(key, JSON.stringify(record)),
    watch: (adopt) => addEventListener("storage", (event) => event.key === key && adopt(load())),
  };
}
