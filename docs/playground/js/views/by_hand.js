// Building a tree by hand. The state holds only the moves, as `[path, split]` pairs; Python builds the tree from them.
import { addNodeSelectionListener, highlightNodes, renderSplitInputs, renderTree } from "../components.js";
import { createElement, getElement, saveFile, setHtml } from "../dom.js";
import { updateStateIfValid } from "../loading.js";
import { getState, updateState } from "../state.js";

const REMOVE_SPLIT = Symbol("remove split");
const NO_SPLIT_GROUP = { choices: [["No split (a leaf)", REMOVE_SPLIT]] };
const element = getElement("hand-view");
const panel = element.querySelector(".panel");
const userTree = getElement("own");
const referenceTree = getElement("theirs");

export const byHandView = { element, buildRequest, render };

function buildRequest({ moves, hold, leaf, finished }) {
  return { job: "by_hand", moves, hold, node: leaf, finished };
}

function render(result, state) {
  const hadFocus = panel.contains(document.activeElement);
  const { ending: comparison, ripe: splittableIds } = result;
  renderTree(element, result, result.node);
  highlightNodes(userTree, "ripe", splittableIds);
  renderToolbar(result, state);
  const hint = splittableIds.length ? "Click a dashed leaf, and choose its split." : "No leaf can be split further.";
  getElement("hand-hint").textContent = state.moves.length ? `${hint} Click a split to change it.` : hint;
  renderComparison(comparison);
  renderVerdict(result.verdict, Boolean(comparison));
  setHtml(getElement("leaf"), result.leaf.html);
  const { offers: splitGroups, is_split: isSplit } = result.leaf;
  const onSelect = (split) => applyMove(split, result, state);
  if (isSplit && splitGroups.length) {
    renderSplitInputs(getElement("offers"), `Change the split of node ${result.node} to`, [...splitGroups, NO_SPLIT_GROUP], onSelect);
  } else {
    renderSplitInputs(getElement("offers"), `Split node ${result.node} on`, splitGroups, onSelect);
  }
  if (hadFocus) panel.focus({ preventScroll: true });
}

function renderToolbar(result, state) {
  getElement("hold").checked = result.holds;
  getElement("hold").parentElement.hidden = !result.can_hold_out;
  getElement("restart").disabled = !state.moves.length;
  const finishButton = getElement("finish");
  finishButton.hidden = !result.ripe.length;
  finishButton.ariaPressed = state.finished;
  finishButton.onclick = () => updateState({ finished: !state.finished });
  getElement("save-hand").onclick = () => saveFile(result.download.name, result.download.text);
}

/** Sets the split of `node`, which is at `path`, unless the moves or the table have changed since `state`. */
function applyMove(split, { node, path }, state) {
  if (getState().moves !== state.moves || getState().current !== state.current) return;
  // A node's move is replaced together with those of its subtree.
  const otherMoves = state.moves.filter(([movePath]) => !path.every((branch, depth) => branch === movePath[depth]));
  if (split === REMOVE_SPLIT) return updateState({ moves: otherMoves, leaf: Number(node) });
  // With `leaf: 0`, Python selects the next leaf.
  const changes = { moves: [...otherMoves, [path, split]], leaf: 0 };
  updateStateIfValid(changes, (nextState) => ({ ...buildRequest(nextState), trying: true }));
}

/** Shows the method's tree beside the user's finished tree, or hides it if there is no `comparison`. */
function renderComparison(comparison) {
  referenceTree.hidden = !comparison;
  getElement("ending").textContent = comparison ? comparison.words : "";
  getElement("ending").classList.toggle("good", Boolean(comparison?.agrees));
  highlightNodes(userTree, "parts", comparison ? comparison.parts_at.slice(0, 1) : []);
  if (!comparison) return;
  referenceTree.querySelector("h2").textContent = comparison.name;
  renderTree(referenceTree, { ...comparison, notes: undefined });
  highlightNodes(referenceTree, "parts", comparison.parts_at.slice(1));
}

/** Renders the `verdict` on one split. If `isFinished`, it is not highlighted, since the whole tree's verdict is. */
function renderVerdict(verdict, isFinished) {
  const details = getElement("working");
  details.hidden = !verdict;
  if (!verdict) return getElement("judged").replaceChildren();
  const message = createElement("p", {}, verdict.words);
  message.classList.toggle("verdict", !isFinished);
  message.classList.toggle("good", !isFinished && Boolean(verdict.agrees));
  getElement("judged").replaceChildren(createElement("h2", {}, verdict.title), message, ...verdict.scores.map(createScoreRow));
  const summary = details.firstChild;
  // The scores collapse when the node changes, so that they do not push the split inputs out of view.
  if (summary.textContent !== verdict.scores_title) details.open = false;
  summary.textContent = verdict.scores_title;
  setHtml(details.lastChild, verdict.html);
}

function createScoreRow({ whose: label, split, score, share: barFraction }) {
  const cells = [createElement("b", {}, label), createElement("span", {}, split), createElement("b", {}, score), createElement("i")];
  const row = createElement("div", { className: "score" }, ...cells);
  row.style.setProperty("--share", barFraction);
  return row;
}

addNodeSelectionListener(element, (nodeId) => updateState({ leaf: parseInt(nodeId) }, { skipHistory: true }));
getElement("restart").onclick = () => updateState({ moves: [], leaf: 0, finished: false });
getElement("hold").onchange = ({ target }) => updateState({ hold: target.checked, leaf: 0 });
