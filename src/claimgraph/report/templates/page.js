"use strict";
const root = document.documentElement;
const all = (selector, scope = document) => [...scope.querySelectorAll(selector)];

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

// From the essay to the map, or from anywhere else to the essay.
function jump(element) {
  const others = twins(element).filter((twin) => twin.matches("[tabindex]") && twin.parentNode !== element.parentNode);
  const next = others.find((twin) => element.compareDocumentPosition(twin) & Node.DOCUMENT_POSITION_FOLLOWING);
  const twin = next ?? others[0];
  const reading = twin?.closest("[data-reading]")?.dataset.reading;
  all(`.readings [value="${reading}"]`, element.closest(".essay")).forEach((choice) => (choice.checked = true));
  twin?.focus({ preventScroll: true });
  twin?.scrollIntoView({ block: "nearest" });
}

function sort(heading) {
  const ascending = heading.getAttribute("aria-sort") !== "ascending";
  const body = heading.closest("table").tBodies[0];
  const { compare } = new Intl.Collator("en", { numeric: true });
  const rows = [...body.rows].map((row) => [row.cells[heading.cellIndex].textContent, row]);
  rows.sort(([a], [b]) => (ascending ? compare(a, b) : compare(b, a)));
  all("[aria-sort]").forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  body.replaceChildren();
  rows.forEach(([, row]) => body.append(row));
}

function show(place) {
  const essay = document.getElementById(place.slice(1))?.closest(".listed");
  const left = document.querySelector(".shown");
  left?.classList.remove("shown");
  essay?.classList.add("shown");
  root.classList.toggle("reading", Boolean(essay));
  root.classList.toggle("all", place === "#all");
  (essay ?? (left && document.querySelector(`#index a[href="#${left.id}"]`)))?.focus();
}

root.classList.add("routed");
addEventListener("DOMContentLoaded", () => {
  show(location.hash);
  const frame = window.frameElement;
  if (frame) new ResizeObserver(() => (frame.style.height = `${root.offsetHeight + 1}px`)).observe(root);
});
addEventListener("hashchange", () => show(location.hash));
addEventListener("pointerover", (event) => light(event.target));
addEventListener("focusin", (event) => light(event.target));
addEventListener("keydown", ({ key, target }) => {
  if (key === "Enter" && target.matches("[data-keys]:not(button)")) jump(target);
});
addEventListener("click", (event) => {
  const target = event.target.closest("[data-keys], thead button, a");
  if (target?.matches("button.tag") || (target?.matches("[data-keys]") && getSelection().isCollapsed)) jump(target);
  if (target?.matches("thead button")) sort(target.parentNode);
  if (target?.matches("a") && location.protocol === "about:") {
    event.preventDefault(); // in a frame, the link would lead to the page around it
    show(target.getAttribute("href"));
  }
});
