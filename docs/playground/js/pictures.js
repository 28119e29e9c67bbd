// Scales pictures, but never so far that their text is illegible. A tree that is too large for its
// container is shown as an overview, without text (the CSS class "shape"), until it is zoomed.
import { createElement, setHtml } from "./dom.js";

export const RESIZE_THRESHOLD = 30; // pixels; a smaller change of width keeps the layout
const MAX_SCALE = 1.5;
const MIN_CHART_SCALE = 0.93; // a chart's smallest font size is 13 pixels
const MIN_OVERVIEW_VERTICAL_SCALE = 0.45;
const MARGIN = 2; // pixels
// A tree starts zoomed in if it is within either limit.
const MAX_ZOOMED_SIZE_RATIO = 1.8; // its size divided by its container's
const MAX_ZOOMED_NODE_COUNT = 12;

const zoomOverrides = new WeakMap(); // by container, whether the user zoomed in or out
const previousWidths = new WeakMap(); // by container
const uncenteredContainers = new WeakSet();

export function renderPicture(container, svg) {
  if (setHtml(container, svg)) uncenteredContainers.add(container);
}

/** Scales the pictures of the visible view, and adds a scroll hint to each table that overflows. */
export function resizePictures() {
  for (const container of document.querySelectorAll(".view:not([hidden]) :is(.picture, .regions, .curve)")) {
    resizePicture(container);
  }
  const tables = [...document.querySelectorAll(".view:not([hidden]) .grid, #cells")];
  const overflows = tables.map((table) => table.scrollWidth > table.clientWidth + 1);
  tables.forEach((table, index) => table.classList.toggle("wide", overflows[index]));
}

/** Scales the SVG in `container`. A tree is centered on `centerNode`, or on its default node if its layout changed. */
function resizePicture(container, centerNode) {
  const svg = container.querySelector("svg");
  if (!svg || !container.offsetWidth) return;
  const width = Number(svg.getAttribute("width"));
  const height = Number(svg.getAttribute("height"));
  if (Math.abs(container.offsetWidth - previousWidths.get(container)) > RESIZE_THRESHOLD) uncenteredContainers.add(container);
  previousWidths.set(container, container.offsetWidth);

  const maxHeight = (parseFloat(getComputedStyle(container).maxHeight) || Infinity) - MARGIN;
  const fitScale = Math.min((container.offsetWidth - MARGIN) / width, maxHeight / height, MAX_SCALE);
  const isTree = container.matches(".picture");
  const isSmall = fitScale > 1 / MAX_ZOOMED_SIZE_RATIO || svg.querySelectorAll("[data-node]").length <= MAX_ZOOMED_NODE_COUNT;
  const wasOverview = container.matches(".shape");
  const isOverview = isTree && fitScale < 1 && !(zoomOverrides.get(container) ?? isSmall);
  const minLegibleScale = isTree ? 1 : MIN_CHART_SCALE;
  const scale = isOverview ? fitScale : Math.max(fitScale, minLegibleScale);
  // The overview of a very wide tree is stretched vertically, so that its levels do not overlap.
  const scaledHeight = isOverview ? Math.min(maxHeight, Math.max(scale, MIN_OVERVIEW_VERTICAL_SCALE) * height) : scale * height;
  svg.setAttribute("preserveAspectRatio", "none");
  svg.style.width = `${scale * width}px`;
  svg.style.height = `${scaledHeight}px`;
  container.classList.toggle("shape", isOverview);
  if (!isTree) return;

  const hasLayoutChanged = uncenteredContainers.has(container) || isOverview !== wasOverview;
  uncenteredContainers.delete(container);
  const [zoomButton, label] = container.previousElementSibling.children;
  zoomButton.hidden = fitScale >= 1;
  zoomButton.textContent = isOverview ? "Zoom in" : "Whole tree";
  if (!isOverview) label.textContent = getScrollHint(container);
  else if (hasLayoutChanged) label.textContent = "Point at a node for its label.";
  label.classList.toggle("scroll-hint", !isOverview);
  if (hasLayoutChanged) centerNode ??= findDefaultCenterNode(container);
  if (centerNode) scrollToCenter(container, centerNode);
}

/** Returns the highlighted node in `container`, or else the root. */
function findDefaultCenterNode(container) {
  return container.querySelector(".chosen, .parts") ?? container.querySelector("[data-node]");
}

function scrollToCenter(container, nodeElement) {
  const nodeRect = nodeElement.getBoundingClientRect();
  const containerRect = container.getBoundingClientRect();
  container.scrollBy(
    (nodeRect.left + nodeRect.right - containerRect.left - containerRect.right) / 2,
    (nodeRect.top + nodeRect.bottom - containerRect.top - containerRect.bottom) / 2,
  );
}

function getScrollHint(container) {
  const horizontal = container.scrollWidth > container.clientWidth + 1 ? "↔" : "";
  const vertical = container.scrollHeight > container.clientHeight + 1 ? "↕" : "";
  return horizontal || vertical ? `${horizontal}${vertical} Scroll for the rest` : "";
}

function setZoom(container, isZoomedIn, centerNode) {
  zoomOverrides.set(container, isZoomedIn);
  resizePicture(container, centerNode ?? findDefaultCenterNode(container));
}

/** Inserts a zoom button before `container`, and a label that names the hovered node of an overview. */
function addZoomToolbar(container) {
  const zoomButton = createElement("button", { hidden: true });
  zoomButton.onclick = () => setZoom(container, container.matches(".shape"));
  const label = createElement("span");
  container.before(createElement("div", { className: "zoom" }, zoomButton, label));
  for (const eventType of ["pointerover", "focusin"]) {
    container.addEventListener(eventType, ({ target }) => {
      const title = target.closest("[data-node]")?.querySelector("title");
      if (title && container.matches(".shape")) label.textContent = title.textContent;
    });
  }
  container.addEventListener("dblclick", ({ target }) => {
    if (container.matches(".shape")) setZoom(container, true, target.closest("[data-node]"));
  });
}

for (const container of document.querySelectorAll(".picture")) addZoomToolbar(container);
