// Loads a table from a sample, a file or pasted text.
import { getTrainingSettings, getUploads, renderControls, setOptionsVisible } from "./controls.js";
import { getElement } from "./dom.js";
import { scrollToError, setFileError, showError } from "./errors.js";
import { LESSON_EXTENSION, openLessonFile } from "./lessons.js";
import { sendRequest, sendRequestWithRetry } from "./python.js";
import { applyChanges, getRevision, getState, updateState } from "./state.js";

const MAX_FILE_BYTES = 50e6;

const createTableId = () => `table ${Date.now()} ${Math.random()}`;

export function openPastedTable(text) {
  updateState({ current: createTableId(), table: { name: "pasted.csv", text } });
}

/** Applies `changes` if Python accepts them and the state is unchanged since the call. */
export async function updateStateIfValid(changes, buildRequest) {
  const initialRevision = getRevision();
  const result = await validateChanges(changes, buildRequest, sendRequest);
  if (getRevision() !== initialRevision) return;
  if (result.error) reportRejection(result);
  else updateState(changes);
}

/** Returns the result of `send` for the request that `buildRequest` builds from the state after `changes`. */
function validateChanges(changes, buildRequest, send) {
  const nextState = getState(applyChanges(changes));
  document.body.dataset.state = "working";
  return send({ ...getTrainingSettings(nextState), ...buildRequest(nextState) }, getUploads(nextState));
}

function reportRejection(result) {
  showError(result);
  scrollToError();
  document.body.dataset.state = "idle";
}

function reportFileError(fileError) {
  setFileError(fileError);
  renderControls();
  reportRejection(fileError);
}

/** Opens `table` if it is readable in `encoding`, even if other controls change meanwhile. */
async function openTable(table, encoding = "") {
  const changes = { current: table.id, table, encoding };
  const result = await validateChanges(changes, () => ({ job: "readable", encoding }), sendRequestWithRetry);
  if (!result.error) return updateState(changes);
  const fileError = { ...result };
  if (!result.stopped) fileError.action = { label: "Open it anyway, to fix it", onClick: () => updateState(changes) };
  if (result.error.includes("“Encoding”")) {
    fileError.undecodedFile = { encoding, reopen: (newEncoding) => openTable(table, newEncoding) };
    setOptionsVisible(true);
  }
  reportFileError(fileError);
}

/** Attaches `test` to the table whose id is `tableId`, if the tree can be evaluated on it. */
async function openTestFile(test, tableId) {
  const changes = { current: tableId, test };
  const result = await validateChanges(changes, () => ({ job: "tree" }), sendRequestWithRetry);
  if (result.error) reportFileError(result);
  else updateState(changes);
}

/** Reads `file` and passes it to `onLoad`, or opens it as a lesson if it has that extension. */
async function readFile(file, onLoad) {
  if (!file) return;
  try {
    if (file.size > MAX_FILE_BYTES) {
      throw new Error(`${file.name} is over the page's limit of ${MAX_FILE_BYTES / 1e6} MB; use the command line.`);
    }
    // The content is copied, because the file may change on disk.
    const blob = new Blob([await file.arrayBuffer()]);
    if (file.name.endsWith(LESSON_EXTENSION)) await openLessonFile(blob);
    else await onLoad({ name: file.name, id: createTableId(), blob });
  } catch (error) {
    reportFileError({ error: error instanceof DOMException ? `Cannot read ${file.name}; choose a file.` : error.message });
  }
}

const readTableFile = (file) => readFile(file, openTable);

function readTestFile(file) {
  const tableId = getState().current;
  return readFile(file, (test) => openTestFile(test, tableId));
}

function bindFileInput(input, onFile) {
  input.onchange = async () => {
    await onFile(input.files[0]);
    input.value = ""; // so that selecting the same file fires another change event
  };
}

getElement("sample").onchange = ({ target }) => updateState({ current: target.value });
getElement("open").onclick = () => getElement("file").click();
getElement("open-test").onclick = () => {
  if (getState().test) updateState({ test: null });
  else getElement("test-file").click();
};
bindFileInput(getElement("file"), readTableFile);
bindFileInput(getElement("test-file"), readTestFile);

addEventListener("paste", ({ target, clipboardData }) => {
  if (target.closest?.("input, textarea")) return;
  const text = clipboardData.getData("text/plain");
  if (clipboardData.files.length && !text) readTableFile(clipboardData.files[0]);
  else if (text.trim().includes("\n")) openPastedTable(text);
});
for (const eventType of ["dragover", "dragleave", "drop"]) {
  addEventListener(eventType, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", eventType === "dragover");
    if (eventType === "drop") readTableFile(event.dataTransfer.files[0]);
  });
}
