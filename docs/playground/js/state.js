// The application state. Every view is rendered from it, and every user action updates it.
//
// A snapshot has the global keys, `desks` (the state of each table, by id) and `current` (a table id).
// A slot is a stored snapshot with its undo stack: there is one for the user's work, and one per lesson.
// Saved work and lesson links contain these keys, so they cannot be renamed.
import { getElement } from "./dom.js";
import { deleteAllRecords, readRecord, writeRecord } from "./store.js";

export const USER_SLOT = "own";

/** The keys that are stored per table, so that switching tables loses nothing. */
export const TABLE_DEFAULTS = {
  table: null, // {sample}, {name, text} or {name, blob}
  edits: {}, // the rows that replace a record, by the number of its first line
  test: null,
  target: "",
  regression: false,
  encoding: "",
  typed: "", // additional command-line options
  node: "", // the selected node of the tree view
  nodes: ["", ""], // the selected nodes of the compare view
  leaves: 0, // the leaf count selected in the pruning view
  moves: [], // the [path, split] pairs of the tree built by hand
  leaf: 0, // the selected node of that tree
  hold: null, // whether that tree has a holdout set
  finished: false,
};
/** The keys that all tables share. */
export const GLOBAL_DEFAULTS = {
  criterion: "id3",
  other: "contribution", // the second criterion of the compare view
  like: "id3",
  language: "",
  splits: "",
  prune: "",
  maxDepth: "",
  minLeaf: "",
  code: getElement("source").defaultValue,
  ran: getElement("source").defaultValue, // the code that was last run; null if `code` came from a lesson
  ensemble: "forest",
  trees: 1,
  seed: "1",
  numbers: false, // whether the exercise has a numeric attribute
  answers: {}, // by exercise key
  shown: "", // the exercise's feedback: "mark", "key" or ""
  exerciseHeader: "", // the header whose method was last copied to the controls
};
const DEFAULT_SNAPSHOT = { current: "play-tennis", desks: {} };
const MAX_UNDO_DEPTH = 50;

let snapshot = DEFAULT_SNAPSHOT;
let undoStack = [];
let redoStack = [];
let lastUndoGroup;
let revision = 0;
let activeSlot;
let initialSnapshot; // of the active slot
const clearedBySlot = new Map(); // what Clear deleted; held in memory only, for Undo
let pendingRestore; // resolves when undoing Clear has rewritten the other slots

/** Returns the global keys and the current table's keys of `source` as one object, with defaults filled in. */
export function getState(source = snapshot) {
  const { desks: tableStates, current, ...globalState } = source;
  return { ...GLOBAL_DEFAULTS, ...globalState, ...TABLE_DEFAULTS, table: { sample: current }, ...tableStates[current], current };
}

/** Returns the `[id, tableState]` of each table that is not a sample. */
export const getUserTables = () => Object.entries(snapshot.desks).filter(([, { table }]) => table && !table.sample);

/** Returns a counter that increases with each undoable change and each slot load. */
export const getRevision = () => revision;

export const canUndo = () => undoStack.length > 0 || clearedBySlot.has(activeSlot);
export const canRedo = () => redoStack.length > 0;

/** Returns a copy of the snapshot `base` with `changes` applied. */
export function applyChanges(changes, base = snapshot) {
  const next = { ...base, current: changes.current ?? base.current };
  const tableState = { ...next.desks[next.current] };
  for (const [key, value] of Object.entries(changes)) {
    if (key in TABLE_DEFAULTS) tableState[key] = value;
    else next[key] = value;
  }
  return { ...next, desks: { ...next.desks, [next.current]: tableState } };
}

/**
 * Applies `changes` to the state. Consecutive updates with the same `undoGroup` are undone together,
 * and `skipHistory` adds no undo step. `debounce` delays the update of the view.
 */
export function updateState(changes, { undoGroup, skipHistory = false, debounce = Boolean(undoGroup) } = {}) {
  if (!skipHistory) pushHistory(undoGroup);
  commitSnapshot(applyChanges(changes), debounce);
}

/** Removes the current table with its edits, test file and moves. Undo restores it. */
export function removeCurrentTable() {
  const { [snapshot.current]: removed, ...desks } = snapshot.desks;
  pushHistory();
  commitSnapshot({ ...snapshot, desks, current: DEFAULT_SNAPSHOT.current });
}

export function undo() {
  if (undoStack.length) restoreSnapshot(undoStack, redoStack);
  else if (clearedBySlot.has(activeSlot)) undoClear();
}

export function redo() {
  if (redoStack.length) restoreSnapshot(redoStack, undoStack);
}

/** Resets the active slot; the user's slot also deletes all others. This is undoable until the page is unloaded. */
export function clearSlot() {
  const deletedRecords = activeSlot === USER_SLOT ? deleteAllRecords() : writeRecord(activeSlot, undefined).then(() => []);
  clearedBySlot.set(activeSlot, { snapshot, undoStack, deletedRecords });
  snapshot = initialSnapshot;
  undoStack = [];
  redoStack = [];
  lastUndoGroup = undefined;
  revision++;
  dispatchStateChange();
}

/** Activates `slot`, which starts as `defaultSnapshot` if it is empty. Returns whether the state was replaced. */
export async function loadSlot(slot, defaultSnapshot = DEFAULT_SNAPSHOT) {
  const isReload = slot === activeSlot;
  const initialRevision = revision;
  await pendingRestore;
  const record = await readRecord(slot);
  if (isReload && revision !== initialRevision) return false; // a change during the read is newer than `record`
  revision++;
  activeSlot = slot;
  initialSnapshot = defaultSnapshot;
  snapshot = record?.value ?? defaultSnapshot;
  undoStack = record?.past ?? [];
  redoStack = [];
  lastUndoGroup = undefined;
  return true;
}

/** Notifies the page that it must render again, after a delay if `debounce` is true. */
export function dispatchStateChange(debounce = false) {
  dispatchEvent(new CustomEvent("statechange", { detail: { debounce } }));
}

/** Pushes the current snapshot on the undo stack, unless the previous update had the same `undoGroup`. */
function pushHistory(undoGroup) {
  if (!undoGroup || undoGroup !== lastUndoGroup) undoStack = [...undoStack.slice(1 - MAX_UNDO_DEPTH), snapshot];
  redoStack = [];
  lastUndoGroup = undoGroup;
  revision++;
}

/** Pushes the current snapshot on `destinationStack`, and replaces it with the top of `sourceStack`. */
function restoreSnapshot(sourceStack, destinationStack) {
  destinationStack.push(snapshot);
  lastUndoGroup = undefined;
  revision++;
  commitSnapshot(sourceStack.pop());
}

/** Restores the active slot, and every other record that `clearSlot` deleted. */
function undoClear() {
  const slot = activeSlot;
  const cleared = clearedBySlot.get(slot);
  clearedBySlot.delete(slot);
  undoStack = cleared.undoStack;
  redoStack = [];
  revision++;
  commitSnapshot(cleared.snapshot);
  pendingRestore = cleared.deletedRecords.then((entries) => {
    const otherEntries = entries.filter(([key]) => key !== slot);
    return Promise.all(otherEntries.map(([key, record]) => writeRecord(key, record)));
  });
}

/** Makes `nextSnapshot` current, stores it and notifies the page. */
function commitSnapshot(nextSnapshot, debounce) {
  snapshot = nextSnapshot;
  writeRecord(activeSlot, { value: snapshot, past: undoStack });
  dispatchStateChange(debounce);
}

// Reload the active slot when another tab writes it.
addEventListener("recordchange", async ({ detail: key }) => {
  if (key !== activeSlot) return;
  const isReplaced = await loadSlot(activeSlot, initialSnapshot);
  if (isReplaced) dispatchStateChange(true);
});
