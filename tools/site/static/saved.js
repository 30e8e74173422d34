// Answers and progress, kept in this browser. Each exercise has its own entries, so that two tabs
// cannot undo each other's work. A key holds the format's version and the site's path.
ck.saved = {
  key: (kind, name) => `coursekit/1${ck.root.pathname}${kind}/${name}`,

  read(kind, name) {
    try {
      return JSON.parse(localStorage.getItem(this.key(kind, name)));
    } catch {
      return null;
    }
  },

  // Return whether it was kept. A browser may forbid storage, or have no room.
  write(kind, name, value) {
    try {
      if (value) localStorage.setItem(this.key(kind, name), JSON.stringify(value));
      else localStorage.removeItem(this.key(kind, name));
      return true;
    } catch {
      return false;
    }
  },

  // The most parts that were ever right together, and of how many.
  score(name) {
    const { right, parts } = this.read("progress", name) ?? {};
    return right > 0 && right <= parts ? [right, parts] : [0, 1];
  },

  improve(name, [right, parts]) {
    const [before, of] = this.score(name);
    if (right / parts > before / of) this.write("progress", name, { right, parts });
    this.showProgress();
  },

  mark(name) {
    const [right, parts] = this.score(name);
    return right === parts ? "✓ solved" : right ? `◐ ${right} of ${parts} parts` : "";
  },

  showProgress() {
    for (const box of ck.all(".ck-answer")) {
      box.querySelector(".ck-mark").textContent = this.mark(box.dataset.name);
    }
    for (const cell of ck.all("[data-counts]")) {
      const marks = cell.dataset.counts.split(" ").map((name) => this.mark(name));
      const solved = marks.filter((mark) => mark.startsWith("✓")).length;
      const count = `${solved === marks.length ? "✓ " : ""}${solved} of ${marks.length} solved`;
      cell.textContent = marks.length > 1 ? count : marks[0] || "○ to do";
    }
  },
};

for (const event of ["DOMContentLoaded", "pageshow", "storage"]) {
  addEventListener(event, () => ck.saved.showProgress());
}
