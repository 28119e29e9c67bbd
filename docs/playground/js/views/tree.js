// The tree, and the worked solution of the selected node.
import { addNodeSelectionListener, renderPanel, renderTree } from "../components.js";
import { getElement, setHtml } from "../dom.js";
import { renderPicture } from "../pictures.js";
import { updateState } from "../state.js";

const element = getElement("tree-view");

export const treeView = {
  element,
  buildRequest: ({ node }) => ({ job: "tree", node }),
  render(result) {
    renderTree(element, result, result.panel.node);
    element.querySelector(".why").textContent = result.notes.includes(result.why) ? "" : result.why;
    renderPanel(element.querySelector(".panel"), result.panel);
    renderPicture(element.querySelector(".regions"), result.regions_svg);
    setHtml(element.querySelector(".about"), result.about_html);
  },
};

addNodeSelectionListener(element, (nodeId) => updateState({ node: nodeId }, { skipHistory: true }));
