// What the other scripts share. None is a module, since a page opened from disk may load none.
const ck = {
  root: new URL("..", document.currentScript.src),
  all: (selector, within = document) => [...within.querySelectorAll(selector)],
  make: (tag, properties) => Object.assign(document.createElement(tag), properties),
  ready: (task) => document.addEventListener("DOMContentLoaded", task),

  // Give the data that tools/site/figures.py wrote as a script.
  load: (address) => new Promise((resolve, reject) => {
    const script = ck.make("script", { src: address, onerror: reject });
    script.onload = () => resolve(script.data);
    document.head.append(script);
  }),

  async typeset(node) {
    if (!window.MathJax?.startup) return;
    await MathJax.startup.promise;
    await MathJax.typesetPromise([node]);
  },
};

// Sphinx makes its captions headings of no level, and names "Show the code" with other words.
ck.ready(() => {
  for (const caption of ck.all(".caption[role=heading]")) caption.ariaLevel = 2;
  for (const fold of ck.all("details.hide > summary")) fold.removeAttribute("aria-label");
});

// A search can lead into a folded explanation.
ck.ready(() => {
  const place = document.getElementById(location.hash.slice(1));
  if (!place) return;
  const fold = place.closest("details");
  if (fold) fold.open = true;
  if (performance.getEntriesByType("navigation")[0]?.type !== "navigate") return;
  // Setting the formulas and fitting them to the screen changes the height of all that is above.
  document.addEventListener("ck-fitted", () => place.scrollIntoView({ behavior: "instant" }));
});
