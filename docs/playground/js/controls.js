// The form controls. Each is rendered from the state key that its `data-key` attribute names.
import { addEditorShortcuts, getElement, setOptions } from "./dom.js";
import { getFileError } from "./errors.js";
import { stoppedSources } from "./python.js";
import { canRedo, canUndo, clearSlot, getState, getUserTables, redo, removeCurrentTable, undo, updateState } from "./state.js";

const CUSTOM_CRITERION = "mine.py";
const FLAG_BY_KEY = {
  target: "--target",
  splits: "--splits",
  prune: "--prune",
  maxDepth: "--max-depth",
  minLeaf: "--min-leaf",
  encoding: "--encoding",
};
const MIN_WINDOW_FOR_OPTIONS = { width: 1200, height: 740 }; // pixels; a smaller window starts with the options hidden
const controls = [...document.querySelectorAll("[data-key]")];
const renderedValues = new WeakMap(); // by control
let sampleNames = [];

/** Fills the select elements from `choices`, the result of the bridge's "choices" job. */
export function initializeControls(choices) {
  const criterionOptions = Object.entries(choices.criteria).map(([name, title]) => [name, `${name}: ${title}`]);
  criterionOptions.push([CUSTOM_CRITERION, `${CUSTOM_CRITERION}: your criterion`]);
  setOptions(getElement("criterion"), criterionOptions);
  setOptions(getElement("other"), criterionOptions);
  setOptions(getElement("like"), Object.keys(choices.criteria));
  setOptions(getElement("pruner"), [["", "its own"], ...choices.pruners]);
  setOptions(getElement("splits"), [["", "its own"], ...choices.splits]);
  sampleNames = choices.samples;
  for (const control of controls) renderedValues.delete(control);
  getElement("controls").inert = false;
  renderControls();
}

/** Returns the command-line arguments that select `criterion`. */
export function getCriterionArguments(criterion, { like }) {
  const argv = ["--criterion", criterion];
  if (criterion === CUSTOM_CRITERION && like !== "id3") argv.push("--like", like);
  return argv;
}

export const getLanguageArguments = ({ language }) => (language ? ["--language", language] : []);

/** Returns the request fields that determine which tree is built from `state`. */
export function getTrainingSettings(state) {
  const options = getCriterionArguments(state.criterion, state);
  for (const [key, flag] of Object.entries(FLAG_BY_KEY)) {
    const value = state[key];
    if (value && value.startsWith("-")) options.push(`${flag}=${value}`);
    else if (value) options.push(flag, value);
    if (key === "target" && state.regression) options.push("--regression");
  }
  options.push(...getLanguageArguments(state));
  const { blob, ...table } = state.table;
  return { table, test: state.test?.name, edits: state.edits, options, typed: state.typed, code: state.ran };
}

export const getUploads = ({ table, test }) => ({ table: table.blob, test: test?.blob });

/** Updates every control to match the current state. */
export function renderControls() {
  const state = getState();
  for (const control of controls) {
    renderValue(control, getUndecodedFile(control)?.encoding ?? state[control.dataset.key]);
  }
  setOptions(getElement("sample"), getTableOptions(), state.current);
  getElement("remove-table").hidden = Boolean(state.table.sample);
  getElement("open-test").textContent = state.test ? `Test on ${state.test.name} ✕` : "Test file…";
  getElement("undo").disabled = !canUndo();
  getElement("redo").disabled = !canRedo();
  getElement("unrun").hidden = !usesCustomCriterion(state) || state.ran === null || state.ran === state.code;
  const lineNumbers = state.code.split("\n").map((_, index) => index + 1);
  getElement("lines").textContent = lineNumbers.join("\n");
}

export function setOptionsVisible(isVisible) {
  getElement("show-options").ariaExpanded = isVisible;
  getElement("options").hidden = !isVisible;
}

/** Returns whether the current view runs the user's criterion under `state`. */
export function usesCustomCriterion(state) {
  const isCompared = document.body.dataset.view === "compare" && state.other === CUSTOM_CRITERION;
  return state.criterion === CUSTOM_CRITERION || isCompared || state.typed.includes(CUSTOM_CRITERION);
}

/** Returns the file that failed to decode, if `control` is Encoding, which then applies to that file. */
function getUndecodedFile(control) {
  return control.id === "encoding" ? getFileError()?.undecodedFile : undefined;
}

/** Sets `control` to `value`, unless that value was rendered last, so that uncommitted input is kept. */
function renderValue(control, value) {
  if (renderedValues.get(control) === value) return;
  renderedValues.set(control, value);
  const isMissingOption = control.options && ![...control.options].some((option) => option.value === value);
  if (isMissingOption) control.add(new Option(value));
  if (control.type === "checkbox") control.checked = value;
  else if (control.value !== String(value)) control.value = value;
}

/** Returns the `[id, label]` of each sample and user table. Duplicate names are numbered. */
function getTableOptions() {
  const labelById = Object.fromEntries(sampleNames.map((name) => [name, name]));
  const countByName = new Map();
  for (const [id, { table }] of getUserTables()) {
    const count = (countByName.get(table.name) ?? 0) + 1;
    countByName.set(table.name, count);
    labelById[id] = count > 1 ? `${table.name} (${count})` : table.name;
  }
  return Object.entries(labelById);
}

function readValue(control) {
  if (control.type === "checkbox") return control.checked;
  if (control.type === "range") return control.valueAsNumber;
  return control.value;
}

/** Makes `control` write its value to the state. */
function bindControl(control) {
  // Text inputs update on Enter only, because an incomplete option is an error.
  const updatesOnInput = control.matches("textarea, [type=number], [type=range]");
  control.addEventListener(updatesOnInput ? "input" : "change", () => {
    const { key } = control.dataset;
    const value = readValue(control);
    const undecodedFile = getUndecodedFile(control);
    if (undecodedFile) return undecodedFile.reopen(value);
    const undoGroup = updatesOnInput ? key : undefined;
    const debounce = updatesOnInput && control.type !== "range";
    updateState({ [key]: value, nodes: ["", ""], shown: "" }, { undoGroup, debounce });
  });
}

/** Runs the editor's code, and selects it as the criterion unless the view already uses it. */
function runCode() {
  stoppedSources.clear();
  const state = getState();
  const changes = { ran: state.code, shown: "" };
  if (!usesCustomCriterion(state)) changes.criterion = CUSTOM_CRITERION;
  updateState(changes);
}

function confirmClear() {
  const question = getElement("lesson").hidden
    ? "Delete all tables, code, answers and lesson work saved in this browser? To delete one table, use Remove."
    : "Delete your work on this lesson, and start it again?";
  if (confirm(question)) clearSlot();
}

function handleUndoShortcut(event) {
  const isTextInput = event.target.matches("textarea, input:not([type=checkbox], [type=range])");
  const isShortcut = event.key.toLowerCase() === "z" && (event.ctrlKey || event.metaKey);
  if (!isShortcut || isTextInput) return;
  if (event.shiftKey) redo();
  else undo();
}

for (const control of controls) bindControl(control);
getElement("controls").onsubmit = (event) => event.preventDefault();
getElement("show-options").onclick = () => setOptionsVisible(getElement("options").hidden);
getElement("run").onclick = runCode;
getElement("rerun").onclick = runCode;
getElement("source").onscroll = ({ target }) => {
  getElement("lines").scrollTop = target.scrollTop;
};
getElement("undo").onclick = undo;
getElement("redo").onclick = redo;
getElement("clear").onclick = confirmClear;
getElement("remove-table").onclick = removeCurrentTable;
addEventListener("keydown", handleUndoShortcut);
addEditorShortcuts(getElement("source"), "    ", runCode);
setOptionsVisible(innerWidth >= MIN_WINDOW_FOR_OPTIONS.width && innerHeight >= MIN_WINDOW_FOR_OPTIONS.height);
