// An exercise, whose answer is typed or built by clicking, and graded in the page.
import { renderSplitInputs } from "../components.js";
import { getCriterionArguments, getLanguageArguments } from "../controls.js";
import { addEditorShortcuts, getElement, saveFile, setHtml } from "../dom.js";
import { getExerciseKey, getSeed } from "../lessons.js";
import { getState, updateState } from "../state.js";

const textarea = getElement("answer");
const verdictElement = getElement("marked");

export const exerciseView = {
  element: getElement("practise-view"),
  isEnabledAfterError: true, // another seed may succeed
  buildRequest(state) {
    const argv = [...getCriterionArguments(state.criterion, state), "--seed", getSeed(state)];
    if (state.numbers) argv.push("--with-numbers");
    argv.push(...getLanguageArguments(state));
    return { job: "exercise", exercise: argv, answer: getAnswer(state), shown: state.shown };
  },
  handleStateChange(state) {
    if (textarea.value !== getAnswer(state)) textarea.value = getAnswer(state);
    if (!state.shown) renderFeedback({});
  },
  render(result, state) {
    setHtml(getElement("sheet"), result.html);
    // The text area may be newer than `result.download.text`.
    getElement("save-answer").onclick = () => saveFile(result.download.name, result.download.header + textarea.value);
    renderSplitInputs(getElement("clicks"), `Or click what follows ${result.place}:`, result.offers, (answer) => {
      if (getAnswer(getState()) === getAnswer(state)) setAnswer(answer);
    });
    renderFeedback(getState().shown ? result : {});
  },
};

function getAnswer(state) {
  return state.answers[getExerciseKey(state)] ?? "";
}

/** Stores `answer` for the current exercise, and hides the feedback on the previous answer. */
function setAnswer(answer, undoGroup) {
  const state = getState();
  updateState({ answers: { ...state.answers, [getExerciseKey(state)]: answer }, shown: "" }, { undoGroup });
}

function renderFeedback({ verdict = "", right: isCorrect, marking_html: html = "" }) {
  verdictElement.textContent = verdict;
  verdictElement.classList.toggle("good", Boolean(isCorrect));
  setHtml(getElement("marking"), html);
}

/** Shows the grade if `kind` is "mark", and the answer key if it is "key". */
function showFeedback(kind) {
  updateState({ shown: kind }, { skipHistory: true });
}

textarea.oninput = () => setAnswer(textarea.value, "answer");
addEditorShortcuts(textarea, "  ", () => showFeedback("mark"));
getElement("mark").onclick = () => showFeedback("mark");
getElement("key").onclick = () => showFeedback("key");
getElement("next").onclick = () => updateState({ seed: String(Number(getSeed(getState())) + 1), shown: "" });
