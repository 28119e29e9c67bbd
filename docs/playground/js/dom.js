// DOM helpers. Strings are inserted as text; only `setHtml` takes markup, which minitree has escaped.
const LABEL_RESET_DELAY_MS = 2000;
const OBJECT_URL_LIFETIME_MS = 60_000;
const renderedHtml = new WeakMap(); // by element

export const getElement = (id) => document.getElementById(id);

export function createElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Sets the content of `element` and returns whether it changed. Unchanged `html` keeps the focus and scroll position. */
export function setHtml(element, html) {
  if (renderedHtml.get(element) === html) return false;
  renderedHtml.set(element, html);
  element.innerHTML = html;
  return true;
}

/** Replaces the options of `select`, and selects `selectedValue`. Each of `options` is a value or a `[value, label]`. */
export function setOptions(select, options, selectedValue = select.value) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  select.replaceChildren(...pairs.map(([value, label]) => new Option(label, value, false, value === selectedValue)));
}

/** Makes Tab insert `indent` in `textarea`, and Ctrl+Enter call `onSubmit`. After Esc, Tab moves the focus. */
export function addEditorShortcuts(textarea, indent, onSubmit) {
  let isAfterEscape = false;
  textarea.addEventListener("keydown", (event) => {
    const shouldSubmit = event.key === "Enter" && (event.ctrlKey || event.metaKey);
    const shouldIndent = event.key === "Tab" && !event.shiftKey && !isAfterEscape;
    isAfterEscape = event.key === "Escape";
    if (shouldSubmit || shouldIndent) event.preventDefault();
    if (shouldSubmit) onSubmit();
    if (!shouldIndent) return;
    textarea.setSelectionRange(textarea.selectionStart, textarea.selectionStart);
    // Unlike setRangeText, execCommand preserves the browser's undo history.
    document.execCommand("insertText", false, indent);
  });
}

/** Copies `text` to the clipboard, and briefly shows the outcome as the label of `button`. */
export async function copyToClipboard(text, button) {
  button.dataset.label ??= button.textContent;
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
  } catch {
    // The Clipboard API requires HTTPS, which a classroom's server may not have.
    const textarea = document.body.appendChild(createElement("textarea", { value: text }));
    textarea.select();
    button.textContent = document.execCommand("copy") ? "Copied" : "Cannot copy";
    textarea.remove();
    button.focus();
  }
  setTimeout(() => {
    button.textContent = button.dataset.label;
  }, LABEL_RESET_DELAY_MS);
}

/** Makes the browser download `content` as `fileName`. */
export function saveFile(fileName, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  createElement("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), OBJECT_URL_LIFETIME_MS);
}
