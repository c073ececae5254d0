// Values derived from the state. Spans count code points, where JavaScript counts UTF-16 units.
const sliceSpan = (text, span) => [...text].slice(...span).join("");

// Returns the glossary with the changes that have not failed.
export function applyChanges(glossary, changes) {
  const active = changes.filter((change) => !change.failed);
  if (!active.length) return glossary;
  const entries = new Map(glossary.map((entry) => [entry.source, entry]));
  for (const { source, entry } of active) entry ? entries.set(source, entry) : entries.delete(source);
  return [...entries.values()];
}

// Returns {source, target, marks} for each line. A mark has a span on each side and a name.
export function getTranslatedLines({ response }) {
  return response.translations.map(({ source, text, names }) => ({
    source,
    target: text,
    marks: names.map((name) => ({
      source: name.source,
      target: name.target,
      name: sliceSpan(source, name.source),
      form: name.target ? sliceSpan(text, name.target) : "",
      type: name.type,
      className: name.type ?? "",
      title: `${Math.round(100 * name.confidence)}% a name, from ${name.translator}`,
    })),
  }));
}

// Returns the findings, each with its `key`, and whether it can be and is repaired.
export function getFindings({ response }, decisions) {
  const findings = response.findings.map((finding) => {
    const key = JSON.stringify([finding.line, finding.name, finding.target_span, finding.suggestion]);
    const isRepairable = Boolean(finding.suggestion && finding.target_span);
    return { ...finding, key, isRepairable, isRepaired: isRepairable && (decisions[key] ?? finding.fixable) };
  });
  for (const group of Map.groupBy(findings, (finding) => finding.line).values()) {
    let end = 0;
    for (const finding of group.filter((f) => f.isRepaired).sort((a, b) => a.target_span[0] - b.target_span[0])) {
      finding.isRepaired = finding.target_span[0] >= end; // Of two overlapping repairs, the first applies.
      if (finding.isRepaired) end = finding.target_span[1];
    }
  }
  return findings;
}

// Returns the accepted repairs as [line index, start, end, text], last span first.
export function getEdits(result, decisions) {
  const repaired = getFindings(result, decisions).filter((finding) => finding.isRepaired);
  return repaired.map((f) => [f.line - 1, ...f.target_span, f.suggestion]).sort((a, b) => b[1] - a[1]);
}

export function getCheckedLines({ job, response }) {
  return [...Map.groupBy(response.findings, (f) => `${f.line} ${f.source_line}`).values()].map((findings) => ({
    source: job.source[(findings[0].source_line || findings[0].line) - 1],
    target: job.translation[findings[0].line - 1],
    marks: findings.map((finding) => ({
      source: finding.source_span,
      target: finding.target_span,
      name: finding.problem === "number" ? "" : finding.name,
      form: finding.found,
      type: finding.type,
      className: finding.problem === "unverified" ? "" : "problem",
      title: finding.reason || finding.problem,
    })),
  }));
}

// Returns the translation of `tab` as text, with the accepted repairs.
export function getOutputText({ results, decisions }, tab) {
  if (tab === "translate") return results.translate.response.translations.map((line) => line.text).join("\n");
  const lines = results.check.job.translation.map((line) => [...line]);
  for (const [index, start, end, text] of getEdits(results.check, decisions)) lines[index].splice(start, end - start, text);
  return lines.map((characters) => characters.join("")).join("\n");
}

// Returns a Map from each name of the current tab and of the glossary to its row:
// {source, type, target, forms, status, skipped}. `forms` counts its translations, most frequent first.
export function getNames({ tab, results, glossary, changes }) {
  const getLines = tab === "translate" ? getTranslatedLines : getCheckedLines;
  const marks = results[tab] ? getLines(results[tab]).flatMap((line) => line.marks) : [];
  const names = new Map();
  for (const [source, mentions] of Map.groupBy(marks.filter((mark) => mark.name), (mark) => mark.name)) {
    const groups = Map.groupBy(mentions.filter((mark) => mark.form), (mark) => mark.form);
    const forms = [...groups].map(([form, group]) => [form, group.length]).sort((a, b) => b[1] - a[1]);
    names.set(source, { source, type: mentions[0].type, target: forms[0]?.[0] ?? "", forms, status: "detected" });
  }
  const mergeEntry = (source, entry, status) => names.set(source, { target: "", forms: [], ...names.get(source), ...entry, source, status });
  for (const { source, entry } of changes) mergeEntry(source, entry, "pending");
  for (const entry of glossary) mergeEntry(entry.source, entry, "applied");
  for (const { source, entry, failed } of changes) mergeEntry(source, entry, failed ? "failed" : "pending");
  for (const [source, skipped] of Map.groupBy(results[tab]?.response.skipped_mentions ?? [], (mention) => mention.source)) {
    if (names.get(source)?.status === "applied") names.get(source).skipped = skipped;
  }
  return names;
}
