// A control swaps in a frame that was drawn at build time, so each loads only when it is asked for.
ck.ready(() => {
  const decimal = new Intl.NumberFormat("en", { useGrouping: false, maximumSignificantDigits: 12 }).format;

  for (const figure of ck.all("figure[data-frames]")) {
    const part = (selector) => figure.querySelector(selector), controls = ck.all(".ck-control", figure);
    let about, layout, shown, busy, speech;

    // A slider's own value is an index, which means nothing to someone who hears it.
    function describe() {
      for (const slider of ck.all("[data-scale]", figure)) {
        const [captions, numbers] = JSON.parse(slider.dataset.scale);
        slider.ariaValueText = slider.nextSibling.textContent = captions[slider.value];
        if (!numbers.length) continue;
        slider.ariaValueNow = decimal(numbers[slider.value]);
        slider.ariaValueMin = decimal(Math.min(...numbers));
        slider.ariaValueMax = decimal(Math.max(...numbers));
      }
    }

    const wanted = () => controls.reduce((index, control) =>
      index * control.dataset.size + Number(control.querySelector("[type=range], :checked").value), 0);

    async function show(index) {
      about ??= await ck.load(`${figure.dataset.frames}.js`);
      const [picture, kind, titles, spoken] = about.frames[index];
      const image = ck.make("img", { src: `${figure.dataset.frames}-${picture}.webp` });
      await image.decode();
      if (about.layouts.length > 1 && kind !== layout) part(".ck-picture").outerHTML = about.layouts[kind];
      for (const piece of ck.all("img", figure)) piece.src = image.src;
      ck.all(".ck-title", figure).forEach((title, k) => retitle(title, titles[k]));
      if (titles.join().includes("\\(")) await ck.typeset(part(".ck-picture"));
      clearTimeout(speech); // Only once the control is at rest.
      speech = setTimeout(() => (part("[role=status]").innerHTML = spoken), 300);
      [layout, shown, figure.dataset.shown] = [kind, index, index];
    }

    // A title never shrinks, or the picture would jump up and down.
    function retitle(title, html) {
      if (title.textContent) title.style.minHeight = `${title.offsetHeight}px`;
      window.MathJax?.typesetClear?.([title]);
      title.innerHTML = html;
    }

    // One frame at a time, so that a slow network skips frames and does not queue them.
    figure.addEventListener("input", async () => {
      describe();
      if (busy) return;
      busy = true;
      let trouble = "";
      try {
        do await show(wanted()); while (shown !== wanted());
      } catch {
        trouble = "This picture is out of date: its frame did not load. Check your connection.";
      }
      part(".ck-trouble").textContent = trouble;
      busy = false;
    });
    describe();
  }
});
