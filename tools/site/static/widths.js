// What is too wide for the screen: a formula takes more lines if it can, and the rest scrolls in a
// box that says so and that the keyboard can reach.
ck.ready(async () => {
  const SMALLEST = 0.8;
  const BOXES = "article :is(div.math, span.math, pre, .table-wrapper, .text_html:not(:has(figure)), .ck-pieces, .ck-keys)";
  const tooWide = (box) => box.scrollWidth > box.clientWidth + 2;

  // Where a line may break, best first: after a gap, before a relation, before a sum.
  const BREAKS = [
    (node) => node.previousSibling?.matches("mjx-mspace, mjx-mstyle:has(> mjx-mspace:only-child)")
      && parseFloat((node.previousSibling.firstChild ?? node.previousSibling).style.width) >= 1,
    (node) => node.matches('mjx-mo[space="4"]'),
    (node) => node.matches('mjx-mo[space="3"]') && depth(node) === 0,
  ];

  function depth(node) {
    let open = 0;
    while ((node = node.previousSibling)) {
      if (node.matches("mjx-mo:has(.mjx-c28, .mjx-c5B)")) open++;
      if (node.matches(":has(> :is(.mjx-c29, .mjx-c5D)), mjx-msup:has(> mjx-mo > .mjx-c29)")) open--;
    }
    return open;
  }

  // Sphinx puts any formula that holds a matrix in a table of one cell.
  function unboxed(math) {
    const cells = ck.all(":scope > mjx-mtable:only-child > * > * > * > mjx-mtd", math);
    if (cells.length === 1) math.replaceChildren(...ck.all(":scope > :not(mjx-tstrut)", cells[0]));
    return math;
  }

  function allowBreaks(parent, [startsLine, ...worse]) {
    if (!startsLine) return;
    const runs = [];
    for (const node of parent.children) {
      if (!runs.length || startsLine(node)) runs.push([]);
      runs.at(-1).push(node);
    }
    parent.classList.add("ck-lines");
    for (const run of runs) {
      const line = parent.appendChild(ck.make("span", { className: "ck-run" }));
      line.append(...run);
      allowBreaks(line, worse);
    }
  }

  // Each step reads every box before it changes any, so that the page is laid out only once.
  function fit() {
    const boxes = ck.all(BOXES), formulas = boxes.filter((box) => box.matches(".math"));
    for (const box of formulas) box.style.fontSize = "";
    const inline = formulas.filter((box) => box.matches("span:not(.ck-long)"));
    const long = inline.filter((box) => box.offsetWidth > 0.8 * box.closest("article").clientWidth);
    for (const box of long) box.classList.add("ck-long");
    for (const box of formulas.filter(tooWide)) {
      for (const math of ck.all("mjx-math:not(.ck-lines)", box)) allowBreaks(unboxed(math), BREAKS);
    }
    const scales = formulas.filter(tooWide).map((box) => [box, box.clientWidth / box.scrollWidth]);
    for (const [box, scale] of scales) box.style.fontSize = `${Math.max(SMALLEST, scale - 0.01)}em`;
    for (const [box, wide] of boxes.map((box) => [box, tooWide(box)])) mark(box, wide);
  }

  function mark(box, wide) {
    if (wide === box.classList.contains("ck-wide")) return;
    box.classList.toggle("ck-wide", wide);
    if (wide) {
      box.tabIndex = 0;
      box.after(ck.make("span", { className: "ck-more", textContent: "scroll for the rest →" }));
    } else {
      box.removeAttribute("tabindex");
      box.nextSibling.remove();
    }
  }

  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  let width = innerWidth;
  addEventListener("resize", () => width !== (width = innerWidth) && fit());
  document.addEventListener("toggle", ({ target }) => target.open && fit(), true);
  document.addEventListener("ck-verdict", fit);
  fit();
  document.documentElement.classList.add("ck-fitted");
  document.dispatchEvent(new Event("ck-fitted"));
});
