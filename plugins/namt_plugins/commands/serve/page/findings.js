// The table of findings, where each repair can be accepted or rejected.
import { decideRepair } from "./actions.js";
import { $, createElement } from "./view.js";

const formatCount = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function createRow({ key, line, problem, reason, note, name, found, suggestion, isRepairable }) {
  const checkbox = createElement("input", { type: "checkbox", ariaLabel: `Replace ${found} with ${suggestion} in line ${line}` });
  checkbox.addEventListener("change", () => decideRepair(key, checkbox.checked));
  const cells = {
    Line: [String(line)],
    Problem: [problem, createElement("small", {}, [reason, note].filter(Boolean).join(" "))],
    Name: [name],
    Found: [found],
    Suggestion: [suggestion],
    Repair: [createElement("label", {}, ...(isRepairable ? [checkbox] : []), createElement("span", {}, "Edit by hand"))],
  };
  const row = createElement("tr", { className: problem === "unverified" ? "unverified" : "" });
  for (const [heading, children] of Object.entries(cells)) {
    row.appendChild(createElement("td", {}, ...children)).dataset.heading = heading;
  }
  return row;
}

export function renderFindingRows(findings) {
  $("#findings tbody").replaceChildren();
  for (const finding of findings) $("#findings tbody").append(createRow(finding));
  $("#findings").hidden = !findings.length;
}

// Updates the rows in place, so that a checkbox keeps its focus.
export function renderRepairs(findings) {
  const rows = $("#findings tbody").rows;
  findings.forEach(({ isRepairable, isRepaired }, index) => {
    if (!isRepairable) return;
    rows[index].querySelector("input").checked = isRepaired;
    rows[index].querySelector("label span").textContent = isRepaired ? "Repaired" : "Not repaired";
  });
  const unverifiedCount = findings.filter((finding) => finding.problem === "unverified").length;
  const problemCount = findings.length - unverifiedCount;
  $("#summary").textContent = [
    problemCount ? `${formatCount(problemCount, "problem")} found.` : "No problem found.",
    unverifiedCount ? `${formatCount(unverifiedCount, "name")} could not be verified.` : "",
    findings.length ? `${formatCount(findings.filter((finding) => finding.isRepaired).length, "repair")} applied.` : "",
  ].join(" ");
}
