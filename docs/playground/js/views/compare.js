// The trees of two criteria, side by side. Until a node is selected, the panels show where they diverge.
import { addNodeSelectionListener, highlightNodes, renderPanel, renderTree } from "../components.js";
import { getCriterionArguments } from "../controls.js";
import { createElement, getElement } from "../dom.js";
import { getState, updateState } from "../state.js";

const element = getElement("compare-view");
const containers = [...element.querySelectorAll(".side")];

export const compareView = {
  element,
  buildRequest: (state) => ({ job: "sides", other: getCriterionArguments(state.other, state), nodes: state.nodes }),
  render({ sides, verdict, notes }) {
    const verdictElement = element.querySelector(".verdict");
    verdictElement.textContent = verdict;
    verdictElement.classList.toggle("good", !sides[0].parts_at);
    element.querySelector(".notes").textContent = notes.join(" ");
    getElement("reasons").replaceChildren(...sides.filter((side) => side.why).map(createReason));
    sides.forEach((side, index) => renderSide(containers[index], side));
  },
};

function createReason({ name, why: reason }) {
  return createElement("p", {}, createElement("b", {}, `${name}: `), reason);
}

function renderSide(container, side) {
  container.querySelector("h2").textContent = side.name;
  renderTree(container, side, side.panel.node);
  highlightNodes(container, "parts", [side.parts_at]);
  renderPanel(container.querySelector(".panel"), side.panel);
}

for (const [index, container] of containers.entries()) {
  addNodeSelectionListener(container, (nodeId) => updateState({ nodes: getState().nodes.with(index, nodeId) }, { skipHistory: true }));
}
