// A slider over the pruning sequence, which updates the tree, its decision regions and the error curve.
import { renderTreeWithPlots } from "../components.js";
import { getElement } from "../dom.js";
import { getState, updateState } from "../state.js";

const STEP_BY_KEY = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 };
const element = getElement("prune-view");
const slider = getElement("step");
let ticks = []; // one for each tree of the sequence, by increasing `leafCount`

export const pruningView = {
  element,
  buildRequest: ({ leaves }) => ({ job: "pruning", leaves }),
  render(result, state) {
    ticks = result.stops.map(([leafCount, position]) => ({ leafCount, position }));
    if (state.leaves === getState().leaves) slider.value = ticks.find((tick) => tick.leafCount === result.leaves).position;
    slider.ariaValueText = `${result.leaves} leaves`;
    getElement("best").onclick = () => selectLeafCount(result.best);
    renderTreeWithPlots(element, result);
  },
};

function selectLeafCount(leafCount) {
  updateState({ leaves: leafCount }, { undoGroup: "leaves", debounce: false });
}

function findNearestTick(position) {
  const getDistance = (tick) => Math.abs(tick.position - position);
  return ticks.reduce((nearest, tick) => (getDistance(tick) < getDistance(nearest) ? tick : nearest));
}

slider.oninput = () => selectLeafCount(findNearestTick(slider.valueAsNumber).leafCount);
slider.onkeydown = (event) => {
  const step = STEP_BY_KEY[event.key];
  if (!step) return;
  event.preventDefault();
  const maxLeafCount = getState().leaves || Infinity;
  const currentIndex = ticks.findLastIndex((tick) => tick.leafCount <= maxLeafCount);
  const nextTick = ticks[currentIndex + step];
  if (nextTick) selectLeafCount(nextTick.leafCount);
};
