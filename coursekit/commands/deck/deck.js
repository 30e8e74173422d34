// The presenter's keys. The address ends in #slide.step, so a reload keeps the place.
const slides = [...document.querySelectorAll(".slide")];
const codeButton = document.querySelector("[data-key=c]");
const SLIDER = "[role=slider], input[type=range]";
const ROWS = "mjx-math > mjx-mtable > mjx-table > mjx-itable > mjx-mtr";
const keys = document.getElementById("keys");
let at = 0, step = 0, typed = "";

// What each key press reveals: a whole item, or the next line of one that comes in lines.
function stepsOf(slide) {
  return [...slide.querySelectorAll(".item")].flatMap(item => {
    const first = item.matches(".step-item") ? [item] : [];
    return item.matches(".lines") ? [...first, ...linesOf(item).slice(1)] : first;
  });
}

function linesOf(node) {
  return [...node.children].filter(child => !child.matches(".code")).flatMap(child => {
    if (child.matches("blockquote, ul, ol")) return [child, ...linesOf(child).slice(1)];
    const rows = [...child.querySelectorAll(`${ROWS}, tbody > tr`)];
    return [child, ...(child.matches("li") ? [] : rows.slice(1))];
  });
}

// Type shrinks, down to a limit, until the slide fits. Past that, the slide scrolls.
function fit(slide) {
  const overflows = node => node.scrollWidth > node.clientWidth + 2;
  for (let percent = 100; percent >= 60; percent -= 4) {
    slide.style.fontSize = `${percent}%`;
    const wide = [slide, ...slide.querySelectorAll(".item")].some(overflows);
    if (!wide && slide.scrollHeight <= slide.clientHeight + 1) break;
  }
}

function draw() {
  const slide = slides[at], arrived = !slide.matches(".current");
  if (arrived) unfold(false);
  slides.forEach(other => other.classList.toggle("current", other === slide));
  stepsOf(slide).forEach((node, k) => node.classList.toggle("later", k >= step));
  codeButton.hidden = !slide.querySelector(".code");
  fit(slide);
  if (arrived) slide.focus();
}

function show(slide, revealed = 0) {
  at = Math.max(0, Math.min(slide, slides.length - 1));
  step = revealed;
  history.replaceState(null, "", `${location.pathname}#${at + 1}${step ? `.${step}` : ""}`);
  draw();
}

function forward() {
  if (step < stepsOf(slides[at]).length) show(at, step + 1);
  else if (at + 1 < slides.length) show(at + 1);
}

function back() {
  const shown = Math.min(step, stepsOf(slides[at]).length);
  if (shown) show(at, shown - 1);
  else if (at) show(at - 1, stepsOf(slides[at - 1]).length);
}

function unfold(open = !document.body.matches(".unfolded") && !codeButton.hidden) {
  document.body.classList.toggle("unfolded", open);
  codeButton.ariaExpanded = open;
}

function nextSlider() {
  const sliders = [...slides[at].querySelectorAll(SLIDER)];
  sliders[(sliders.indexOf(document.activeElement) + 1) % sliders.length]?.focus();
}

const blank = () => document.body.classList.toggle("blank");
const ACTIONS = {
  PageDown: forward, " ": forward, ArrowRight: forward, ArrowDown: forward, n: forward,
  PageUp: back, "Shift+ ": back, ArrowLeft: back, ArrowUp: back, Backspace: back, p: back,
  Enter: () => typed ? show(typed - 1) : forward(),
  Home: () => show(0),
  End: () => show(slides.length - 1),
  Escape: () => { unfold(false); keys.hidePopover(); slides[at].focus(); },
  b: blank, ".": blank, s: nextSlider,
  c: () => unfold(),
  f: () => document.fullscreenElement ? document.exitFullscreen() : document.body.requestFullscreen(),
  "?": () => keys.togglePopover(),
};

// Whether the control that has the focus needs this key. A remote's keys are never given away.
function isTaken({key, target}) {
  if (["PageDown", "PageUp", "Escape"].includes(key)) return false;
  if (target.matches(SLIDER)) return /^(Arrow|Home|End)/.test(key);
  if (target.matches(":is(button, a, summary)")) return !clicked && [" ", "Enter"].includes(key);
  return target.matches("input, textarea, select") || target.isContentEditable;
}

let clicked = false;  // A button that was clicked, not reached with Tab, leaves Space to the slides.
addEventListener("keydown", event => {
  if (event.key === "Tab") clicked = false;
  if (event.ctrlKey || event.metaKey || event.altKey || isTaken(event)) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const action = (event.shiftKey && ACTIONS[`Shift+${key}`]) || ACTIONS[key];
  if (action) {
    event.preventDefault();
    event.stopPropagation();
    (document.body.matches(".blank") ? blank : action)();
  }
  typed = /^\d$/.test(key) ? typed + key : "";
}, true);

addEventListener("click", ({target, detail}) => {
  clicked = detail > 0;
  if (document.body.matches(".blank")) return blank();
  ACTIONS[target.dataset.key]?.();
  target.closest(".widget-slider")?.querySelector(SLIDER)?.focus();
});

// A stray click must not leave the slides.
document.querySelectorAll("#deck a[href*='.ipynb']").forEach(link => link.removeAttribute("href"));
document.querySelectorAll("#deck a:not([href^='#'])").forEach(link => link.target = "_blank");

function follow() {
  const [, slide = 1, revealed = 0] = location.hash.match(/^#(\d+)(?:\.(\d+))?$/) ?? [, at + 1];
  show(slide - 1, +revealed);
}
addEventListener("hashchange", follow);
addEventListener("resize", draw);
// Formulas and widgets arrive after the page, and change the room that a slide needs.
const arrivals = new ResizeObserver(() => requestAnimationFrame(draw));
document.querySelectorAll(".item").forEach(item => arrivals.observe(item));
follow();

// Voilà asks for the kernel to be stopped as the page is left. Ours must outlive a reload.
navigator.sendBeacon = () => true;
