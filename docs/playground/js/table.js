// The table editor, which shows the data as a grid of cells or as text.
//
// A record is a `[line, original]` pair: a row of the file, and the number of its first line. The state's
// `edits` replace a record by any number of rows, so a displayed row has the position `{ line, original, index }`.
import { getTrainingSettings, getUploads } from "./controls.js";
import { createElement, getElement, setOptions } from "./dom.js";
import { showError } from "./errors.js";
import { openPastedTable } from "./loading.js";
import { sendRequest, sendRequestWithRetry } from "./python.js";
import { getState, TABLE_DEFAULTS, updateState } from "./state.js";

const MIN_COLUMN_WIDTH = 2; // characters
const MAX_COLUMN_WIDTH = 14;
const grid = getElement("cells");
const textarea = getElement("text");
// Whether each view shows the editor. By default only views with one picture do, in a wide window.
const isVisibleByView = { tree: innerWidth >= 1300, hand: innerWidth >= 1500 };

let preview = { header: [], rows: [] }; // the result of the last "table" job, and its `sourceTable`
let previewRequestJson;
let renderedGridKey;
let targetHeader = []; // the last header that contained the selected target
let isAwaitingPaste = false; // whether `textarea` was emptied to receive a new table
let pendingFocusRowIndex; // the row to focus after the grid is next rendered

export const buildTableRequest = (state) => ({ ...getTrainingSettings(state), job: "table", code: "" });

/** Fetches and renders the table of `state`. Returns the failed result if Python was stopped, and otherwise undefined. */
export async function refreshTable(state) {
  if (!isPreviewCurrent(state)) {
    const request = buildTableRequest(state);
    const result = await sendRequest(request, getUploads(state));
    if (result.error) return result;
    previewRequestJson = JSON.stringify(request);
    preview = { ...result, sourceTable: state.table };
  }
  if (!isPreviewCurrent(getState())) return;
  if (preview.header.length) {
    applyExercise(preview.exercise);
    updateTarget(preview.header);
  }
  renderTable();
}

/** Renders the editor. Stale content is read-only, because editing it would overwrite newer content. */
export function renderTable() {
  const state = getState();
  let text = Object.keys(state.edits).length ? undefined : state.table.text;
  if (isPreviewCurrent(state)) text ??= preview.text;
  textarea.readOnly = !isAwaitingPaste && typeof text !== "string";
  text ??= "";
  if (!isAwaitingPaste && textarea.value !== text.replace(/\r\n?/g, "\n")) textarea.value = text;
  grid.inert = JSON.stringify(preview.sourceTable) !== JSON.stringify(state.table);
  if (!grid.inert && renderedGridKey !== computeGridKey(state.edits)) renderGrid(state.edits);
  renderToolbar();
}

/** Shows or hides the editor in the active view. `isVisible` defaults to that view's last setting. */
export function setTableVisible(isVisible = isVisibleByView[document.body.dataset.view] ?? false) {
  isVisibleByView[document.body.dataset.view] = isVisible;
  getElement("data").hidden = !isVisible;
  getElement("show-table").ariaPressed = isVisible;
}

const isPreviewCurrent = (state) => previewRequestJson === JSON.stringify(buildTableRequest(state));

/** Returns a string that changes whenever the grid's content under `edits` does. */
const computeGridKey = (edits) => JSON.stringify([preview.header, preview.rows, edits]);

/** Copies the method in a table's exercise header to the controls, once each time it is selected. */
function applyExercise(exercise) {
  const exerciseHeader = exercise ? JSON.stringify([exercise.student, exercise.arguments]) : "";
  if (exerciseHeader === getState().exerciseHeader) return;
  const controlValues = exercise ? { ...exercise.controls, hold: false } : {};
  updateState({ exerciseHeader, ...controlValues }, { skipHistory: true });
}

/** Follows a rename of the target column. If `header` lacks the target otherwise, selects the default. */
function updateTarget(header) {
  const { target } = getState();
  if (target && !header.includes(target)) {
    const columnIndex = targetHeader.indexOf(target);
    const isRename = columnIndex >= 0 && JSON.stringify(targetHeader.with(columnIndex, header[columnIndex])) === JSON.stringify(header);
    updateState(isRename ? { target: header[columnIndex] } : { target: "", regression: false }, { skipHistory: true });
  }
  targetHeader = header;
  const defaultTarget = target ? header.at(-1) : (preview.target ?? header.at(-1));
  setOptions(getElement("target"), [["", `${defaultTarget} (default)`], ...header], getState().target);
}

function renderToolbar() {
  getElement("add-row").hidden = grid.hidden || !preview.editable || preview.more || !preview.rows.length;
  getElement("undo-edits").hidden = grid.hidden || !Object.keys(getState().edits).length;
  getElement("table-note").textContent = getEditorHint();
}

function getEditorHint() {
  if (!textarea.hidden) {
    return textarea.readOnly ? "This table is too long to edit here, or is not text." : "The tree follows as you type.";
  }
  if (!preview.editable) return "Edit this table as text.";
  if (preview.more) return `These are the first ${preview.rows.length} rows. The tree uses them all.`;
  return "The tree follows each change. Empty means missing.";
}

/** Rebuilds the grid from the preview's records with `edits` applied. */
function renderGrid(edits) {
  renderedGridKey = computeGridKey(edits);
  const headerRow = createElement("tr", {}, createElement("td"), ...preview.header.map(createHeaderCell), createElement("td"));
  const columnWidths = preview.header.map((_, columnIndex) => computeColumnWidth(columnIndex));
  const body = createElement("tbody");
  for (const [rowIndex, position] of getRowPositions(edits).entries()) {
    body.append(createRow(rowIndex, position, getEditedRows(position, edits)[position.index], columnWidths));
  }
  grid.replaceChildren(createElement("table", {}, createElement("thead", {}, headerRow), body));
  if (pendingFocusRowIndex !== undefined) {
    body.rows[Math.min(pendingFocusRowIndex, body.rows.length - 1)]?.querySelector("input").focus();
  }
  pendingFocusRowIndex = undefined;
}

function computeColumnWidth(columnIndex) {
  const lengths = preview.rows.map(([, row]) => row[columnIndex].length);
  return Math.min(MAX_COLUMN_WIDTH, Math.max(MIN_COLUMN_WIDTH, ...lengths));
}

/** Returns a header cell in which `name` may wrap after an underscore, so that more columns fit. */
function createHeaderCell(name) {
  const children = name.split(/(?<=_)/).flatMap((part) => [part, createElement("wbr")]);
  return createElement("th", { scope: "col" }, ...children);
}

/** Returns the grid row `rowIndex`, which has an input for each of `values` and a delete button. */
function createRow(rowIndex, position, values, columnWidths) {
  const rowNumber = rowIndex + 1;
  const inputs = values.map((value, columnIndex) => {
    const input = createElement("input", {
      value,
      size: 1,
      tabIndex: rowIndex === 0 && columnIndex === 0 ? 0 : -1,
      readOnly: !preview.editable,
      ariaLabel: `${preview.header[columnIndex]}, row ${rowNumber}`,
      spellcheck: false,
      autocapitalize: "off",
    });
    input.style.setProperty("--letters", columnWidths[columnIndex]);
    input.classList.toggle("edited", value !== position.original[columnIndex]);
    input.oninput = () => {
      const edits = replaceCell(getState().edits, position, columnIndex, input.value);
      input.classList.toggle("edited", input.value !== position.original[columnIndex]);
      renderedGridKey = computeGridKey(edits);
      updateState({ edits }, { undoGroup: input });
    };
    input.onpaste = (event) => {
      if (preview.editable) pasteBlock(event, rowIndex, columnIndex);
      else event.preventDefault();
    };
    return input;
  });
  const deleteButton = createElement("button", { ariaLabel: `Delete row ${rowNumber}`, tabIndex: -1, hidden: !preview.editable }, "✕");
  deleteButton.onclick = () => commitEdits(deleteRow(getState().edits, position), rowIndex);
  const cells = [...inputs, deleteButton].map((control) => createElement("td", {}, control));
  return createElement("tr", {}, createElement("th", { scope: "row" }, rowNumber), ...cells);
}

/** Returns the rows that the record at `line` has under `edits`. */
const getEditedRows = ({ line, original }, edits) => edits[line] ?? [original];

/** Returns the position of each row that `records` have under `edits`. */
function getRowPositions(edits, records = preview.rows) {
  return records.flatMap(([line, original]) => getEditedRows({ line, original }, edits).map((_, index) => ({ line, original, index })));
}

/** Returns a copy of `edits` with `value` in column `columnIndex` of the row at `position`. */
function replaceCell(edits, position, columnIndex, value) {
  const rows = getEditedRows(position, edits);
  const newRow = rows[position.index].toSpliced(columnIndex, 1, value);
  return { ...edits, [position.line]: rows.with(position.index, newRow) };
}

/** Returns a copy of `edits` without the row at `position`. */
function deleteRow(edits, position) {
  return { ...edits, [position.line]: getEditedRows(position, edits).toSpliced(position.index, 1) };
}

/** Returns a copy of `edits` with a duplicate of the file's last row appended. */
function appendRow(edits) {
  const [line, original] = preview.rows.at(-1);
  return { ...edits, [line]: [...getEditedRows({ line, original }, edits), original] };
}

/** Fills the cells to the right and below, as a spreadsheet does, and appends rows past the table's end. */
async function pasteBlock(event, rowIndex, columnIndex) {
  const clipboardText = event.clipboardData.getData("text/plain").replace(/\r?\n$/, "");
  if (!/[\t\n]/.test(clipboardText)) return;
  event.preventDefault();
  const block = clipboardText.split(/\r?\n/).map((line) => line.split("\t"));
  const { header } = preview;
  const blockWidth = block.reduce((width, values) => Math.max(width, values.length), 0);
  const availableWidth = header.length - columnIndex;
  if (blockWidth > availableWidth) {
    const fix = "paste fewer columns, or use Paste for a new table";
    return showError({ error: `Cannot paste ${blockWidth} columns into the ${availableWidth} from ${header[columnIndex]} on; ${fix}.` });
  }
  const state = getState();
  let records = preview.rows;
  if (preview.more && rowIndex + block.length > getRowPositions(state.edits).length) {
    document.body.dataset.state = "working";
    const rowLimit = records.length + block.length + Object.keys(state.edits).length; // an edit may delete a row
    const result = await sendRequestWithRetry({ ...buildTableRequest(state), row_limit: rowLimit }, getUploads(state));
    const isStale = getState().current !== state.current || getState().edits !== state.edits;
    if (result.error || isStale) {
      document.body.dataset.state = "idle";
      return showError({ error: result.error ?? "The table changed during the paste; paste again." });
    }
    records = result.rows;
  }
  commitEdits(applyBlock(state.edits, records, block, rowIndex, columnIndex), rowIndex);
}

/** Returns a copy of `edits` with `block` written over `records`, starting at `rowIndex` and `columnIndex`. */
function applyBlock(edits, records, block, rowIndex, columnIndex) {
  const newEdits = structuredClone(edits);
  const positions = getRowPositions(edits, records).slice(rowIndex);
  const [lastLine, lastRow] = records.at(-1);
  for (const [offset, values] of block.entries()) {
    const { line, original, index } = positions[offset] ?? { line: lastLine, original: lastRow };
    newEdits[line] ??= [[...original]];
    const rows = newEdits[line];
    if (index === undefined) rows.push(preview.header.map(() => ""));
    rows.at(index ?? -1).splice(columnIndex, values.length, ...values);
  }
  return newEdits;
}

/** Stores `edits` in the state, and focuses row `focusRowIndex` once the grid is rendered. */
function commitEdits(edits, focusRowIndex) {
  pendingFocusRowIndex = focusRowIndex;
  updateState({ edits });
}

/** Returns the cell to which `key` moves the focus from `control`, if there is one. */
function findAdjacentCell(control, key) {
  const cell = control.closest("td");
  if (!cell) return null;
  const row = cell.parentElement;
  const cellBelow = row.nextSibling?.cells[cell.cellIndex];
  const { selectionStart = 0, selectionEnd = 0, value } = control;
  switch (key) {
    case "ArrowUp":
      return row.previousSibling?.cells[cell.cellIndex];
    case "ArrowDown":
      return cellBelow;
    case "Enter":
      return control.matches("input") ? cellBelow : null;
    case "ArrowLeft":
      return selectionStart === 0 ? cell.previousSibling : null;
    case "ArrowRight":
      return selectionEnd === value.length ? cell.nextSibling : null;
    default:
      return null;
  }
}

function setTextMode(isTextMode) {
  grid.hidden = isTextMode;
  textarea.hidden = !isTextMode;
  getElement("as-cells").ariaPressed = !isTextMode;
  getElement("as-text").ariaPressed = isTextMode;
  isAwaitingPaste = false;
  renderTable();
}

/** Shows an empty text area, whose next input becomes a new table. */
function startPaste() {
  setTableVisible(true);
  setTextMode(true);
  isAwaitingPaste = true;
  textarea.value = "";
  textarea.readOnly = false;
  renderToolbar();
  textarea.focus();
}

/** Stores the content of the text area as the current table, or as a new table after `startPaste`. */
function handleTextInput() {
  if (isAwaitingPaste) {
    isAwaitingPaste = false;
    openPastedTable(textarea.value);
    return;
  }
  const state = getState();
  const { table } = state;
  const originalName = table.name ?? `${table.sample}.csv`;
  const name = "text" in table ? originalName : originalName.replace(/(\.[^.]*)?$/, "-edited$1");
  const changes = {};
  if (table.sample) {
    // An edited sample becomes a new table, so that the original stays available.
    for (const key of Object.keys(TABLE_DEFAULTS)) changes[key] = state[key];
    changes.current = `${state.current} edited ${Date.now()}`;
  }
  updateState({ ...changes, table: { name, text: textarea.value }, edits: {}, encoding: "" }, { undoGroup: "text" });
}

// The grid is a single tab stop. The arrow keys and Enter move the focus within it.
grid.onkeydown = (event) => {
  if (event.shiftKey || event.isComposing) return;
  const control = findAdjacentCell(event.target, event.key)?.firstElementChild;
  if (!control) return;
  event.preventDefault();
  control.focus();
  control.select?.();
};
grid.addEventListener("focusin", ({ target }) => {
  grid.querySelector('[tabindex="0"]')?.setAttribute("tabindex", -1);
  if (target !== grid) target.tabIndex = 0;
});
getElement("show-table").onclick = () => setTableVisible(getElement("data").hidden);
getElement("as-cells").onclick = () => setTextMode(false);
getElement("as-text").onclick = () => setTextMode(true);
getElement("add-row").onclick = () => commitEdits(appendRow(getState().edits), Infinity);
getElement("undo-edits").onclick = () => commitEdits({}, 0);
getElement("paste").onclick = startPaste;
textarea.onblur = () => {
  if (isAwaitingPaste && document.hasFocus()) setTextMode(true);
};
textarea.oninput = handleTextInput;
