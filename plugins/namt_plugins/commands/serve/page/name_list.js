// The sidebar of names. Rows are updated in place, so that typing and focus survive a response.
import { changeGlossary, discardChange } from "./actions.js";
import { $, createElement } from "./view.js";

const MAX_UNUSED_ENTRIES = 200;
const MAX_SKIP_REASONS = 3;
const STATUS_LABELS = { detected: "", applied: "In the glossary", pending: "Applying…", failed: "Not applied" };
const rows = new Map();

function describeSkipped(mentions) {
  if (!mentions) return "";
  const reasons = [...new Set(mentions.map((mention) => mention.reason))].slice(0, MAX_SKIP_REASONS);
  return `Skipped ${mentions.length} ${mentions.length === 1 ? "mention" : "mentions"}: ${reasons.join("; ")}`;
}

function createRow(source) {
  const input = createElement("input", { ariaLabel: `Translation of ${source}`, enterKeyHint: "done" });
  const [mark, note] = [createElement("mark", {}, source), createElement("small")];
  const apply = createElement("button", { ariaLabel: `Apply ${source}` });
  const undo = createElement("button", { type: "button", ariaLabel: `Undo ${source}` }, "Undo");
  const item = createElement("li", {}, createElement("form", {}, mark, input, apply, undo, note));
  item.dataset.name = source;
  let name;
  let isDraft = false;

  function render(newName = name) {
    name = newName;
    if (!isDraft && input.value !== name.target) input.value = name.target;
    const forms = name.forms.length > 1 ? `Now: ${name.forms.map(([form, count]) => `${form} ×${count}`).join(", ")}` : "";
    note.textContent = [isDraft ? "Press Enter to apply" : STATUS_LABELS[name.status], forms, describeSkipped(name.skipped)].filter(Boolean).join(". ");
    item.dataset.status = name.status;
    mark.className = name.type ?? "";
    apply.textContent = name.status === "failed" && !isDraft ? "Retry" : "Apply";
    apply.hidden = !(isDraft || name.status === "failed" || name.forms.length > 1);
    undo.hidden = isDraft || name.status === "detected";
  }
  function setDraft(value) {
    isDraft = value;
    render();
  }
  input.addEventListener("input", () => setDraft(true));
  input.addEventListener("keydown", ({ key, isComposing }) => key === "Escape" && !isComposing && setDraft(false));
  item.addEventListener("submit", (event) => {
    event.preventDefault();
    if (event.submitter?.matches(":focus")) input.focus();
    isDraft = false;
    changeGlossary([[source, { target: input.value.trim(), type: name.type }]]);
  });
  undo.addEventListener("click", () => {
    input.focus();
    name.status === "failed" ? discardChange(source) : changeGlossary([[source, null]]);
  });
  return { item, render, isInUse: () => isDraft };
}

export function renderNames(names) {
  // A loaded termbase may have thousands of entries that the text does not mention.
  const unused = [...names.values()].filter((name) => !name.forms.length && !name.skipped && name.status !== "detected");
  const omitted = new Set(unused.slice(0, -MAX_UNUSED_ENTRIES).map((name) => name.source));
  for (const [source, row] of rows) {
    if ((names.has(source) && !omitted.has(source)) || row.isInUse()) continue;
    if (row.item.contains(document.activeElement)) $("#sidebar").focus();
    row.item.remove();
    rows.delete(source);
  }
  let previous = null;
  for (const [source, name] of names) {
    if (omitted.has(source)) continue;
    if (!rows.has(source)) {
      rows.set(source, createRow(source));
      previous ? previous.after(rows.get(source).item) : $("#names").prepend(rows.get(source).item);
    }
    rows.get(source).render(name);
    previous = rows.get(source).item;
  }
  $("#omitted").hidden = !omitted.size;
  $("#omitted").textContent = `${omitted.size.toLocaleString()} more glossary entries are not shown.`;
}

export function clearNames() {
  rows.clear();
  $("#names").replaceChildren();
}
