// An ensemble, with a slider for its number of trees.
import { renderTreeWithPlots } from "../components.js";
import { getElement } from "../dom.js";
import { getState } from "../state.js";

const element = getElement("many-view");
const slider = getElement("trees");

export const ensembleView = {
  element,
  isEnabledAfterError: true, // another ensemble may support the table
  buildRequest: ({ ensemble, trees }) => ({ job: "many", ensemble, trees }),
  render(result) {
    slider.max = result.most;
    slider.value = getState().trees;
    renderTreeWithPlots(element, result);
  },
};
