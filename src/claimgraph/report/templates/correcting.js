
// In the demo, after page.js: choose a passage, send its correction, and show the essay as the server saved it.
// A passage is a Range. Offsets count code points, as Python's do, from each paragraph's `data-start`.
const panel = () => document.getElementById("correcting");
const part = (name) => panel().querySelector(`[data-part=${name}]`);
const length = (text) => [...text].length;
const paragraphOf = (node) => (node instanceof Element ? node : node?.parentElement)?.closest(".text");
let chosen = null; // the section, its sentences, the passage and what to give the focus back to
let isDragging = false;
let isSending = false;
let writing = {}; // the id of the essay that the text in the box for a note is about, and the note that it replaces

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

// The node and offset in a section at an offset of the essay.
function pointIn(section, offset) {
  const paragraph = all(".text", section).findLast((own) => Number(own.dataset.start) <= offset);
  return pointAt(paragraph, [...paragraph.textContent].slice(0, offset - paragraph.dataset.start).join("").length);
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

// The selected words, as far as they lie in the text of one grain.
function selected() {
  const selection = getSelection();
  const section = paragraphOf(selection.anchorNode)?.closest("[data-grain]");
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

// For a whole passage: the links of its node, and a button for each other element that it could point at.
function offerLinks(section, opener) {
  const node = opener?.matches("mark") ? twins(opener).find((twin) => twin.matches(".node")) : null;
  part("links").replaceChildren(...(node?.querySelector(".role").cloneNode(true).children ?? []));
  part("links").className = node?.className.replace("node", "role").replace(" lit", "") ?? "role";
  const types = JSON.parse(panel().dataset.targets)[section.dataset.grain === "elements" && node?.dataset.type] ?? [];
  const current = node?.querySelector(".link button")?.dataset.keys;
  const others = all(".node", section).filter((own) => types.includes(own.dataset.type) && own.dataset.keys !== current);
  const buttons = others.map((own) => {
    const button = document.createElement("button");
    button.textContent = `${own.querySelector(".tag").textContent} ${own.querySelector(".quote").textContent}`;
    Object.assign(button.dataset, { source: node.dataset.at, target: own.dataset.at });
    button.className = own.classList[1];
    return button;
  });
  const heading = Object.assign(document.createElement("strong"), { textContent: node?.dataset.type === "Rebuttal" ? "It really answers" : "It really backs" });
  part("targets").replaceChildren(...(buttons.length ? [heading, ...buttons] : []));
}

function choose(passage, opener) {
  const section = paragraphOf(passage.startContainer).closest("[data-grain]");
  const sentences = section === chosen?.section ? chosen.sentences : sentencesOf(section);
  chosen = { section, sentences, passage, opener };
  if (writing.essay !== section.closest(".essay").id) startNote(section.closest(".essay").id);
  const touched = sentences.map(
    (own) => own.compareBoundaryPoints(Range.START_TO_END, passage) > 0 && own.compareBoundaryPoints(Range.END_TO_START, passage) < 0,
  );
  for (const [name, index] of [["from", touched.indexOf(true)], ["to", touched.lastIndexOf(true)]]) {
    part(name).replaceChildren(...sentences.map((own, n) => new Option(`${n + 1}. ${[...own.toString().trim()].slice(0, 70).join("")}`)));
    part(name).selectedIndex = Math.max(index, 0);
  }
  all("[data-for]", panel()).forEach((group) => (group.hidden = group.dataset.for !== section.dataset.grain));
  offerLinks(section, opener);
  part("error").textContent = "";
  CSS.highlights?.set("chosen", new Highlight(passage));
  panel().hidden = false;
  panel().style.top = `${passage.getBoundingClientRect().bottom + scrollY + 8}px`;
}

// A note that is not saved yet outlives a stray click, but never goes on to another student.
function startNote(essay, replaces, note = replaces?.note ?? "") {
  writing = { essay, replaces };
  part("note").value = note;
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
  if (writing.replaces) startNote();
}

function dismiss() {
  const { opener, section } = chosen;
  close();
  getSelection().removeAllRanges();
  (opener ?? section.closest(".essay")).focus({ preventScroll: !opener });
}

// The server's answer. Without one, `report` says why.
async function ask(address, options, report, prefix) {
  try {
    const response = await fetch(address, options);
    if (response.ok) return response;
    report.textContent = `${prefix} ${(await response.json()).detail}`;
  } catch {
    report.textContent = `${prefix} The demo does not answer. Start it again, and paste or upload the essays again.`;
  }
}

async function download(format) {
  const report = document.querySelector("#downloads [role=status]");
  report.textContent = "Making the file…";
  const response = await ask(`download/${format}`, {}, report, "Nothing was downloaded.");
  if (!response) return;
  const name = response.headers.get("Content-Disposition").split('"')[1];
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(await response.blob()), download: name }).click();
  report.textContent = `Downloaded ${name}. ${decodeURIComponent(response.headers.get("Claimgraph-Notes"))}`;
}

// Returns whether the change was saved. The page keeps the receipts of its own changes, and can undo only those.
async function send(essay, change, report) {
  if (isSending) return false;
  isSending = true;
  try {
    const receipts = choices.receipts?.[essay.id] ?? [];
    const body = JSON.stringify({ ...change, receipt: receipts.at(-1) });
    const options = { method: "POST", headers: { "Content-Type": "application/json" }, body };
    const response = await ask(`essays/${essay.id.split("-")[1]}`, options, report, "Nothing was changed.");
    if (!response) return false;
    const answer = await response.json();
    const left = change.action === "undo" ? receipts.slice(0, -1) : receipts.concat(answer.receipt ?? []);
    remember({ receipts: { ...choices.receipts, [essay.id]: left } });
    replace(essay, answer);
    return true;
  } finally {
    isSending = false;
  }
}

function replace(essay, { page, message }) {
  const fresh = new DOMParser().parseFromString(page, "text/html");
  const row = document.querySelector(`#index a[href="#${essay.id}"]`)?.closest("tr");
  close();
  for (const cell of all("[data-fact]:not([data-fact^=roster])", fresh)) row?.querySelector(`[data-fact=${cell.dataset.fact}]`)?.replaceWith(cell);
  row?.setAttribute("class", fresh.querySelector("tbody tr").className);
  fresh.querySelector(".finer")?.toggleAttribute("open", Boolean(essay.querySelector(".finer[open]")));
  fresh.querySelector(".comments")?.toggleAttribute("open", Boolean(essay.querySelector(".comments[open]")));
  countClass();
  essay.querySelector(".content").replaceWith(fresh.querySelector(".content"));
  essay.querySelector("[role=status]").textContent = message;
}

// The passage stays where it is on the screen, although the facts above it may grow or shrink.
async function correct(button) {
  const { section, passage } = chosen;
  const [essay, { grain }, { source, target }] = [section.closest(".essay"), section.dataset, button.dataset];
  const [start, end] = [offsetOf(passage.startContainer, passage.startOffset), offsetOf(passage.endContainer, passage.endOffset)];
  const top = paragraphOf(passage.startContainer).getBoundingClientRect().top;
  const [isNote, note, { replaces }] = [button === part("save-note"), part("note").value, writing];
  let change = { action: "point", start: Number(source), target: Number(target) };
  if (isNote) change = { action: "note", start, end, note, replaces };
  else if (!target) change = { action: "mark", grain, start, end, label: JSON.parse(button.value) };
  if (!(await send(essay, change, part("error")))) return;
  if (isNote) startNote();
  const texts = all(`[data-grain=${grain}] .text`, essay);
  const same = texts.findLast((own) => Number(own.dataset.start) <= start);
  const marks = texts.flatMap((own) => all("mark[tabindex]", own));
  (marks.findLast((mark) => offsetOf(mark, 0) < end) ?? essay).focus({ preventScroll: true });
  all(".lit").forEach((lit) => lit.classList.remove("lit")); // it would hide the new colour
  if (same) scrollBy(0, same.getBoundingClientRect().top - top);
  if (same && !isNote && note.trim()) {
    const shown = same.closest("[data-grain]");
    startNote(essay.id, replaces, note);
    open(rangeOf(pointIn(shown, start), pointIn(shown, end)), null, "textarea");
    part("error").textContent = "The mark is saved. Your note is not saved yet.";
  }
}

// "Save as right" approves what is on show: the finer graph too, if it is open.
async function act(button) {
  const [essay, { action }] = [button.closest(".essay"), button.dataset];
  const sections = all("[data-grain]", essay).filter((own) => !own.closest("details:not([open])"));
  const note = JSON.parse(button.parentNode.dataset.note ?? null);
  const change = note ? { action: "note", replaces: note } : { action, grains: sections.map((own) => own.dataset.grain) };
  close();
  if (action === "choose") open(sentencesOf(sections[0])[0], button, "select");
  else if (action === "change-note") {
    const section = button.closest("[data-grain]");
    startNote(essay.id, note);
    open(rangeOf(pointIn(section, note.start), pointIn(section, note.end)), button, "textarea");
  } else if (await send(essay, change, essay.querySelector("[role=status]"))) {
    (essay.querySelector(`[data-action=${action}]`) ?? essay).focus({ preventScroll: true });
  }
}

// These run before page.js's own, and keep a click on the text from leading to the tree.
addEventListener("click", (event) => {
  const { target } = event;
  const button = target.closest("[data-action], [data-download], #correcting button");
  const passage = selected();
  if (button?.dataset.keys) return close(); // a link to another passage, which page.js follows
  if (button?.dataset.download) download(button.dataset.download);
  else if (button?.dataset.action) act(button);
  else if (button?.dataset.part === "close") dismiss();
  else if (button) correct(button);
  else if (panel().contains(target)) return;
  else if (passage && !target.closest("a, button, summary")) open(passage);
  else if (target.matches(".text mark")) open(marked(target), target);
  else if (target.matches(".text")) {
    const { anchorNode, anchorOffset } = getSelection();
    const sentences = sentencesOf(target.closest("[data-grain]")).filter((own) => target.contains(own.startContainer));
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
  if (!target.matches("select")) return;
  let [first, last] = [part("from").selectedIndex, part("to").selectedIndex];
  if (target === part("from")) last = first;
  first = Math.min(first, last);
  choose(between(chosen.sentences[first], chosen.sentences[last]), chosen.opener);
  offerLinks(chosen.section, null);
  panel().scrollIntoView({ block: "nearest" });
});
// A finger or the arrow keys select words with no click.
addEventListener("pointerdown", (event) => (isDragging = event.pointerType === "mouse"));
addEventListener("pointerup", () => (isDragging = false));
document.addEventListener("selectionchange", () => !isDragging && selected() && choose(selected()));
addEventListener("hashchange", close);
