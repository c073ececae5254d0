// The page's only state. Actions change it through `updateState`, and views render from it.
const STORAGE_KEY = "namt";

// The part of the state that survives a reload. It never includes the API key.
const createSavedState = () => ({
  tab: "translate",
  // The text areas, and the files that they were read from, as {name, content in Base64}.
  fields: { text: "", source: "", translation: "" },
  files: { text: null, translation: null },
  // For each tab, the input of its last submission.
  jobs: { translate: null, check: null },
  // The entries that the server has accepted.
  glossary: [],
  // Whether the user accepted or rejected a repair, by finding key.
  decisions: {},
});

const createTransientState = () => ({
  // For each tab: {job, glossary, response}. It is stale if `glossary` is not the current one.
  results: { translate: null, check: null },
  // Glossary changes that no successful request has included: {source, entry or null, failed}.
  changes: [],
  activity: "",
  error: "",
});

function loadSavedState() {
  try {
    return JSON.parse(localStorage.getItem(STORAGE_KEY));
  } catch {
    return null; // Storage is disabled.
  }
}

const listeners = [];
export const state = { ...createSavedState(), ...loadSavedState(), ...createTransientState(), server: null, isSaved: true };

export const subscribe = (listener) => listeners.push(listener);

export function updateState(changes) {
  Object.assign(state, changes);
  const savedKeys = Object.keys(createSavedState());
  if (savedKeys.some((key) => key in changes)) saveState(savedKeys);
  for (const listener of listeners) listener(state);
}

function saveState(keys) {
  const saved = Object.fromEntries(keys.map((key) => [key, state[key]]));
  // A large file exceeds the storage quota. Its text is then saved without it.
  const removeFile = (key, value) => (value?.content ? null : value);
  state.isSaved = [undefined, removeFile].some((replacer) => {
    try {
      localStorage.setItem(STORAGE_KEY, JSON.stringify(saved, replacer));
      return true;
    } catch {
      return false;
    }
  });
}

export const resetState = () => updateState({ ...createSavedState(), ...createTransientState() });

// Calls `listener` after adopting a glossary that another browser tab saved, so that none is lost.
export function watchOtherTabs(listener) {
  addEventListener("storage", () => {
    const glossary = loadSavedState()?.glossary ?? [];
    if (JSON.stringify(glossary) === JSON.stringify(state.glossary)) return;
    state.glossary = glossary;
    updateState({});
    listener();
  });
}
