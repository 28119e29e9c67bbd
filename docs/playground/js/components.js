// Components that several views use: a tree with selectable nodes, its metrics, a node's panel and split inputs.
import { createElement, setHtml, setOptions } from "./dom.js";
import { renderPicture } from "./pictures.js";
import { updateState } from "./state.js";

const MAX_PANEL_TOP_FRACTION = 0.55; // of the window height
const MIN_WIDTH_FOR_VIEW_SCROLLING = 760; // pixels, as in style.css; in a narrower window the whole page scrolls
const VALUE_PLACEHOLDER = "\0"; // marks where a typed value goes in the text of a split
const renderedSplitInputs = new WeakMap(); // by container

const getNodeId = (nodeElement) => nodeElement.dataset.node + ("empty" in nodeElement.dataset ? "-empty" : "");
const getNodeElements = (container) => [...container.querySelectorAll("g[data-node]")];
const createLine = (...children) => createElement("div", { className: "line" }, ...children);

/** Renders a tree's picture, metrics and notes in `container`. If `selectedId` is passed, the nodes are buttons. */
export function renderTree(container, { tree_svg, figures: metrics, notes }, selectedId) {
  const picture = container.querySelector(".picture");
  renderPicture(picture, tree_svg);
  const metricElements = Object.entries(metrics).map(([name, value]) =>
    createElement("div", {}, createElement("dt", {}, name), createElement("dd", {}, value)),
  );
  container.querySelector(".figures").replaceChildren(...metricElements);
  if (notes) container.querySelector(".notes").textContent = notes.join(" ");
  if (!selectedId) return;
  picture.firstElementChild.setAttribute("role", "group");
  const nodeElements = getNodeElements(picture);
  const tabStop = nodeElements.find((element) => getNodeId(element) === selectedId) ?? nodeElements[0];
  for (const element of nodeElements) {
    element.setAttribute("role", "button");
    element.setAttribute("aria-pressed", getNodeId(element) === selectedId);
    element.tabIndex = element === tabStop ? 0 : -1;
  }
  highlightNodes(container.querySelector("#own") ?? container, "chosen", [selectedId]);
}

/** Renders the tree, the decision regions and the error curve of `result` in `container`. */
export function renderTreeWithPlots(container, result) {
  renderTree(container, result);
  renderPicture(container.querySelector(".regions"), result.regions_svg);
  renderPicture(container.querySelector(".curve"), result.curve_svg);
  container.querySelector(".no-regions").hidden = Boolean(result.regions_svg);
}

/** Adds `className` to the nodes in `container` that `nodeIds` lists, and removes it from the others. */
export function highlightNodes(container, className, nodeIds) {
  const highlightedIds = new Set(nodeIds.map(String));
  for (const element of getNodeElements(container)) element.classList.toggle(className, highlightedIds.has(getNodeId(element)));
}

/** Calls `onSelect` with the id of a node in `container` that is selected by click or by keyboard. */
export function addNodeSelectionListener(container, onSelect) {
  const panel = container.querySelector(".panel");
  container.addEventListener("click", ({ target }) => {
    const nodeElement = target.closest("[data-node]");
    if (!nodeElement || nodeElement.closest("#theirs")) return;
    onSelect(getNodeId(nodeElement));
    // A panel below the picture is scrolled into view, so that the click has a visible effect.
    const scrollDistance = panel.getBoundingClientRect().top - MAX_PANEL_TOP_FRACTION * innerHeight;
    if (scrollDistance <= 0) return;
    const scrollContainer = innerWidth < MIN_WIDTH_FOR_VIEW_SCROLLING ? window : container.closest(".view");
    scrollContainer.scrollBy({ top: scrollDistance, behavior: "smooth" });
  });
  container.querySelector(".picture").addEventListener("keydown", (event) => {
    const nodeElements = getNodeElements(event.currentTarget);
    const index = nodeElements.indexOf(event.target);
    const indexByKey = {
      ArrowRight: index + 1,
      ArrowDown: index + 1,
      ArrowLeft: index - 1,
      ArrowUp: index - 1,
      Home: 0,
      End: nodeElements.length - 1,
      Enter: index,
      " ": index,
    };
    const nodeElement = nodeElements[indexByKey[event.key]];
    if (index < 0 || !nodeElement || event.altKey) return;
    event.preventDefault();
    nodeElement.focus();
    onSelect(getNodeId(nodeElement));
  });
}

/** Renders a node's worked solution `html` in `panel`, with a button for each `[nodeId, label]` of `links`. */
export function renderPanel(panel, { html, links }) {
  const hadFocus = panel.contains(document.activeElement);
  const hasChanged = setHtml(panel, `${html}<div class="line links"></div>`);
  if (!hasChanged) return;
  const linkRow = panel.lastChild;
  for (const [nodeId, label] of links) {
    const button = linkRow.appendChild(createElement("button", {}, label));
    button.dataset.node = nodeId;
  }
  panel.querySelector("p").after(linkRow);
  panel.scrollTop = 0;
  if (hadFocus) panel.focus({ preventScroll: true });
}

/**
 * Renders `prompt` and an input for each of `splitGroups` in `container`. `onSelect` receives the selected split.
 * Unchanged inputs are not rendered again, so they keep their typed values.
 */
export function renderSplitInputs(container, prompt, splitGroups, onSelect) {
  const json = JSON.stringify([prompt, splitGroups]);
  const isUnchanged = renderedSplitInputs.get(container)?.json === json;
  renderedSplitInputs.set(container, { json, onSelect });
  if (isUnchanged) return;
  const callLatestHandler = (split) => renderedSplitInputs.get(container).onSelect(split);
  const rows = splitGroups.map((splitGroup) => createSplitInput(splitGroup, callLatestHandler));
  if (rows.length) rows.unshift(createElement("b", {}, prompt));
  container.replaceChildren(...rows);
}

/** Returns a text input, a button or a select element for `choices`, the `[label, split]` pairs of one attribute. */
function createSplitInput({ choices, hint }, onSelect) {
  const [[firstLabel, firstSplit]] = choices;
  if (hint) {
    const input = createElement("input", { placeholder: hint, ariaLabel: firstLabel });
    const button = createSingleClickButton("Split", () => {
      const value = input.value.trim();
      if (value) onSelect(firstSplit.replaceAll(VALUE_PLACEHOLDER, () => value));
      else input.focus();
    });
    input.addEventListener("keydown", ({ key }) => {
      if (key === "Enter") button.click();
    });
    return createLine(createElement("label", {}, firstLabel, input), button);
  }
  if (choices.length === 1) return createLine(createSingleClickButton(firstLabel, () => onSelect(firstSplit)));
  const select = createElement("select", { ariaLabel: "Where to cut" });
  setOptions(select, choices.map(([label], index) => [index, label]));
  return createLine(select, createSingleClickButton("Split", () => onSelect(choices[select.value][1])));
}

/** Returns a button that ignores the second click of a double click, which would split the next node. */
function createSingleClickButton(label, onClick) {
  const button = createElement("button", {}, label);
  button.onclick = ({ detail: clickCount }) => {
    if (clickCount < 2) onClick();
  };
  return button;
}

for (const button of document.querySelectorAll(".no-regions button")) button.onclick = () => updateState({ current: "iris" });
