// The dialog that opens on a name in the text. It also offers the names that overlap that name.
import { changeGlossary } from "./actions.js";
import { getNames } from "./selectors.js";
import { state } from "./store.js";
import { $, createElement } from "./view.js";

const dialog = $("#editor");
const form = dialog.querySelector("form");

export function openNameEditor(mark) {
  const names = getNames(state);
  const selected = names.get(mark.dataset.name);
  const overlaps = ({ source }) => source.length > 1 && (source.includes(selected.source) || selected.source.includes(source));
  const related = [...names.values()].filter((name) => name !== selected && name.forms.length && overlaps(name));
  const edited = [selected, ...related.slice(0, 4)].map((name) => [name, createElement("input", { value: name.target, enterKeyHint: "done" })]);
  const labels = edited.map(([name, input], index) => createElement("label", {}, `${index ? "Related: " : ""}${name.source}`, input));
  form.firstElementChild.replaceChildren(...labels);
  form.onsubmit = (event) => {
    event.preventDefault();
    closeEditor(mark);
    const changed = edited.filter(([name, input]) => name === selected || input.value !== name.target);
    changeGlossary(changed.map(([{ source, type }, input]) => [source, { target: input.value.trim(), type }]));
  };
  dialog.oncancel = form.querySelector("[type=button]").onclick = () => closeEditor(mark);
  dialog.showModal();
  edited[0][1].select();
}

// A response may have replaced `mark` while the dialog was open.
function closeEditor(mark) {
  dialog.close();
  const marks = [...document.querySelectorAll(`#${state.tab} mark[data-key]`)];
  (mark.isConnected ? mark : marks.find((other) => other.dataset.key === mark.dataset.key))?.focus({ preventScroll: true });
}
