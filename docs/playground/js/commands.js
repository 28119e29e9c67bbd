// The footer: the command lines that reproduce the current view, and their download buttons.
import { copyToClipboard, createElement, getElement, saveFile } from "./dom.js";
import { scrollToError, showError } from "./errors.js";
import { sendRequest } from "./python.js";

const EXPORT_LABELS = { "tree.svg": "Picture", "tree.html": "Handout", "tree.tex": "LaTeX" };
let renderedJson;
let repeatViewRequest;

/** Renders `commands`. `sendViewRequest` repeats the request that returned them. */
export function renderCommands(commands, sendViewRequest) {
  repeatViewRequest = sendViewRequest;
  const json = JSON.stringify(commands);
  if (json === renderedJson) return;
  renderedJson = json;
  getElement("commands").replaceChildren(...commands.map(createCommandRow));
}

/** Returns a row with the command `line` and buttons for its input files and exports. */
function createCommandRow({ line, words: argv, files, only: exportNames = Object.keys(EXPORT_LABELS) }) {
  const code = createElement("code", { tabIndex: 0 }, line);
  const copyButton = createElement("button", { className: "copy" }, "Copy command");
  copyButton.onclick = () => copyToClipboard(line, copyButton);
  const fileButtons = files.map((name) => createDownloadButton(name, name));
  const exportButtons = argv ? exportNames.map((name) => createDownloadButton(name, EXPORT_LABELS[name], argv)) : [];
  return createElement("div", { className: "line" }, code, copyButton, ...fileButtons, ...exportButtons);
}

function createDownloadButton(fileName, label, argv) {
  const onclick = () => downloadFile(fileName, argv);
  return createElement("button", { title: `Download ${fileName}`, onclick }, `↓ ${label}`);
}

/** Saves the worker's file `fileName`. If `argv` is passed, that command writes the file first. */
async function downloadFile(fileName, argv) {
  // The view's files may have been overwritten since, or lost with a terminated worker.
  let result = await repeatViewRequest();
  if (!result.error) result = await sendRequest({ job: "download", name: fileName, words: argv });
  if (result.error) {
    showError(result);
    scrollToError();
    return;
  }
  saveFile(fileName, Uint8Array.from(atob(result.base64), (character) => character.charCodeAt(0)));
}
