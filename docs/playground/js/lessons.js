// A lesson is the state of one table, as deflated JSON. A link holds it in the URL fragment, which is
// not sent to the server. docs/playground/linking.py also writes such links.
import { getTrainingSettings, getUploads, usesCustomCriterion } from "./controls.js";
import { copyToClipboard, getElement, saveFile } from "./dom.js";
import { sendRequestWithRetry } from "./python.js";
import { applyChanges, getState, GLOBAL_DEFAULTS, loadSlot, TABLE_DEFAULTS } from "./state.js";
import { readRecord, writeRecord } from "./store.js";
import { buildTableRequest } from "./table.js";

export const LESSON_EXTENSION = ".minitree";
const MAX_WRITTEN_LINK_LENGTH = 8000; // characters; mail and chat programs truncate longer links
const MAX_READ_LINK_LENGTH = 100_000;
const MAX_INFLATED_BYTES = 150e6;
const ENCODING_CHUNK_SIZE = 8192; // bytes; a call takes a limited number of arguments
const CHECKSUM_SIZE = 4; // bytes
const SEED_MODULUS = 1e15; // keeps a seed a safe integer
const CORRUPT_MESSAGE = "This lesson is damaged or cut short; ask for it again. Your own work is unchanged.";
const TOO_LARGE_MESSAGE = "This lesson is too large to open. Your own work is unchanged.";

const isString = (value) => typeof value === "string";
const isArrayOf = (value, predicate) => Array.isArray(value) && value.every(predicate);
const isObjectOf = (value, predicate) => value?.constructor === Object && Object.values(value).every(predicate);
const isStringArray = (value) => isArrayOf(value, isString);
const isFile = (value) => isString(value.name) && isString(value.text ?? value.bytes);
const isMove = (value) => value.length === 2 && isStringArray(value[0]) && isString(value[1]);

// The validator of each state key for which the type of the default value is not a sufficient check.
const VALIDATORS = {
  table: (table) => (table.sample ? /^[a-z-]+$/.test(table.sample) : isFile(table)),
  test: (test) => isString(test.name) && isString(test.bytes),
  edits: (edits) =>
    isObjectOf(edits, (rows) => isArrayOf(rows, isStringArray)) && Object.keys(edits).every((line) => /^\d+$/.test(line)),
  moves: (moves) => isArrayOf(moves, isMove),
  nodes: (nodes) => isStringArray(nodes) && nodes.length === 2,
  answers: (answers) => isObjectOf(answers, isString),
  hold: (hold) => typeof hold === "boolean",
};

/** Returns the exercise's `seed` as the text of an integer. */
export const getSeed = ({ seed }) => String(Math.trunc(Number(seed || 1) % SEED_MODULUS) || 0);

/** Returns the key of the current exercise in `state.answers`. */
export const getExerciseKey = (state) => `${state.criterion} ${getSeed(state)} ${state.numbers} ${state.language}`.trim();

/** Loads the slot of the lesson `lessonId`, which is the part of the URL fragment after the view. */
export async function loadLesson(lessonId) {
  if (lessonId.length > MAX_READ_LINK_LENGTH) throw new Error(TOO_LARGE_MESSAGE);
  const { initialState } = await deserializeLesson(await readLessonBlob(lessonId));
  await loadSlot(`lesson ${lessonId}`, initialState);
}

/** Stores the lesson file `blob` and navigates to it. */
export async function openLessonFile(blob) {
  const { view } = await deserializeLesson(blob);
  // Deflated data ends with its checksum, so the same file always maps to the same slot.
  const checksum = await readBytes(blob.slice(-CHECKSUM_SIZE));
  const lessonId = `file.${blob.size}.${encodeBase64Url(checksum)}`;
  await writeRecord(lessonId, blob);
  location.hash = `${view}/${lessonId}`;
}

/** Returns the deflated lesson that `lessonId` encodes, or the stored file that it names. */
async function readLessonBlob(lessonId) {
  if (lessonId.startsWith("file.")) {
    const blob = await readRecord(lessonId);
    if (!blob) throw new Error("This lesson came as a file; open that file here.");
    return blob;
  }
  const isBase64Url = /^[\w-]+$/.test(lessonId) && lessonId.length % 4 !== 1;
  if (!isBase64Url) throw new Error(CORRUPT_MESSAGE);
  return new Blob([decodeBase64Url(lessonId)]);
}

function encodeBase64Url(bytes) {
  let binaryString = "";
  for (let offset = 0; offset < bytes.length; offset += ENCODING_CHUNK_SIZE) {
    binaryString += String.fromCharCode(...bytes.subarray(offset, offset + ENCODING_CHUNK_SIZE));
  }
  return btoa(binaryString).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function decodeBase64Url(text) {
  const binaryString = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  return Uint8Array.from(binaryString, (character) => character.charCodeAt(0));
}

const readBytes = async (source) => new Uint8Array(await new Response(source).arrayBuffer());

/** Returns the bridge's result for `request`, or throws its error. */
async function fetchResult(request, state) {
  const result = await sendRequestWithRetry(request, getUploads(state));
  if (result.error) throw new Error(result.error);
  return result;
}

/** Returns `state` without what `view` does not show, such as overwritten cells and code that was not run. */
async function getVisibleState(state, view) {
  const visibleState = { ...state };
  if (usesCustomCriterion(state)) visibleState.code = state.ran ?? state.code;
  else if (view !== "code") visibleState.code = GLOBAL_DEFAULTS.code;
  if (view === "practise") return { ...visibleState, exerciseHeader: "" };
  if (Object.keys(state.edits).length) {
    const { file } = await fetchResult({ ...buildTableRequest(state), include_file: true }, state);
    visibleState.table = file;
    visibleState.edits = {};
  }
  visibleState.moves = [];
  if (view === "hand" && state.moves.length) {
    // A move that no longer applies may name a deleted value.
    const request = { ...getTrainingSettings(state), job: "by_hand", moves: state.moves, hold: state.hold };
    visibleState.moves = (await fetchResult(request, state)).applied_moves;
  }
  return visibleState;
}

/** Returns the deflated JSON of `view` and of its visible state, omitting default values. */
async function serializeLesson(view) {
  const state = await getVisibleState(getState(), view);
  const isExercise = view === "practise";
  // The exercise view shows no user table.
  const defaults = isExercise ? GLOBAL_DEFAULTS : { ...GLOBAL_DEFAULTS, ...TABLE_DEFAULTS };
  const lesson = { view };
  for (const [key, defaultValue] of Object.entries(defaults)) {
    if (JSON.stringify(state[key]) !== JSON.stringify(defaultValue)) lesson[key] = state[key];
  }
  if (isExercise) {
    // Only the current exercise's answer is included.
    lesson.answers = Object.fromEntries(Object.entries(state.answers).filter(([key]) => key === getExerciseKey(state)));
  } else {
    delete lesson.answers;
  }
  delete lesson.ran;
  delete lesson.shown;
  for (const key of ["table", "test"]) {
    const file = lesson[key];
    if (file?.blob) lesson[key] = { name: file.name, bytes: encodeBase64Url(await readBytes(file.blob)) };
  }
  return readBytes(new Blob([JSON.stringify(lesson)]).stream().pipeThrough(new CompressionStream("deflate")));
}

/** Returns whether `key` is a state key and `value` has the type that it requires. */
function isValidEntry(key, value) {
  const defaults = { ...GLOBAL_DEFAULTS, ...TABLE_DEFAULTS };
  if (!Object.hasOwn(defaults, key)) return false;
  return VALIDATORS[key] ? VALIDATORS[key](value) : typeof value === typeof defaults[key];
}

/** Returns the `view` and `initialState` of the lesson in `blob`. Throws if it is corrupt or too large. */
async function deserializeLesson(blob) {
  let byteCount = 0;
  const sizeLimiter = new TransformStream({
    transform(chunk, controller) {
      byteCount += chunk.length;
      if (byteCount > MAX_INFLATED_BYTES) controller.error();
      else controller.enqueue(chunk);
    },
  });
  try {
    const stream = blob.stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(sizeLimiter);
    // Older links have `place`, the target's column index, which is unused.
    const { view, ran, place, ...changes } = JSON.parse(await new Response(stream).text());
    for (const [key, value] of Object.entries(changes)) {
      if (!isValidEntry(key, value)) throw new TypeError(`invalid value for ${key}`);
      if (value.bytes !== undefined) {
        changes[key] = { name: value.name, id: Math.random(), blob: new Blob([decodeBase64Url(value.bytes)]) };
      }
    }
    changes.current = changes.table?.sample ?? "lesson";
    // A lesson's code does not run until the user presses Run.
    if ("code" in changes) changes.ran = null;
    return { view, initialState: applyChanges(changes, { desks: {} }) };
  } catch {
    throw new Error(byteCount > MAX_INFLATED_BYTES ? TOO_LARGE_MESSAGE : CORRUPT_MESSAGE);
  }
}

/** Copies a link to the current view, or saves a lesson file if the link would be too long. */
async function shareLesson(button) {
  const { view } = document.body.dataset;
  const bytes = await serializeLesson(view);
  if (bytes.length < MAX_WRITTEN_LINK_LENGTH) {
    const url = `${location.href.split("#")[0]}#${view}/${encodeBase64Url(bytes)}`;
    if (url.length <= MAX_WRITTEN_LINK_LENGTH) return copyToClipboard(url, button);
  }
  saveFile(`lesson${LESSON_EXTENSION}`, bytes);
  getElement("told").textContent =
    `That is too much for a link, so it was saved as lesson${LESSON_EXTENSION}. It opens here like a table.`;
}

getElement("link").onclick = async ({ target }) => {
  try {
    await shareLesson(target);
  } catch (error) {
    getElement("told").textContent = `No link was made: ${error.message}`;
  }
};
