
// In the demo, after page.js: choose a passage, send its correction, and show the essay as the server saved it.
// A passage is a Range. Offsets count code points, as Python's do, from each paragraph's `data-start`.
const panel = () => document.getElementById("correcting");
const part = (name) => panel().querySelector(`[data-part=${name}]`);
const length = (text) => [...text].length;
const paragraphOf = (node) => (node instanceof Element ? node : node?.parentElement)?.closest(".text");
let chosen = null; // the section, its sentences, the passage and what to give the focus back to
let isDragging = false;
let isSending = false;

function offsetOf(node, offset) {
  const before = new Range();
  before.setStart(paragraphOf(node), 0);
  before.setEnd(node, offset);
  return Number(paragraphOf(node).dataset.start) + length(before.toString());
}

// The node and offset that lie `units` into a paragraph's text.
function pointAt(paragraph, units) {
  const walker = document.createTreeWalker(paragraph, NodeFilter.SHOW_TEXT);
  while (walker.nextNode() && units > walker.currentNode.length) units -= walker.currentNode.length;
  return [walker.currentNode, units];
}

function rangeOf(start, end) {
  const range = new Range();
  range.setStart(...start);
  range.setEnd(...end);
  return range;
}

const between = (first, last) => rangeOf([first.startContainer, first.startOffset], [last.endContainer, last.endOffset]);

function sentencesOf(section) {
  const segmenter = new Intl.Segmenter("en", { granularity: "sentence" });
  return all(".text", section).flatMap((paragraph) =>
    [...segmenter.segment(paragraph.textContent.replace(/\s/g, " "))].map(({ index, segment }) =>
      rangeOf(pointAt(paragraph, index), pointAt(paragraph, index + segment.trimEnd().length)),
    ),
  );
}

// The selected words, as far as they lie in the text of one reading.
function selected() {
  const selection = getSelection();
  const section = paragraphOf(selection.anchorNode)?.closest("[data-reading]");
  if (!section || selection.isCollapsed) return null;
  const range = selection.getRangeAt(0).cloneRange();
  const touched = all(".text", section).filter((paragraph) => range.intersectsNode(paragraph));
  if (!touched[0].contains(range.startContainer)) range.setStart(touched[0], 0);
  if (!touched.at(-1).contains(range.endContainer)) range.setEnd(touched.at(-1), touched.at(-1).childNodes.length);
  return range;
}

function marked(mark) {
  const pieces = twins(mark).filter((twin) => twin.matches("mark"));
  return rangeOf([pieces[0], 0], [pieces.at(-1), pieces.at(-1).childNodes.length]);
}

function choose(passage, opener) {
  const section = paragraphOf(passage.startContainer).closest("[data-reading]");
  const sentences = section === chosen?.section ? chosen.sentences : sentencesOf(section);
  chosen = { section, sentences, passage, opener };
  const touched = sentences.map(
    (own) => own.compareBoundaryPoints(Range.START_TO_END, passage) > 0 && own.compareBoundaryPoints(Range.END_TO_START, passage) < 0,
  );
  for (const [name, index] of [["from", touched.indexOf(true)], ["to", touched.lastIndexOf(true)]]) {
    part(name).replaceChildren(...sentences.map((own, n) => new Option(`${n + 1}. ${[...own.toString().trim()].slice(0, 70).join("")}`)));
    part(name).selectedIndex = Math.max(index, 0);
  }
  all("[data-for]", panel()).forEach((group) => (group.hidden = group.dataset.for !== section.dataset.reading));
  part("error").textContent = "";
  CSS.highlights?.set("chosen", new Highlight(passage));
  panel().hidden = false;
  panel().style.top = `${passage.getBoundingClientRect().bottom + scrollY + 8}px`;
}

function open(passage, opener, control = "[data-for]:not([hidden]) button") {
  choose(passage, opener);
  panel().querySelector(control).focus({ preventScroll: true });
  panel().scrollIntoView({ block: "nearest" });
}

function close() {
  panel().hidden = true;
  CSS.highlights?.delete("chosen");
  chosen = null;
}

function dismiss() {
  const { opener, section } = chosen;
  close();
  getSelection().removeAllRanges();
  (opener ?? section.closest(".essay")).focus({ preventScroll: !opener });
}

// Returns whether the change was saved. If not, the essay stays as it was, and `report` says why.
async function send(essay, change, report) {
  if (isSending) return false;
  isSending = true;
  try {
    const response = await fetch(`${panel().dataset.address}/essays/${essay.id.split("-")[1]}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(change),
    });
    const answer = await response.json();
    if (response.ok) replace(essay, answer);
    else report.textContent = `Nothing was changed. ${answer.detail}`;
    return response.ok;
  } catch {
    report.textContent = "Nothing was changed, because the demo does not answer. Start it again, and reload the page.";
    return false;
  } finally {
    isSending = false;
  }
}

function replace(essay, { page, message }) {
  const fresh = new DOMParser().parseFromString(page, "text/html");
  const row = document.querySelector(`#index a[href="#${essay.id}"]`)?.closest("tr");
  close();
  all("[data-fact]", fresh).forEach((cell) => row?.querySelector(`[data-fact=${cell.dataset.fact}]`)?.replaceWith(cell));
  essay.querySelector(".content").replaceWith(fresh.querySelector(".content"));
  essay.querySelector("[role=status]").textContent = message;
  read(choices.reading);
}

// The passage stays where it is on the screen, although the facts above it may grow or shrink.
async function correct(label) {
  const { section, passage } = chosen;
  const [essay, { reading }] = [section.closest(".essay"), section.dataset];
  const [start, end] = [offsetOf(passage.startContainer, passage.startOffset), offsetOf(passage.endContainer, passage.endOffset)];
  const paragraph = paragraphOf(passage.startContainer);
  const top = paragraph.getBoundingClientRect().top;
  if (!(await send(essay, { action: "mark", reading, start, end, label }, part("error")))) return;
  const texts = all(`[data-reading=${reading}] .text`, essay);
  const same = texts.findLast((own) => Number(own.dataset.start) <= start);
  const marks = texts.flatMap((own) => all("mark[tabindex]", own));
  (marks.findLast((mark) => offsetOf(mark, 0) < end) ?? essay).focus({ preventScroll: true });
  all(".lit").forEach((lit) => lit.classList.remove("lit")); // it would hide the new colour
  fitFrame();
  if (same) host?.scrollBy(0, same.getBoundingClientRect().top - top);
}

async function act(button) {
  const [essay, { action }] = [button.closest(".essay"), button.dataset];
  const section = all("[data-reading]", essay).find((own) => own.offsetParent);
  close();
  if (action === "choose") open(sentencesOf(section)[0], button, "select");
  else if (await send(essay, { action, reading: section.dataset.reading }, essay.querySelector("[role=status]"))) {
    essay.querySelector(`[data-action=${action}]`).focus();
  }
}

// These run before page.js's own, and keep a click on the text from leading to the map.
addEventListener("click", (event) => {
  const { target } = event;
  const button = target.closest("[data-action], #correcting button");
  const passage = selected();
  if (button?.dataset.action) act(button);
  else if (button?.dataset.part === "close") dismiss();
  else if (button) correct(JSON.parse(button.value));
  else if (panel().contains(target)) return;
  else if (passage && !target.closest("a, button, label")) open(passage);
  else if (target.matches(".text mark")) open(marked(target), target.closest("[tabindex]"));
  else if (target.matches(".text")) {
    const { anchorNode, anchorOffset } = getSelection();
    const sentences = sentencesOf(target.closest("[data-reading]")).filter((own) => target.contains(own.startContainer));
    open(sentences.findLast((own) => anchorNode && own.comparePoint(anchorNode, anchorOffset) >= 0) ?? sentences[0]);
  } else return close();
  event.stopImmediatePropagation();
}, true);
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && chosen) dismiss();
  if (event.key === "z" && (event.ctrlKey || event.metaKey)) event.target.closest(".essay")?.querySelector("[data-action=undo]")?.click();
  if (event.key !== "Enter" || !event.target.matches(".text mark")) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  open(marked(event.target), event.target);
}, true);
addEventListener("change", ({ target }) => {
  if (!panel().contains(target)) return close();
  let [first, last] = [part("from").selectedIndex, part("to").selectedIndex];
  if (target === part("from")) last = first;
  first = Math.min(first, last);
  choose(between(chosen.sentences[first], chosen.sentences[last]), chosen.opener);
  panel().scrollIntoView({ block: "nearest" });
});
// A finger or the arrow keys select words with no click.
addEventListener("pointerdown", (event) => (isDragging = event.pointerType === "mouse"));
addEventListener("pointerup", () => (isDragging = false));
document.addEventListener("selectionchange", () => !isDragging && selected() && choose(selected()));
host?.addEventListener("hashchange", close);
