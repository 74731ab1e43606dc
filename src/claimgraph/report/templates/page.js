"use strict";
const root = document.documentElement;
const all = (selector, scope = document) => [...scope.querySelectorAll(selector)];
// The window whose address and history hold the reader's place. A notebook's frame has none.
const host = window.frameElement?.hasAttribute("data-keeps-place") ? parent : location.protocol === "about:" ? null : window;
const choices = { ...host?.history.state?.choices }; // the reading, and the order of the index

function remember(changes) {
  Object.assign(choices, changes);
  host?.history.replaceState({ ...host.history.state, choices }, "");
}

// Whatever shows the same component: its words in the essay, its node in the map, and mentions of it.
function twins(element) {
  const key = element.dataset.keys.split(" ").pop();
  return all(`[data-keys~="${key}"]`, element.closest(".essay"));
}

function light(target) {
  const element = target?.closest?.("[data-keys]") ?? document.activeElement?.closest("[data-keys]");
  all(".lit").forEach((other) => other.classList.remove("lit"));
  if (element) twins(element).forEach((twin) => twin.classList.add("lit"));
}

// One reading holds for the whole class.
function read(reading) {
  all(`.readings [value="${reading}"]`).forEach((choice) => (choice.checked = true));
  if (reading) remember({ reading });
}

// From the essay to the map, or from anywhere else to the essay.
function jump(element) {
  const others = twins(element).filter((twin) => twin.matches("[tabindex]") && twin.parentNode !== element.parentNode);
  const next = others.find((twin) => element.compareDocumentPosition(twin) & Node.DOCUMENT_POSITION_FOLLOWING);
  const twin = next ?? others[0];
  read(twin?.closest("[data-reading]")?.dataset.reading);
  twin?.focus({ preventScroll: true });
  twin?.scrollIntoView({ block: "nearest" });
}

// Previous and Next follow the order of the index.
function sort(column, order) {
  const heading = all("#index thead th")[column];
  if (!heading) return;
  const body = heading.closest("table").tBodies[0];
  const { compare } = new Intl.Collator("en", { numeric: true });
  const rows = [...body.rows].map((row) => [column && row.querySelector(".problem") ? null : row.cells[column].textContent, row]);
  const sign = order === "ascending" ? 1 : -1;
  rows.sort(([a], [b]) => (a === null) - (b === null) || sign * compare(a, b)); // those with no result come last
  all("[aria-sort]").forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", order);
  body.replaceChildren();
  rows.forEach(([, row]) => body.append(row));
  const places = all("a", body).map((link) => link.getAttribute("href"));
  places.forEach((place, index) => {
    all(".previous, .next", document.getElementById(place.slice(1))).forEach((link) => {
      const neighbour = places[index + (link.matches(".next") ? 1 : -1)];
      link.setAttribute("href", neighbour ?? "#index");
      link.style.display = neighbour ? "inline" : "none";
    });
  });
  remember({ sorted: [column, order] });
}

function show(place, { preventScroll = false } = {}) {
  const essay = document.getElementById(place.slice(1))?.closest(".listed");
  const left = document.querySelector(".shown");
  left?.classList.remove("shown");
  essay?.classList.add("shown");
  root.classList.toggle("reading", Boolean(essay));
  root.classList.toggle("all", place === "#all");
  fitFrame();
  (essay ?? (left && document.querySelector(`#index a[href="#${left.id}"]`)))?.focus({ preventScroll: true });
  if (!preventScroll && essay) root.scrollIntoView();
  else if (!preventScroll && left) document.activeElement.scrollIntoView({ block: "center" });
  remember({});
}

// A frame is filled too late for the browser to restore the scroll of the page around it.
function keepScroll() {
  if (host.history.state?.scroll) host.scrollTo(0, host.history.state.scroll);
  host.addEventListener("scrollend", () => host.history.replaceState({ ...host.history.state, scroll: host.scrollY }, ""));
}

function fitFrame() {
  if (window.frameElement) frameElement.style.height = `${root.offsetHeight + 1}px`;
}

root.classList.add("routed");
addEventListener("DOMContentLoaded", () => {
  read(choices.reading);
  if (choices.sorted) sort(...choices.sorted);
  show(host?.location.hash ?? "", { preventScroll: host === window });
  if (host && host !== window) keepScroll();
  if (window.frameElement) new ResizeObserver(fitFrame).observe(root);
});
host?.addEventListener("hashchange", () => show(host.location.hash));
addEventListener("pointerover", (event) => light(event.target));
addEventListener("focusin", (event) => light(event.target));
addEventListener("change", ({ target }) => target.matches(".readings *") && read(target.value));
addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("[data-keys]:not(button)")) jump(event.target);
});
addEventListener("click", (event) => {
  const target = event.target.closest("[data-keys], thead button, .print, a[href^='#']");
  if (target?.matches("button.tag") || (target?.matches("[data-keys]") && getSelection().isCollapsed)) jump(target);
  if (target?.matches(".print")) print();
  if (target?.matches("thead button")) {
    const heading = target.parentNode;
    sort(heading.cellIndex, heading.getAttribute("aria-sort") === "ascending" ? "descending" : "ascending");
  }
  if (target?.matches("a") && host !== window) {
    event.preventDefault(); // in a frame, the link would load the page around it
    if (host) host.location.hash = target.getAttribute("href");
    else show(target.getAttribute("href"));
  }
});
