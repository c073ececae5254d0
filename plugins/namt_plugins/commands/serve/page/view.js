// DOM construction. User text is only ever inserted as text nodes.
export const $ = (selector) => document.querySelector(selector);

export function createElement(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// Returns a function that calls `render` only if one of its arguments has changed.
export function renderOnChange(render) {
  let previous = null;
  return (...values) => {
    if (!previous || values.some((value, index) => value !== previous[index])) render(...values);
    previous = values;
  };
}

function createMarkedLine(line, side, index) {
  const characters = [...line[side]];
  const paragraph = createElement("p", { className: side });
  paragraph.style.setProperty("--line", index);
  let offset = 0;
  const marks = line.marks.filter((mark) => mark[side]).sort((a, b) => a[side][0] - b[side][0]);
  for (const { [side]: span, name, className, title } of marks) {
    if (span[0] < offset) continue;
    const mark = createElement("mark", { className, title }, characters.slice(...span).join(""));
    if (name) Object.assign(Object.assign(mark, { tabIndex: -1, role: "button" }).dataset, { name, key: `${side} ${index} ${name}` });
    paragraph.append(characters.slice(offset, span[0]).join(""), mark);
    offset = span[1];
  }
  paragraph.append(characters.slice(offset).join(""));
  return paragraph;
}

// Each language is contiguous in the DOM, so that a selection covers one language. CSS pairs the lines.
export function renderLines(container, lines, server) {
  const focusedKey = container.contains(document.activeElement) && document.activeElement.dataset.key;
  const createColumn = (side) => {
    const column = createElement("div", { lang: server?.[side] ?? "" });
    lines.forEach((line, index) => column.append(createMarkedLine(line, side, index)));
    return column;
  };
  container.replaceChildren(createColumn("source"), createColumn("target"));
  const marks = listMarks(container);
  const focusedMark = marks.find((mark) => mark.dataset.key === focusedKey);
  if (marks.length) (focusedMark ?? marks[0]).tabIndex = 0;
  if (focusedKey) (focusedMark ?? marks[0])?.focus({ preventScroll: true });
}

const listMarks = (container) => [...container.querySelectorAll("mark[data-name]")];

// The names of a text are one tab stop, and the arrow keys move between them.
export function moveFocus(container, event) {
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  const marks = listMarks(container);
  const next = step && marks[marks.indexOf(event.target) + step];
  if (!next) return;
  event.preventDefault();
  for (const mark of marks) mark.tabIndex = mark === next ? 0 : -1;
  next.focus();
}

export function highlightName({ target }) {
  const name = target.closest?.("[data-name]")?.dataset.name;
  for (const other of document.querySelectorAll("[data-name]")) {
    other.classList.toggle("highlighted", other.dataset.name === name);
  }
}
