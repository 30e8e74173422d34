// The answer boxes: typing, checking, and downloading the lecture with its answers.
ck.ready(() => {
  const FAILURES = {
    disk: "Your answer is kept, but a page opened from disk cannot run the checker. Serve the site: "
      + "run <code>make serve</code> in the course's folder, or <code>python3 -m http.server --bind "
      + "127.0.0.1</code> in the site's, and open the address that it prints. Answers typed here "
      + "do not follow you there, so copy yours.",
    absent: "This copy of the site was built without its checker. Download the notebook to have "
      + "your answer checked.",
    load: "The checker did not load. Check your connection, and press Check again. If your browser "
      + "is an old one, update it.",
    time: "Your code ran for too long, and was stopped. Does a loop never end?",
    stopped: "Stopped.",
    crash: "Python crashed. Does a function call itself without end, or build a huge array?",
  };
  const KEYS = { indent: "    ", "*": "*", "**": "**", "@": " @ ", "(": "(", ")": ")", "[": "[", "]": "]" };
  // A phone's keyboard offers these, or puts them in unasked, and Python takes none of them.
  const PLAIN = { "“": '"', "”": '"', "‘": "'", "’": "'", "−": "-", "–": "-", "×": "*", "÷": "/", "²": "**2", "…": "..." };
  const cells = JSON.parse(document.getElementById("ck-cells")?.textContent ?? "{}");
  const editorOf = (id) => document.getElementById(id)?.querySelector("textarea");

  ck.request = (box, code = editorOf(box.id).value) => ({
    name: box.dataset.name,
    code,
    earlier: box.dataset.earlier.split(" ").map((id) => editorOf(id)?.value ?? cells[id]),
  });

  function setUp(box) {
    const part = (name) => box.querySelector(`.ck-${name}`), { name } = box.dataset;
    const editor = editorOf(box.id), button = part("check"), verdict = part("verdict");
    let stub = editor.defaultValue, running;

    function resize() {
      const { scrollX, scrollY } = window;
      editor.style.height = "auto";
      editor.style.height = `${editor.scrollHeight + 2}px`;
      if (window.scrollY !== scrollY) scrollTo({ left: scrollX, top: scrollY, behavior: "instant" });
    }

    function restore() {
      const kept = ck.saved.read("answer", name), isSound = typeof kept?.code === "string";
      editor.value = isSound ? kept.code : editor.defaultValue;
      stub = isSound ? kept.stub : editor.defaultValue;
      part("trouble").textContent = stub === editor.defaultValue ? ""
        : "This exercise has changed since you began it. Read it again: Start again gives its new code.";
    }

    function keep() {
      const answer = editor.value === editor.defaultValue ? null : { code: editor.value, stub };
      if (!answer) stub = editor.defaultValue;
      if (!ck.saved.write("answer", name, answer)) {
        part("trouble").textContent = "This browser is not keeping your answers. Download the "
          + "notebook before you leave this page.";
      } else if (stub === editor.defaultValue) part("trouble").textContent = "";
    }

    // Unlike setting the value, this can be undone.
    function type(text) {
      editor.focus();
      document.execCommand("insertText", false, text);
    }

    function check() {
      const { value } = editor;
      let answered = false;
      const listener = (running = ({ loading, reply, failure }) => {
        if (running !== listener || (answered && !reply)) return;
        if (reply?.score) ck.saved.improve(name, reply.score);
        const waiting = loading ? "Loading the checker…" : "Checking…";
        verdict.innerHTML = reply ? reply.html || "The cell showed nothing. End it with the line "
          + `<code>ck.exercise("${name}").check(…)</code>.` : FAILURES[failure] ?? waiting;
        if (!reply && !failure) return;
        answered = true;
        button.textContent = "Check";
        verdict.dataset.status = reply?.verdict?.status ?? failure ?? "none";
        verdict.classList.toggle("ck-stale", editor.value !== value);
        if (verdict.textContent.includes("$")) ck.typeset(verdict);
        if (verdict.querySelector("div > pre")) document.dispatchEvent(new Event("ck-verdict"));
      });
      button.textContent = "Stop";
      delete verdict.dataset.status;
      verdict.classList.remove("ck-stale");
      listener({ loading: !ck.checker.worker || ck.checker.jobs.length > 0 });
      ck.checker.run(ck.request(box), listener);
    }

    button.onclick = () => (button.textContent === "Stop" ? ck.checker.cancel(running) : check());
    part("reset").onclick = () => {
      if (editor.value === editor.defaultValue || !confirm("Discard your answer?")) return;
      editor.select();
      type(editor.defaultValue);
      verdict.replaceChildren();
    };
    editor.addEventListener("beforeinput", (event) => {
      const typed = event.data ?? "", plain = [...typed].map((c) => PLAIN[c] ?? c).join("");
      if (plain === typed || typed === editor.defaultValue || !event.cancelable) return;
      event.preventDefault();
      type(plain);
    });
    editor.oninput = () => {
      resize();
      keep();
      verdict.classList.add("ck-stale");
    };
    // Load what this exercise needs while its answer is being typed.
    const prepare = () => ck.checker.run({ ...ck.request(box, editor.defaultValue), name: "" });
    editor.addEventListener("input", prepare, { once: true });
    editor.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      if (event.shiftKey || event.ctrlKey || event.metaKey) return button.textContent === "Stop" || check();
      const line = editor.value.slice(0, editor.selectionStart).split("\n").at(-1);
      type(`\n${line.match(/^ */)[0]}${/:\s*$/.test(line) ? KEYS.indent : ""}`);
    };
    editor.onclick = () => { // A tap on a gap selects it.
      const { selectionStart: at, selectionEnd, value } = editor;
      const gap = value.indexOf("...", Math.max(0, at - 3));
      if (at === selectionEnd && gap >= 0 && gap <= at) editor.setSelectionRange(gap, gap + 3);
    };
    for (const [label, text] of Object.entries(KEYS)) {
      const key = ck.make("button", { type: "button", textContent: label, tabIndex: -1 });
      key.onpointerdown = (event) => event.preventDefault(); // The phone's keyboard stays open.
      key.onclick = () => type(text);
      part("keyboard").append(key);
    }
    addEventListener("storage", ({ key }) => {
      if (key !== ck.saved.key("answer", name)) return;
      restore();
      resize();
    });
    addEventListener("pageshow", ({ persisted }) => persisted && restore());
    restore();
    new ResizeObserver(() => requestAnimationFrame(resize)).observe(part("actions"));
  }

  async function download(link) {
    const notebook = JSON.parse(await ck.load(new URL("notebook.js", link.href)));
    for (const cell of notebook.cells) {
      const editor = editorOf(cell.id);
      if (editor && editor.value !== editor.defaultValue) {
        Object.assign(cell, { source: editor.value, outputs: [], execution_count: null });
      }
    }
    const file = new Blob([JSON.stringify(notebook, null, 1)], { type: "application/x-ipynb+json" });
    ck.make("a", { href: URL.createObjectURL(file), download: link.href.split("/").at(-1) }).click();
  }

  ck.all(".ck-answer").forEach(setUp);
  for (const link of ck.all(".ck-save")) {
    link.onclick = (event) => {
      event.preventDefault();
      download(link).catch(() => alert("The notebook did not load. Check your connection."));
    };
  }
});
