// The error banner, and the output that Python printed.
import { getElement } from "./dom.js";
import { stoppedSources } from "./python.js";
import { dispatchStateChange } from "./state.js";

const RETRY_ACTION = { label: "Run again", onClick: retryStoppedRequest };
let fileError; // of the last file that failed to open; shown until the next state change

export const getFileError = () => fileError;

export function setFileError(error) {
  fileError = error;
}

/** Shows `result.error`, or else the file error, or else hides the banner. An error's `action` is shown as a button. */
export function showError(result) {
  const { error = "", stopped = false, printed = "", action } = result.error ? result : (fileError ?? result);
  const { label = "", onClick } = action ?? (stopped ? RETRY_ACTION : {});
  getElement("trouble").hidden = !error;
  getElement("message").textContent = error;
  Object.assign(getElement("remedy"), { hidden: !label, textContent: label, onclick: onClick });
  getElement("printed").hidden = !printed;
  getElement("printed").textContent = printed;
}

export function scrollToError() {
  getElement("trouble").scrollIntoView({ block: "nearest" });
}

function retryStoppedRequest() {
  stoppedSources.clear();
  dispatchStateChange();
}
