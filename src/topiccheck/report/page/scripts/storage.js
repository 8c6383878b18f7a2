// What the browser remembers between visits.

// `save` throws in a viewer that allows no storage. `watch` tells of each change that another tab makes.
export function browserStore(name, area = "localStorage") {
  const key = `topiccheck ${name}`;
  const load = () => {
    try {
      return JSON.parse(window[area].getItem(key));
    } catch {
      return null;
    }
  };
  return {
    load,
    save: (record) => window[area].setItem(key, JSON.stringify(record)),
    watch: (adopt) => addEventListener("storage", (event) => event.key === key && adopt(load())),
  };
}
