// Keeps the active view up to date. The URL fragment is #VIEW for the user's work, and #VIEW/LESSON for a lesson.
//
// A view has an `element`, `buildRequest(state)` and `render(result, state)`. It may also have
// `handleStateChange(state)`, which is called before the request, and `isEnabledAfterError`.
import { renderCommands } from "./commands.js";
import { getTrainingSettings, getUploads, initializeControls, renderControls, usesCustomCriterion } from "./controls.js";
import { getElement } from "./dom.js";
import { setFileError, showError } from "./errors.js";
import { loadLesson } from "./lessons.js";
import { RESIZE_THRESHOLD, resizePictures } from "./pictures.js";
import { getBusyDuration, sendRequest, stoppedSources, stopWorker } from "./python.js";
import { getState, loadSlot, USER_SLOT } from "./state.js";
import { refreshTable, renderTable, setTableVisible } from "./table.js";
import { byHandView } from "./views/by_hand.js";
import { compareView } from "./views/compare.js";
import { ensembleView } from "./views/ensemble.js";
import { exerciseView } from "./views/exercise.js";
import { pruningView } from "./views/pruning.js";
import { treeView } from "./views/tree.js";

// By the name that the URL fragment uses.
const VIEWS = {
  tree: treeView,
  compare: compareView,
  hand: byHandView,
  prune: pruningView,
  many: ensembleView,
  practise: exerciseView,
  code: treeView,
};
const DEBOUNCE_MS = 150;
const SUPERSEDED_TIMEOUT_MS = 4000; // for a request whose result is obsolete
const WATCHDOG_INTERVAL_MS = 200;
const STOPPED_RESULT = { error: "Stopped.", stopped: true };

let activeView;
let activeLessonId;
let areControlsInitialized = false;
let isUpdating = false;
let isOutdated = false;
let debounceTimer;
let renderedWidth;
let pendingChoices = sendRequest({ job: "choices" }); // sent first, because starting Python is the slowest step

/** Requests the active view's result and renders it, unless the view, lesson or table changed meanwhile. */
async function updateView() {
  if (!areControlsInitialized) {
    const choices = await (pendingChoices ?? sendRequest({ job: "choices" }));
    pendingChoices = undefined;
    if (choices.error) return showError(choices);
    initializeControls(choices);
    areControlsInitialized = true;
  }
  const view = activeView;
  const lessonId = activeLessonId;
  const tableFailure = await refreshTable(getState());
  const state = getState();
  getElement("welcome").hidden = true;
  view.element.hidden = false;
  const pictureWidth = view.element.querySelector(".picture")?.offsetWidth;
  const sendViewRequest = () =>
    sendRequest({ ...getTrainingSettings(state), room: pictureWidth, ...view.buildRequest(state) }, getUploads(state));
  const isBlocked = usesCustomCriterion(state) && stoppedSources.has(state.ran);
  const result = tableFailure ?? (isBlocked ? STOPPED_RESULT : await sendViewRequest());
  if (result.stopped && !result.superseded && usesCustomCriterion(state)) stoppedSources.add(state.ran);
  const hasNavigated = view !== activeView || lessonId !== activeLessonId || state.current !== getState().current;
  const hasError = Boolean(result.error);
  if (hasNavigated || (isOutdated && hasError)) return;
  showError(result);
  view.element.inert = hasError && !view.isEnabledAfterError;
  view.element.classList.toggle("stale", hasError);
  getElement("commands").inert = hasError;
  if (hasError) return;
  view.element.classList.add("drawn");
  renderCommands(result.commands, sendViewRequest);
  view.render(result, state);
  resizePictures();
}

/** Updates the view until it is current. State changes during an update are coalesced into one more update. */
async function requestUpdate() {
  clearTimeout(debounceTimer);
  debounceTimer = undefined;
  isOutdated = true;
  if (isUpdating) return;
  isUpdating = true;
  document.body.dataset.state = "working";
  const watchdog = setInterval(stopSupersededRequest, WATCHDOG_INTERVAL_MS);
  try {
    while (isOutdated) {
      isOutdated = false;
      await updateView();
    }
  } finally {
    clearInterval(watchdog);
    isUpdating = false;
    getElement("welcome").hidden = true;
    if (!debounceTimer) document.body.dataset.state = "idle";
  }
}

function stopSupersededRequest() {
  if (isOutdated && getBusyDuration() > SUPERSEDED_TIMEOUT_MS) stopWorker(STOPPED_RESULT.error, { superseded: true });
}

/** Loads the lesson and activates the view that the URL fragment names. */
async function handleNavigation() {
  let [, viewName, lessonId = ""] = location.hash.match(/^#?([^/]*)(?:\/(.*))?$/s);
  if (lessonId !== activeLessonId) {
    getElement("told").textContent = "";
    try {
      if (lessonId) await loadLesson(lessonId);
      else await loadSlot(USER_SLOT);
    } catch (error) {
      getElement("told").textContent = error.message;
      lessonId = "";
      viewName = "tree";
      history.replaceState(null, "", "#tree");
      await loadSlot(USER_SLOT);
    }
    activeLessonId = lessonId;
    getElement("lesson").hidden = !lessonId;
  }
  activateView(Object.hasOwn(VIEWS, viewName) ? viewName : "tree");
  setTableVisible();
  handleStateChange();
}

/** Selects the tab `viewName`, and hides the elements that belong to other views. */
function activateView(viewName) {
  activeView = VIEWS[viewName];
  document.body.dataset.view = viewName;
  for (const view of Object.values(VIEWS)) {
    if (view !== activeView) view.element.hidden = true;
  }
  for (const tab of getElement("tabs").children) {
    const viewHash = tab.hash.split("/")[0];
    tab.setAttribute("href", activeLessonId ? `${viewHash}/${activeLessonId}` : viewHash);
    tab.ariaCurrent = viewHash === `#${viewName}` ? "page" : null;
  }
  for (const element of document.querySelectorAll("[data-only], [data-not]")) {
    const { only, not } = element.dataset;
    const isVisible = only ? only === viewName : !not.split(" ").includes(viewName);
    element.style.display = isVisible ? "" : "none";
  }
}

/** Renders the controls and the table, then updates the view, after a delay if `debounce` is true. */
function handleStateChange({ debounce = false } = {}) {
  setFileError(undefined);
  renderControls();
  renderTable();
  activeView.handleStateChange?.(getState());
  // A lesson's code is shown in every view until it has been run.
  const isEditorVisible = getState().ran === null || document.body.dataset.view === "code";
  getElement("editor").style.display = isEditorVisible ? "" : "none";
  if (!debounce) return requestUpdate();
  document.body.dataset.state = "working";
  clearTimeout(debounceTimer);
  debounceTimer = setTimeout(requestUpdate, DEBOUNCE_MS);
}

/** Resizes the pictures, and updates the view after a large change, because Python lays charts out for a width. */
function handleResize([{ contentRect }]) {
  renderedWidth ??= contentRect.width;
  const hasWidthChanged = Math.abs(contentRect.width - renderedWidth) > RESIZE_THRESHOLD;
  if (hasWidthChanged) renderedWidth = contentRect.width;
  requestAnimationFrame(resizePictures); // deferred, because resizing may add or remove a scroll bar
  if (hasWidthChanged && areControlsInitialized && getElement("trouble").hidden) handleStateChange({ debounce: true });
}

addEventListener("statechange", ({ detail }) => handleStateChange(detail));
// Navigations run in sequence, because loading a lesson is asynchronous.
let navigationQueue = handleNavigation();
addEventListener("hashchange", () => {
  navigationQueue = navigationQueue.then(handleNavigation);
});
getElement("told").onclick = ({ target }) => {
  target.textContent = "";
};
new ResizeObserver(handleResize).observe(document.querySelector("main"));
