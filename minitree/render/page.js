// The collapsible tree and its panel. `loadTree` takes the data that page.py writes, and may be called again.
// The list is flat and contains only the visible rows, so that large and deep trees stay responsive.
const PAGE_SIZE = 300; // children shown at a time
const MAX_EXPANDED_ROWS = 2000; // per click on "Expand all"
const MAX_INDENT_DEPTH = 12; // a deeper row states its depth as text
const MAX_PRINTED_PANELS = 300;
const PANEL_MARGIN = 40; // pixels; a click this near the top of the bottom panel scrolls the page
const PANEL_CLEARANCE = 60; // pixels between that click and the panel after scrolling

const getElement = (id) => document.getElementById(id);
const treeList = getElement("tree");
const solutionElement = getElement("solution");
let nodeById;
let root;
let selectedNode;
let translations;
let expansionBeforePrint;

/** Returns `message` in the page's language, with its placeholder "0" replaced by `value`. */
function translate(message, value = "0") {
  return (translations[message] ?? message).replace("0", () => value);
}

/** Links the nodes of `data` and renders them. Selects the node that the URL names, or else the root. */
function loadTree(data) {
  nodeById = new Map(data.nodes.map((node) => [node.id, node]));
  translations = data.words;
  root = data.nodes[0];
  root.depth = 0;
  for (const node of data.nodes) {
    node.childNodes = (node.children ?? []).map((id) => nodeById.get(id));
    for (const child of node.childNodes) {
      child.parent = node;
      child.depth = node.depth + 1;
    }
    node.isExpanded = node.depth < data.open;
    node.childLimit = PAGE_SIZE;
  }
  selectedNode = root;
  getElement("expand").textContent = translate("Expand all");
  centerPictureOnRoot();
  renderList();
  if (!revealLinkedNode()) renderSelection(root);
}

function centerPictureOnRoot() {
  const picture = getElement("picture");
  const rootRect = picture.querySelector("[data-node]")?.getBoundingClientRect();
  if (rootRect) picture.scrollLeft += (rootRect.left + rootRect.right - picture.clientWidth) / 2 - picture.offsetLeft;
}

// The list. An item has either a `node`, or a `truncatedParent` whose next page of children it shows.

function appendElement(parent, tag, className = "", text = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.className = className;
  element.textContent = text;
  return element;
}

/** Appends an item at `depth` to `list`, and returns the row element inside the item. */
function appendRow(list, depth) {
  const item = appendElement(list, "li");
  item.setAttribute("role", "treeitem");
  item.setAttribute("aria-level", depth + 1);
  item.style.setProperty("--depth", Math.min(depth, MAX_INDENT_DEPTH));
  item.tabIndex = -1;
  item.depth = depth;
  const row = appendElement(item, "div", "row");
  appendElement(row, "span", "fold");
  return row;
}

/** Appends the item of `node` to `list`, with its distribution bar, condition and prediction. */
function appendNodeItem(list, node) {
  const row = appendRow(list, node.depth);
  const item = row.parentElement;
  item.node = node;
  item.dataset.node = node.id;
  if (node === selectedNode) item.setAttribute("aria-selected", true);
  if (node.children) item.setAttribute("aria-expanded", node.isExpanded);
  if (node.empty) {
    appendElement(row, "span", "aside", node.empty);
    return;
  }
  const bar = appendElement(row, "span", "bar");
  for (const [color, fraction] of node.bar) {
    const segment = appendElement(bar, "span");
    segment.style.flex = `${fraction * 1000} 0 0`;
    segment.style.background = color;
  }
  const label = appendElement(row, "span");
  if (node.depth > MAX_INDENT_DEPTH) appendElement(label, "span", "aside", `${translate("depth 0", node.depth)}: `);
  appendElement(label, "span", "tally", `[${node.id}] `);
  label.append(`${node.condition} `);
  if (!node.children) appendElement(label, "b", "", `→ ${node.answer} `);
  appendElement(label, "span", "tally", `(${node.tally})`);
}

function appendShowMoreItem(list, parent) {
  const row = appendRow(list, parent.depth + 1);
  const hiddenCount = parent.childNodes.length - parent.childLimit;
  appendElement(row, "span", "aside more", translate("Show more of the 0 other branches", hiddenCount));
  row.parentElement.truncatedParent = parent;
}

/** Returns a fragment with the items of `entries` and of their visible descendants, in preorder. */
function createItems(entries) {
  const fragment = document.createDocumentFragment();
  const stack = [...entries].reverse();
  while (stack.length) {
    const entry = stack.pop();
    if (entry.truncatedParent) {
      appendShowMoreItem(fragment, entry.truncatedParent);
      continue;
    }
    appendNodeItem(fragment, entry);
    if (!entry.isExpanded) continue;
    for (const child of getChildEntries(entry, 0).reverse()) stack.push(child);
  }
  return fragment;
}

/** Returns the visible children of `node` from `startIndex` on, and a "Show more" entry if others are hidden. */
function getChildEntries(node, startIndex) {
  const entries = node.childNodes.slice(startIndex, node.childLimit);
  if (node.childNodes.length > node.childLimit) entries.push({ truncatedParent: node });
  return entries;
}

const findItem = (node) => treeList.querySelector(`[data-node="${node.id}"]`);

function renderList() {
  treeList.replaceChildren(createItems([root]));
  const tabStop = findItem(selectedNode) ?? treeList.firstChild;
  tabStop.tabIndex = 0;
  updateScrollHints();
}

function setExpanded(item, isExpanded) {
  item.node.isExpanded = isExpanded;
  item.setAttribute("aria-expanded", isExpanded);
  if (isExpanded) {
    item.after(createItems(getChildEntries(item.node, 0)));
  } else {
    while (item.nextSibling?.depth > item.depth) item.nextSibling.remove();
  }
}

/** Expands nodes breadth-first. A call adds at most `MAX_EXPANDED_ROWS` rows, to keep the browser responsive. */
function expandAll() {
  let rowBudget = MAX_EXPANDED_ROWS;
  const queue = [root];
  for (const node of queue) {
    const oldVisibleCount = node.isExpanded ? Math.min(node.childLimit, node.childNodes.length) : 0;
    const newVisibleCount = Math.min(oldVisibleCount + rowBudget, node.childNodes.length);
    rowBudget -= newVisibleCount - oldVisibleCount;
    node.isExpanded = newVisibleCount > 0;
    node.childLimit = Math.max(newVisibleCount, node.childLimit);
    for (const child of node.childNodes.slice(0, newVisibleCount)) {
      if (!oldVisibleCount) child.isExpanded = false; // `child` was hidden, so its rows count against `rowBudget`
      queue.push(child);
    }
  }
  renderList();
  const hiddenCount = nodeById.size - queue.length;
  getElement("expand").textContent = hiddenCount ? translate("Expand more (0 left)", hiddenCount.toLocaleString("en")) : translate("Expand all");
}

function collapseAll() {
  for (const node of nodeById.values()) {
    node.isExpanded = node === root;
    node.childLimit = PAGE_SIZE;
  }
  renderList();
  getElement("expand").textContent = translate("Expand all");
}

/** Focuses `item`, if there is one, and scrolls it into view vertically. */
function focusItem(item) {
  if (!item) return;
  treeList.querySelector('[tabindex="0"]')?.setAttribute("tabindex", -1);
  item.tabIndex = 0;
  item.focus({ preventScroll: true });
  const { scrollLeft } = treeList.parentElement;
  item.scrollIntoView({ block: "nearest" });
  treeList.parentElement.scrollLeft = scrollLeft;
}

/** Selects the node of `item`, or replaces a "Show more" item with the next page of children. */
function activateItem(item) {
  const parent = item.truncatedParent;
  if (!parent) return selectNode(item.node);
  const startIndex = parent.childLimit;
  parent.childLimit += PAGE_SIZE;
  item.after(createItems(getChildEntries(parent, startIndex)));
  focusItem(item.nextSibling);
  item.remove();
}

// The panel

/** Renders the summary, rule and worked solution of `node` in `element`. */
function renderPanel(element, node) {
  const [summaryHtml, solutionHtml] = node.panel; // escaped by page.py
  element.innerHTML = summaryHtml;
  const conditions = [];
  for (let ancestor = node; ancestor.parent; ancestor = ancestor.parent) conditions.push(ancestor.condition);
  const conjunction = translate("0 and 0").replaceAll("0", "");
  const rule = conditions.reverse().join(conjunction) || node.condition;
  if (!node.empty) appendElement(element, "p", "rule", translate("Rule: 0.", rule));
  element.insertAdjacentHTML("beforeend", solutionHtml);
}

/** Renders the panel of `node`, and highlights `node` in the list and in the picture. */
function renderSelection(node) {
  selectedNode = node;
  renderPanel(solutionElement, node);
  solutionElement.scrollTop = 0;
  getElement("link").href = `#node-${node.id}`;
  treeList.querySelector('[aria-selected="true"]')?.removeAttribute("aria-selected");
  findItem(node)?.setAttribute("aria-selected", true);
  for (const svgElement of document.querySelectorAll("svg [data-node]")) {
    svgElement.classList.toggle("chosen", getPictureNode(svgElement) === node);
  }
  updateScrollHints();
}

/** Selects `node`, updates the URL and opens the panel, which starts closed on a narrow screen. */
function selectNode(node) {
  document.body.classList.add("open");
  renderSelection(node);
  // A notebook shows the page at an about: URL, which cannot be replaced.
  if (location.protocol !== "about:") history.replaceState(null, "", `#node-${node.id}`);
}

/** Returns the node that `svgElement` draws. */
function getPictureNode(svgElement) {
  const suffix = "empty" in svgElement.dataset ? "-empty" : "";
  return nodeById.get(svgElement.dataset.node + suffix);
}

/** Reveals the node that the URL fragment names, and returns whether there is one. */
function revealLinkedNode() {
  const node = nodeById.get(location.hash.replace("#node-", ""));
  if (node) revealNode(node);
  return Boolean(node);
}

/** Expands the ancestors of `node`, then selects and focuses `node`. */
function revealNode(node) {
  for (let child = node; child.parent; child = child.parent) {
    const { parent } = child;
    parent.isExpanded = true;
    parent.childLimit = Math.max(parent.childLimit, parent.childNodes.indexOf(child) + 1);
  }
  renderList();
  selectNode(node);
  focusItem(findItem(node));
}

// Event handlers

function handleListClick(event) {
  const item = event.target.closest("li");
  if (!item) return;
  const isToggle = item.node?.children && event.target.matches(".fold");
  if (isToggle) setExpanded(item, !item.node.isExpanded);
  else activateItem(item);
  if (item.isConnected) focusItem(item);
}

function handleListKeydown(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return; // reserved for the browser's shortcuts
  const item = event.target;
  const node = item.node ?? { parent: item.truncatedParent };
  switch (event.key) {
    case "ArrowDown":
      focusItem(item.nextSibling);
      break;
    case "ArrowUp":
      focusItem(item.previousSibling);
      break;
    case "Home":
      focusItem(treeList.firstChild);
      break;
    case "End":
      focusItem(treeList.lastChild);
      break;
    case "ArrowRight":
      if (node.children && node.isExpanded) focusItem(item.nextSibling);
      else if (node.children) setExpanded(item, true);
      break;
    case "ArrowLeft":
      if (node.children && node.isExpanded) setExpanded(item, false);
      else if (node.parent) focusItem(findItem(node.parent));
      break;
    case "Enter":
    case " ":
      activateItem(item);
      break;
    default:
      return;
  }
  event.preventDefault();
}

function handlePictureClick(event) {
  const svgElement = event.target.closest("svg [data-node]");
  if (!svgElement) return;
  const node = getPictureNode(svgElement);
  if ("folded" in svgElement.dataset) {
    // The picture omits this subtree, so it is shown in the list.
    node.isExpanded = true;
    revealNode(node);
    findItem(node).scrollIntoView({ block: "start" });
    return;
  }
  selectNode(node);
  // On a narrow screen the panel is at the bottom, where it must not cover the clicked node.
  const panelTop = getElement("panel").getBoundingClientRect().top;
  if (panelTop > 0 && event.clientY > panelTop - PANEL_MARGIN) scrollBy(0, event.clientY - panelTop + PANEL_CLEARANCE);
}

// Printing

/** Returns the whole tree as indented plain text, with one line per node. */
function formatOutline() {
  const lines = [];
  const stack = [root];
  while (stack.length) {
    const node = stack.pop();
    let indent = "| ".repeat(Math.min(node.depth, MAX_INDENT_DEPTH));
    if (node.depth > MAX_INDENT_DEPTH) indent += `${translate("depth 0", node.depth)}: `;
    const prediction = node.childNodes.length ? "" : ` → ${node.answer}`;
    lines.push(indent + (node.empty ?? `[${node.id}] ${node.condition}${prediction} (${node.tally})`));
    for (const child of [...node.childNodes].reverse()) stack.push(child);
  }
  return lines.join("\n");
}

/** Lays out the whole tree for printing, as plain text if it is very large, followed by the panels. */
function preparePrintout() {
  expansionBeforePrint ??= [...nodeById.values()].map((node) => [node, { isExpanded: node.isExpanded, childLimit: node.childLimit }]);
  getElement("about")?.setAttribute("open", "");
  const printout = getElement("printout");
  printout.replaceChildren();
  if (nodeById.size <= MAX_EXPANDED_ROWS) expandAll();
  else appendElement(printout, "pre", "", formatOutline());
  if (nodeById.size <= MAX_PRINTED_PANELS) {
    for (const item of treeList.children) renderPanel(appendElement(printout, "article"), item.node);
  } else {
    const note = translate("Of the 0 panels, only the chosen one is printed. For all, use --explain --levels all.", nodeById.size);
    appendElement(printout, "p", "hint", note);
    renderPanel(appendElement(printout, "article"), selectedNode);
  }
}

/** Removes the printout, and restores the expansion state from before printing. */
function removePrintout() {
  for (const [node, expansion] of expansionBeforePrint ?? []) Object.assign(node, expansion);
  expansionBeforePrint = undefined;
  getElement("printout").replaceChildren();
  renderList();
}

treeList.addEventListener("click", handleListClick);
treeList.addEventListener("keydown", handleListKeydown);
document.addEventListener("click", handlePictureClick);
getElement("expand").onclick = expandAll;
getElement("collapse").onclick = collapseAll;
getElement("close").onclick = () => document.body.classList.remove("open");
getElement("enlarge").onclick = (event) => {
  const isEnlarged = document.body.classList.toggle("enlarged");
  event.target.setAttribute("aria-pressed", isEnlarged);
  updateScrollHints();
};
addEventListener("hashchange", revealLinkedNode);
addEventListener("beforeprint", preparePrintout);
addEventListener("afterprint", removePrintout);
