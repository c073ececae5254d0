// Reading files from, and saving files to, the user's computer.
export function readFile(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, content: reader.result.split("base64,")[1] ?? "" });
    reader.onerror = () => reject(new Error(`Cannot read ${file.name}.`));
    reader.readAsDataURL(file);
  });
}

export function saveFile(name, content) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(new Blob([content])), download: name });
  link.click();
  setTimeout(URL.revokeObjectURL, 60_000, link.href);
}

// Returns "report.en.docx" for "report.docx" and "en".
export const insertSuffix = (name, suffix) => name.replace(/(\.[^.]*)?$/, (extension) => `.${suffix}${extension}`);
