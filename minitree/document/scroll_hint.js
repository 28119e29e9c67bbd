// Marks each element that scrolls sideways, so that the style sheet can show a hint.
function updateScrollHints() {
  const elements = [...document.querySelectorAll(".scrolls, .grid, pre, figure")];
  const overflows = elements.map((element) => element.scrollWidth > element.clientWidth + 1);
  elements.forEach((element, index) => element.classList.toggle("wide", overflows[index]));
}

addEventListener("DOMContentLoaded", updateScrollHints);
addEventListener("resize", updateScrollHints);
