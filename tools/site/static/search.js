// Find the sections that hold every word asked for, and show the best paragraph of each.
ck.ready(async () => {
  const MOST = 40, EXCERPT = 260;
  const query = new URLSearchParams(location.search).get("q") ?? "";
  const status = document.getElementById("search-status"), list = document.getElementById("search-results");
  document.querySelector(".ck-search input").value = query;

  // So "k-fold" finds "$k$-fold", and "regularization" finds "regularisation".
  const words = (text) => text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "")
    .replace(/([iy])z(?=[eia])/g, "$1s").match(/[\p{L}\p{N}]+/gu) ?? [];
  const terms = words(query).map((term) => (term.length > 4 ? term.replace(/([^s])s$/, "$1") : term));
  if (!terms.length) return void (status.textContent = "Type a word to look for.");
  const patterns = terms.map((term) => ` ${term}${term.length < 3 ? "(?= )" : "\\S*"}`);
  const each = patterns.map((pattern) => new RegExp(pattern)), phrase = new RegExp(patterns.join(""));
  const spaced = (text) => ` ${words(text).join(" ")} `;
  const worth = (text) => each.filter((term) => term.test(text)).length / terms.length + 2 * phrase.test(text);
  const weight = ([, text, isCode]) => (isCode ? 0.15 : text.startsWith("Definition") ? 1.8 : 1);

  const results = [];
  for (const [page, sections] of Object.entries(await ck.load("_static/search-index.js"))) {
    for (const section of sections) {
      const heading = spaced(section.heading), texts = section.blocks.map(([, text]) => spaced(text));
      if (!each.every((term) => [heading, ...texts].some((text) => term.test(text)))) continue;
      const worths = texts.map((text, k) => worth(text) * weight(section.blocks[k]));
      const best = Math.max(0, ...worths), block = section.blocks[worths.indexOf(best)];
      const mentions = worths.filter((value) => value === best && best).length;
      const subject = worth(spaced(sections[0].heading));
      const score = 2 * (Math.max(best, worth(heading)) + worth(heading)) + subject + Math.log1p(mentions);
      const id = worth(heading) >= best ? section.id : block[0];
      results.push({ page, id, score, block, title: sections[0].heading, heading: section.heading });
    }
  }
  const tier = ({ page }) => (/^\d/.test(page) ? 0 : page === "api" ? 2 : 1);
  results.sort((a, b) => tier(a) - tier(b) || b.score - a.score);

  // A formula is one token, so that an excerpt never cuts it in two.
  function excerpt([, text, isCode]) {
    const tokens = text.match(/(?:\\\(.*?\\\)|\\\[.*?\\\]|\S)+/g);
    const telling = each.filter((_, k) => terms.length === 1 || terms[k].length > 1);
    const hits = tokens.map((token) => telling.some((term) => term.test(spaced(token))));
    const whole = tokens.findIndex((_, k) => hits[k] && phrase.test(spaced(tokens.slice(k, k + terms.length).join(" "))));
    let k = Math.max(0, (whole < 0 ? hits.indexOf(true) : whole) - 12);
    const line = ck.make(isCode ? "code" : "p", { textContent: k ? "… " : "" });
    for (; k < tokens.length && line.textContent.length < EXCERPT; k++) {
      line.append(hits[k] ? ck.make("mark", { textContent: tokens[k] }) : tokens[k], " ");
    }
    if (k < tokens.length) line.append("…");
    return line;
  }

  const shown = [0, 1, 2].flatMap((k) => results.filter((result) => tier(result) === k).slice(0, MOST));
  for (const { page, id, block, title, heading } of shown) {
    const item = list.appendChild(ck.make("li"));
    item.append(ck.make("a", { href: `${page}.html#${id}`, textContent: heading }));
    item.append(ck.make("small", { textContent: title }), block ? excerpt(block) : "");
  }
  const cut = shown.length < results.length ? ` These are the best ${shown.length}.` : "";
  status.textContent = `${results.length || "No"} place${results.length === 1 ? "" : "s"} found.${cut}`;
  ck.typeset(list);
});
