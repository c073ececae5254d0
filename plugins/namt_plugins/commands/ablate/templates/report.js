// The sentence browser. Text reaches the page only as text nodes, never as markup.
const PAGE_SIZE = 25;
const getElement = (id) => document.getElementById(id);
const sets = JSON.parse(getElement("data").textContent);
let limit = PAGE_SIZE;

function createElement(tag, children, className = "") {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

const highlightNames = (segments) =>
  segments.map((segment, i) => (i % 2 ? createElement("mark", [segment]) : segment));
const createLabeledRow = (label, children, className) =>
  createElement("tr", [createElement("th", [label]), createElement("td", children, className)]);
const describeName = ([text, type, rare]) => `${text} (${type}${rare ? ", rare" : ""})`;

function createCard(set, row, parent, line) {
  const gain = row.gains[line];
  const heading = [`Line ${line + 1} `];
  if (gain) heading.push(createElement("span", [(gain > 0 ? "+" : "") + gain.toFixed(3)], gain > 0 ? "win" : "loss"));
  const texts = [
    createLabeledRow("Source", [set.source[line]]),
    ...set.references[line].map((segments) => createLabeledRow("Reference", highlightNames(segments))),
    ...[parent, row].filter(Boolean).map((system) => createLabeledRow(system.name, highlightNames(system.output[line]))),
  ];
  if (row.missed[line].length) {
    texts.push(createLabeledRow("Names missed", [row.missed[line].map(describeName).join("; ")], "error"));
  }
  return createElement("section", [createElement("b", heading), createElement("table", texts)], "card");
}

function renderMissedNames(row) {
  const counts = new Map();
  for (const name of row.missed.flat().map(describeName)) counts.set(name, (counts.get(name) ?? 0) + 1);
  const [summary, list] = getElement("missed").children;
  getElement("missed").hidden = !counts.size;
  summary.textContent = `Names missed by ${row.name}: ${row.missed.flat().length}`;
  const sorted = [...counts].sort((a, b) => b[1] - a[1]);
  list.replaceChildren(...sorted.map(([name, count]) => createElement("span", [`${name} × ${count}`])));
}

function renderSentences() {
  const set = sets[getElement("set").selectedIndex];
  const row = set.rows[getElement("row").selectedIndex];
  const parent = set.rows.find((other) => other.name === row.parent);
  const getSortKey = {
    wins: (line) => -(row.gains[line] ?? 0),
    losses: (line) => row.gains[line] ?? 0,
    missed: (line) => -row.missed[line].length,
    lines: (line) => line,
  }[getElement("order").value];
  const query = getElement("find").value.toLowerCase();
  const matchesQuery = (line) =>
    [[set.source[line]], ...set.references[line], row.output[line], parent?.output[line] ?? []]
      .some((segments) => segments.join("").toLowerCase().includes(query));
  const lines = [...set.source.keys()].filter(matchesQuery).sort((a, b) => getSortKey(a) - getSortKey(b));
  getElement("lines").replaceChildren(...lines.slice(0, limit).map((line) => createCard(set, row, parent, line)));
  getElement("count").textContent = `${Math.min(limit, lines.length)} of ${lines.length} lines`;
  getElement("more").hidden = limit >= lines.length;
  renderMissedNames(row);
}

getElement("set").append(...sets.map((set) => new Option(set.name)));
getElement("row").append(...sets[0].rows.map((row) => new Option(row.name)));
getElement("row").selectedIndex = Math.max(0, sets[0].rows.findIndex((row) => row.gains.length));
getElement("controls").onsubmit = (event) => event.preventDefault();
getElement("controls").oninput = () => { limit = PAGE_SIZE; renderSentences(); };
getElement("more").onclick = () => { limit += PAGE_SIZE; renderSentences(); };
if (sets[0].rows.length) renderSentences();
