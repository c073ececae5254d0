// Everything that the user can do. Only this module changes the state.
import { sendRequest } from "./api.js";
import { insertSuffix, readFile, saveFile } from "./files.js";
import { applyChanges, getEdits, getOutputText } from "./selectors.js";
import { resetState, state, updateState } from "./store.js";

const splitLines = (text) => text.replace(/\n$/, "").split("\n");
const countLines = ({ length }) => `${length.toLocaleString()} ${length === 1 ? "line" : "lines"}`;
let currentRequest = new AbortController();

// Runs `task(signal)` under a progress bar, in place of any earlier task. The task returns state changes.
async function runActivity(activity, task, getFailureChanges = () => ({})) {
  currentRequest.abort();
  const { signal } = (currentRequest = new AbortController());
  updateState({ activity, error: "" });
  const changes = await task(signal).catch((error) => ({ error: error.message, ...getFailureChanges() }));
  if (signal.aborted) return false;
  updateState({ activity: "", ...changes });
  return !state.error;
}

const markChangesFailed = () => ({ changes: state.changes.map((change) => ({ ...change, failed: true })) });

export function cancelActivity() {
  currentRequest.abort();
  updateState({ activity: "", ...markChangesFailed() });
}

// Brings the current tab's result up to date with its job and the glossary.
export function refreshResult() {
  const { tab, changes } = state;
  const job = state.jobs[tab];
  const glossary = applyChanges(state.glossary, changes);
  const getConfirmation = () => ({
    changes: state.changes.filter((change) => change.failed || !changes.includes(change)),
    ...(glossary !== state.glossary && { glossary }),
  });
  if (!job) return updateState(getConfirmation());
  if (state.results[tab]?.job === job && state.results[tab].glossary === glossary) return;
  const lines = job.text ?? job.source;
  const body = tab === "translate" ? { text: lines, docs: lines.map(() => 0) } : { source: lines, translation: job.translation, align: true };
  const task = async (signal) => {
    const response = await sendRequest(`v1/${tab}`, { ...body, glossary }, { signal });
    return { ...getConfirmation(), results: { ...state.results, [tab]: { job, glossary, response } } };
  };
  return runActivity(`${tab === "translate" ? "Translating" : "Checking"} ${countLines(lines)}…`, task, markChangesFailed);
}

export function submitJob(tab) {
  const { fields, files } = state;
  const job =
    tab === "translate"
      ? { text: splitLines(fields.text), file: files.text }
      : { source: splitLines(fields.source), translation: splitLines(fields.translation), file: files.translation };
  const decisions = tab === "check" ? {} : state.decisions;
  updateState({ jobs: { ...state.jobs, [tab]: job }, results: { ...state.results, [tab]: null }, decisions });
  return refreshResult();
}

export function selectTab(tab) {
  updateState({ tab, error: "" });
  refreshResult();
}

// Text that the user edits no longer corresponds to the file that it came from.
export function editField(name, value) {
  updateState({ fields: { ...state.fields, [name]: value }, files: { ...state.files, [name]: null } });
}

// `updates` are [source, entry] pairs. A null entry removes the source from the glossary.
export function changeGlossary(updates) {
  const changes = new Map(state.changes.map((change) => [change.source, change]));
  const entries = new Map(state.glossary.map((entry) => [entry.source, entry]));
  for (const [source, entry] of updates) {
    changes.set(source, { source, entry: entry && { ...entries.get(source), ...entry, source }, failed: false });
  }
  updateState({ changes: [...changes.values()] });
  return refreshResult();
}

export const discardChange = (source) => updateState({ changes: state.changes.filter((change) => change.source !== source), error: "" });

export const decideRepair = (key, isAccepted) => updateState({ decisions: { ...state.decisions, [key]: isAccepted } });

export async function openDocument(field, selectedFile) {
  const tab = field === "text" ? "translate" : "check";
  const clearResult = () => ({ jobs: { ...state.jobs, [tab]: null }, results: { ...state.results, [tab]: null } });
  const task = async (signal) => {
    const file = await readFile(selectedFile);
    const { source, translation } = await sendRequest("v1/files/read", file, { signal });
    const texts = translation && tab === "check" ? { source, translation } : { [field]: source };
    const fields = Object.fromEntries(Object.entries(texts).map(([name, lines]) => [name, lines.map((line) => `${line}\n`).join("")]));
    const files = Object.fromEntries(Object.keys(texts).filter((name) => name !== "source").map((name) => [name, file]));
    return { fields: { ...state.fields, ...fields }, files: { ...state.files, ...files }, ...clearResult() };
  };
  const isOpen = await runActivity(`Reading ${selectedFile.name}…`, task, clearResult);
  if (isOpen && (tab === "translate" || (state.fields.source && state.fields.translation))) submitJob(tab);
}

export async function openGlossary(selectedFile) {
  let entries;
  const task = async (signal) => void ({ entries } = await sendRequest("v1/files/glossary", await readFile(selectedFile), { signal }));
  if (await runActivity(`Reading ${selectedFile.name}…`, task)) changeGlossary(entries.map((entry) => [entry.source, entry]));
}

async function downloadFile(name, path, body) {
  await runActivity(`Writing ${name}…`, async (signal) => saveFile(name, await sendRequest(path, body, { signal, responseType: "blob" })));
  if (!state.error) refreshResult(); // The download may have replaced a pending correction's request.
}

export const downloadGlossary = () => downloadFile("glossary.csv", "v1/files/write_glossary", { glossary: state.glossary });

// A result that came from a file is saved in that file's format.
export function downloadOutput(tab) {
  const result = state.results[tab];
  const { file } = result.job;
  if (!file) return saveFile("translation.txt", `${getOutputText(state, tab)}\n`);
  return tab === "translate"
    ? downloadFile(insertSuffix(file.name, state.server.target), "v1/files/translate", { ...file, glossary: result.glossary })
    : downloadFile(insertSuffix(file.name, "repaired"), "v1/files/edit", { ...file, edits: getEdits(result, state.decisions) });
}

export function clearWork() {
  currentRequest.abort();
  resetState();
  if (!state.server?.translates) updateState({ tab: "check" });
}

export async function connectToServer() {
  const task = async (signal) => {
    const [health, settings] = await Promise.all(["health", "frontend/settings"].map((path) => sendRequest(path, undefined, { signal })));
    return { server: { ...health, ...settings }, ...(!health.translates && { tab: "check" }) };
  };
  // This request must complete even if the user submits a text first.
  updateState(await task().catch((error) => ({ error: error.message })));
  if (state.server && !state.server.needs_key && !state.activity) refreshResult();
}
