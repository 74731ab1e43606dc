"use strict";
const root = document.documentElement;
const all = (selector, scope = document) => [...scope.querySelectorAll(selector)];
const hasAddress = location.protocol !== "about:"; // a notebook's frame has none
const choices = { ...history.state }; // what outlives Back and a reload, such as the order of the index
const STILL = 12; // pixels that a hand moves the mouse without meaning to
let pointer = null; // where the mouse is
let resting = null; // where it was when a link was followed, until it has moved away

function remember(changes) {
  Object.assign(choices, changes);
  if (hasAddress) history.replaceState(choices, "");
}

const shownEssay = (element) => element.closest(".essay") ?? document.querySelector(".shown, .essay:not(.listed)");

// Whatever shows the same passage: its words in the essay, its node in a tree, and mentions of it.
function twins(element) {
  const key = element.dataset.keys.split(" ").pop();
  return all(`[data-keys~="${key}"]`, shownEssay(element) ?? document);
}

function light(target) {
  const element = target?.closest?.("[data-keys]") ?? document.activeElement?.closest("[data-keys]");
  all(".lit").forEach((other) => other.classList.remove("lit"));
  if (element) twins(element).forEach((twin) => twin.classList.add("lit"));
}

// From the essay to its tree, or from anywhere else to the essay.
function jump(element) {
  const others = twins(element).filter((twin) => twin.matches("[tabindex]") && twin.parentNode !== element.parentNode);
  const next = others.find((twin) => element.compareDocumentPosition(twin) & Node.DOCUMENT_POSITION_FOLLOWING);
  const node = element.matches("mark") && others.find((twin) => twin.matches(".node"));
  const twin = node || (element.matches("mark") && next) || others[0];
  twin?.closest("details")?.setAttribute("open", "");
  twin?.focus({ preventScroll: true });
  twin?.scrollIntoView({ block: "nearest" });
  resting = pointer;
}

// Numbers sort by their value, ahead of text. Empty cells come last either way.
function comparison(sign) {
  const { compare } = new Intl.Collator("en", { numeric: true });
  const value = (text) => Number(text.replace(",", "."));
  return (a, b) => !a - !b || sign * (isNaN(value(a)) - isNaN(value(b)) || value(a) - value(b) || compare(a, b));
}

// The essays follow the order of the index, and so do Previous, Next and the printed pages.
function sort(column, order) {
  const heading = all("#index thead th")[column];
  if (!heading) return;
  const body = heading.closest("table").tBodies[0];
  const compare = comparison(order === "ascending" ? 1 : -1);
  const rows = [...body.rows].map((row) => [row.cells[column].textContent.trim(), row]).sort(([a], [b]) => compare(a, b));
  all("[aria-sort]").forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", order);
  body.replaceChildren();
  rows.forEach(([, row]) => body.append(row));
  rows.forEach(([, row]) => essayOf(row).parentNode.append(essayOf(row)));
  remember({ sorted: [column, order] });
  narrow();
}

const essayOf = (row) => document.getElementById(row.querySelector("a").hash.slice(1));
const cellOf = (row, key) => row.querySelector(`[data-fact="${key}"]`)?.textContent.trim();

// Only the essays of the chosen bar are listed, printed, and reached by Previous and Next.
function narrow() {
  const [key, value] = choices.bar ?? [];
  const rows = all("#index tbody tr");
  rows.forEach((row) => essayOf(row).classList.toggle("left-out", (row.hidden = Boolean(key) && cellOf(row, key) !== value)));
  const essays = rows.filter((row) => !row.hidden).map(essayOf);
  essays.forEach((essay, index) =>
    all(".previous, .next", essay).forEach((link) => {
      const other = essays[index + (link.matches(".next") ? 1 : -1)];
      link.hidden = !other;
      link.setAttribute("href", `#${other?.id ?? "index"}`);
    }),
  );
  const bars = all("[data-filter][value]");
  const bar = bars.find((own) => own.dataset.filter === key && own.value === value);
  bars.forEach((own) => own.setAttribute("aria-pressed", own === bar));
  const line = document.getElementById("filter");
  const name = [bar?.closest("[role=group]")?.ariaLabel, (bar?.firstElementChild ?? bar)?.textContent].filter(Boolean).join(": ");
  line.hidden = !bar;
  line.firstChild.textContent = bar ? `${name}. ${essays.length} of ${rows.length}.` : "";
}

// After a correction, the counts follow the index.
function countClass() {
  const rows = all("#index tbody tr");
  for (const count of all("#index .failures b")) count.parentNode.hidden = !(count.textContent = all(".has-problem").length);
  for (const bar of all(".glance button")) {
    const count = rows.filter((row) => cellOf(row, bar.dataset.filter) === bar.value).length;
    bar.style.setProperty("--count", (bar.querySelector("b").textContent = count));
    bar.disabled = !count;
  }
}

function chooseBar(button) {
  const isChosen = button.dataset.filter && button.ariaPressed !== "true";
  const pressed = document.querySelector("[aria-pressed=true]");
  remember({ bar: isChosen ? [button.dataset.filter, button.value] : null });
  narrow();
  if (isChosen) document.querySelector("#index tbody tr:not([hidden])")?.scrollIntoView({ block: "nearest" });
  else pressed?.focus();
}

function show(place, { preventScroll = false } = {}) {
  const essay = document.getElementById(place.slice(1))?.closest(".listed");
  const left = document.querySelector(".shown");
  left?.classList.remove("shown");
  essay?.classList.add("shown");
  root.classList.toggle("reading", Boolean(essay));
  root.classList.toggle("all", place === "#all");
  root.classList.toggle("theses", place === "#theses");
  if (!essay && choices.bar) narrow(); // a correction may have moved an essay to another bar
  fitFrame();
  const focused = essay ?? (left && document.querySelector(`#index a[href="#${left.id}"]`));
  focused?.focus({ preventScroll: true });
  if (!preventScroll && essay) root.scrollIntoView();
  else if (!preventScroll && focused) {
    scrollTo(0, choices.indexScroll ?? 0);
    focused.scrollIntoView({ block: "nearest" });
  }
  remember({});
}

function fitFrame() {
  if (window.frameElement) frameElement.style.height = `${root.offsetHeight + 1}px`;
}

root.classList.add("routed");
addEventListener("DOMContentLoaded", () => {
  if (choices.sorted) sort(...choices.sorted);
  else if (choices.bar) narrow();
  show(location.hash, { preventScroll: true });
  if (window.frameElement) new ResizeObserver(fitFrame).observe(root);
});
addEventListener("hashchange", () => show(location.hash));
// A page that scrolls under a resting mouse must not light what happens to pass there.
addEventListener("pointermove", (event) => {
  pointer = [event.clientX, event.clientY];
  if (event.pointerType === "touch" || (resting && Math.hypot(pointer[0] - resting[0], pointer[1] - resting[1]) < STILL)) return;
  resting = null;
  light(event.target);
});
addEventListener("focusin", (event) => light(event.target));
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("[data-keys]:not(button)")) jump(event.target);
});
addEventListener("click", (event) => {
  const target = event.target.closest("[data-keys], [data-filter], thead button, .print, a[href^='#']");
  if (target?.matches("[data-keys]") && (target.matches("button") || getSelection().isCollapsed)) jump(target);
  if (target?.matches(".print")) print();
  if (target?.matches("[data-filter]")) chooseBar(target);
  if (target?.matches("thead button")) {
    const heading = target.parentNode;
    sort(heading.cellIndex, heading.getAttribute("aria-sort") === "ascending" ? "descending" : "ascending");
  }
  if (target?.matches("#index a")) remember({ indexScroll: scrollY });
  if (target?.matches("a") && !hasAddress) {
    event.preventDefault(); // in a frame, the link would load the page around it
    show(target.getAttribute("href"));
  }
});
