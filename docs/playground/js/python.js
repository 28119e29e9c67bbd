// The client of the Python worker. Interrupting Python requires cross-origin isolation headers, which
// a static host may not send, so stopping terminates the worker. The next request starts a new one.
import { getElement } from "./dom.js";

const PROGRESS_DELAY_MS = 400;
const PROGRESS_INTERVAL_MS = 100;
const pendingResolvers = []; // one for each unanswered request, oldest first
let worker;
let isWorkerReady = false;
let busyStartTime;
let progressTimer;

/** The versions of mine.py that were stopped. None runs again until the user presses Run. */
export const stoppedSources = new Set();

/** Sends `request` to the bridge. Resolves to its result, which has an `error` on failure. */
export function sendRequest(request, uploads = {}) {
  worker ??= startWorker();
  worker.postMessage({ request, uploads });
  if (!pendingResolvers.length) {
    busyStartTime = performance.now();
    progressTimer = setInterval(updateProgress, PROGRESS_INTERVAL_MS);
  }
  return new Promise((resolve) => pendingResolvers.push(resolve));
}

/** Calls `sendRequest`, and repeats `request` if it was canceled along with a superseded request. */
export async function sendRequestWithRetry(request, uploads) {
  let result;
  do result = await sendRequest(request, uploads);
  while (result.superseded);
  return result;
}

/** Terminates the worker, and resolves pending requests with `error`. `superseded` means that a newer state is the cause. */
export function stopWorker(error = "Stopped.", { superseded = false } = {}) {
  worker?.terminate();
  worker = undefined;
  while (pendingResolvers.length) resolveOldestRequest({ error, stopped: true, superseded });
}

/** Returns how long Python has been busy, in milliseconds, excluding its startup. */
export function getBusyDuration() {
  return isWorkerReady && pendingResolvers.length ? performance.now() - busyStartTime : 0;
}

/** Returns a new worker, whose messages are ignored once it has been replaced. */
function startWorker() {
  const newWorker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  isWorkerReady = false;
  getElement("doing").textContent = "Starting Python";
  newWorker.onerror = () => stopWorker("Python could not start; use a current browser, and reload the page.");
  newWorker.onmessage = ({ data }) => {
    if (newWorker !== worker) return;
    if (data.ready) {
      isWorkerReady = true;
      busyStartTime = performance.now();
    }
    if (data.progress) getElement("doing").textContent = data.progress;
    if (data.failure) stopWorker(`Python failed: ${data.failure}`);
    if (data.result) resolveOldestRequest(data.result);
  };
  return newWorker;
}

function resolveOldestRequest(result) {
  const resolve = pendingResolvers.shift();
  resolve(result);
  getElement("doing").textContent = "Working";
  if (pendingResolvers.length) return;
  clearInterval(progressTimer);
  getElement("progress").hidden = true;
}

function updateProgress() {
  const elapsedMs = performance.now() - busyStartTime;
  if (elapsedMs > PROGRESS_DELAY_MS) getElement("progress").hidden = false;
  getElement("seconds").textContent = `${Math.floor(elapsedMs / 1000)} s`;
}

getElement("stop").onclick = () => stopWorker();
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !getElement("progress").hidden) stopWorker();
});
