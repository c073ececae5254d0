// Connects the controls to actions, and renders the state.
import * as actions from "./actions.js";
import { renderFindingRows, renderRepairs } from "./findings.js";
import { openNameEditor } from "./name_editor.js";
import { clearNames, renderNames } from "./name_list.js";
import { getCheckedLines, getFindings, getNames, getOutputText, getTranslatedLines } from "./selectors.js";
import { state, subscribe, watchOtherTabs } from "./store.js";
import { $, highlightName, moveFocus, renderLines, renderOnChange } from "./view.js";

const TABS = ["translate", "check"];
const getTabButton = (tab) => $(`[aria-controls=${tab}]`);

const renderServer = renderOnChange((server) => {
  if (!server) return;
  $("#languages").textContent = `${server.language.source.name} to ${server.language.target.name}`;
  $("#key-form").hidden = !server.needs_key;
  getTabButton("translate").hidden = !server.translates;
  if (!server.tags_names) $("#hint").textContent = "This model finds no names by itself. Add yours here.";
});

const renderTranslation = renderOnChange((result, server) => {
  renderLines($("#translate .lines"), result ? getTranslatedLines(result) : [], server);
});

const renderCheck = renderOnChange((result, server) => {
  renderLines($("#check .lines"), result ? getCheckedLines(result) : [], server);
  renderFindingRows(result ? getFindings(result, {}) : []);
});

const renderDecisions = renderOnChange((result, decisions) => {
  if (result) renderRepairs(getFindings(result, decisions));
  $("#fixed textarea").value = result ? getOutputText(state, "check") : "";
});

const renderSidebar = renderOnChange(() => renderNames(getNames(state)));

function render({ tab, fields, files, results, glossary, changes, decisions, activity, error, server, isSaved }) {
  renderServer(server);
  for (const name of TABS) {
    getTabButton(name).ariaSelected = String(name === tab);
    $(`#${name}`).hidden = name !== tab;
    $(`#${name} .result`).hidden = !results[name];
    $(`#${name} .filename`).textContent = files[name === "check" ? "translation" : "text"]?.name ?? "";
    // A result that lacks a correction must not be copied as if it had it.
    const isStale = results[name]?.glossary !== glossary || changes.some((change) => !change.failed);
    $(`#${name} .result`).classList.toggle("stale", isStale);
    for (const button of document.querySelectorAll(`#${name} .result .actions button`)) button.disabled = isStale;
  }
  for (const [name, value] of Object.entries(fields)) {
    const textarea = $(`textarea[name=${name}]`);
    if (textarea.value !== value) textarea.value = value;
  }
  renderTranslation(results.translate, server);
  renderCheck(results.check, server);
  renderDecisions(results.check, decisions);
  renderSidebar(tab, results, glossary, changes);
  $("#download").disabled = !glossary.length;
  $("#error").textContent = error || (isSaved ? "" : "This browser cannot save your work. Download the glossary before you leave.");
  $("#error").hidden = !$("#error").textContent;
  $("#progress").hidden = !activity;
  $("#progress span").textContent = activity;
  document.body.ariaBusy = String(Boolean(activity));
}

function handleSubmit(selector, handler) {
  $(selector).addEventListener("submit", (event) => {
    event.preventDefault();
    handler(event.target);
  });
}

async function copyText(button, text) {
  // The Clipboard API is absent over plain HTTP, except on localhost.
  const writeText = (event) => (event.preventDefault(), event.clipboardData.setData("text/plain", text));
  document.addEventListener("copy", writeText);
  const isCopied = document.execCommand("copy") || (await navigator.clipboard?.writeText(text).then(() => true, () => false));
  document.removeEventListener("copy", writeText);
  button.dataset.feedback = isCopied ? " ✓" : " failed";
  setTimeout(() => delete button.dataset.feedback, 2000);
}

for (const tab of TABS) {
  const lines = $(`#${tab} .lines`);
  getTabButton(tab).addEventListener("click", () => actions.selectTab(tab));
  handleSubmit(`#${tab} form`, () => actions.submitJob(tab));
  $(`#${tab} .copy`).addEventListener("click", ({ target }) => copyText(target, getOutputText(state, tab)));
  $(`#${tab} .download`).addEventListener("click", () => actions.downloadOutput(tab));
  lines.addEventListener("click", ({ target }) => target.dataset.name && getSelection().isCollapsed && openNameEditor(target));
  lines.addEventListener("keydown", (event) => {
    if (!["Enter", " "].includes(event.key)) return moveFocus(lines, event);
    event.preventDefault();
    openNameEditor(event.target);
  });
}

for (const name of Object.keys(state.fields)) {
  $(`textarea[name=${name}]`).addEventListener("input", ({ target }) => actions.editField(name, target.value));
}

for (const input of document.querySelectorAll("[type=file]")) {
  input.addEventListener("change", () => {
    const [file, field] = [input.files[0], input.name.replace("-file", "")];
    if (file) field === "glossary" ? actions.openGlossary(file) : actions.openDocument(field, file);
    input.value = "";
  });
}

handleSubmit("#add", (form) => {
  const [source, target] = ["source", "target"].map((field) => form.elements[field].value.trim());
  if (source) actions.changeGlossary([[source, { target, type: getNames(state).get(source)?.type ?? null }]]);
  form.reset();
  form.elements.source.focus();
});
handleSubmit("#key-form", () => {});
$("#key").addEventListener("change", actions.refreshResult);
$("#download").addEventListener("click", actions.downloadGlossary);
$("#progress button").addEventListener("click", actions.cancelActivity);
$("#clear").addEventListener("click", () => {
  if (!confirm("Delete the texts and the glossary that are saved in this browser?")) return;
  clearNames();
  actions.clearWork();
});
document.addEventListener("mouseover", highlightName);
document.addEventListener("focusin", highlightName);

subscribe(render);
watchOtherTabs(actions.refreshResult);
render(state);
actions.connectToServer();
