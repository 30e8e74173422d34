// A slider swaps in a frame that was drawn at build time, so each loads only when it is asked for.
document.addEventListener("input", ({ target }) => {
  if (!target.dataset.frames) return;
  const figure = target.closest("figure");
  const caption = JSON.parse(target.dataset.captions)[target.value];
  figure.querySelector("img").src = `${target.dataset.frames}-${target.value}.webp`;
  figure.querySelector("output").textContent = caption;
  target.setAttribute("aria-valuetext", caption);
});
