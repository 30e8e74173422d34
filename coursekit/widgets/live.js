// Runs in the page, with `this` inside one live figure. ipywidgets gives a slider no name and an
// index for its value, gives a picture no alt text, and has no setting for any of them.
const figure = this.closest(".widget-vbox"), {alt, scales} = JSON.parse(this.dataset.figure);
const PATIENCE_MS = 2000;
const all = (selector, within = figure) => [...within.querySelectorAll(selector)];
const text = (selector, within) => within.querySelector(selector)?.textContent ?? "";
const set = (node, attributes) => {
  for (const [name, value] of Object.entries(attributes))
    if (node.getAttribute(name) !== `${value}`) node.setAttribute(name, value);
};

function describe() {
  for (const slider of all(".widget-slider")) {
    const scale = new Map(scales[[...slider.parentNode.children].indexOf(slider)]);
    const name = text(".widget-label", slider), value = text(".widget-readout", slider);
    for (const handle of all(".noUi-handle", slider)) {
      set(handle, {"aria-label": name, "aria-valuetext": value});
      if (scale.has(value)) set(handle, {
        "aria-valuenow": scale.get(value),
        "aria-valuemin": Math.min(...scale.values()),
        "aria-valuemax": Math.max(...scale.values()),
      });
    }
    // The readout would be a second, nameless control, in which typing does nothing.
    for (const readout of all(".widget-readout", slider))
      set(readout, {contenteditable: false, "aria-hidden": true});
  }
  for (const group of all(".widget-toggle-buttons")) {
    set(group, {role: "group", "aria-label": text(".widget-label", group)});
    for (const button of all("button", group))
      set(button, {"aria-pressed": button.classList.contains("mod-active")});
  }
  for (const picture of all("img")) set(picture, {alt});
  for (const status of all(".ck-titles")) set(status, {role: "status"});
  for (const warning of all(".ck-error, .ck-notice")) set(warning, {role: "alert"});
}

// A kernel that is busy, has crashed or was shut down says nothing, so only silence can tell.
let asked = "", answered = "", timer = null;
function awaitAnswer() {
  const question = all(".widget-readout, .mod-active").map(node => node.textContent).join();
  const frame = figure.querySelector("[data-frame]")?.dataset.frame;
  const answer = frame && frame + figure.querySelector("img")?.src;
  if (answer !== answered) {
    timer = clearTimeout(timer);
    figure.classList.toggle("ck-waiting", false);
  } else if (answer && question !== asked) {
    timer ??= setTimeout(() => figure.classList.add("ck-waiting"), PATIENCE_MS);
  }
  [asked, answered] = [question, answer];
}

function update() {
  describe();
  awaitAnswer();
}

// This runs again whenever the cell is put back in the page.
if (!figure.ckObserver) {
  figure.ckObserver = new MutationObserver(update);
  const attributeFilter = ["aria-valuetext", "class", "contenteditable", "src"];
  figure.ckObserver.observe(figure, {subtree: true, childList: true, attributeFilter});
  update();
}
