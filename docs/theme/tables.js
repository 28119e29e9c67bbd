// A table that is too wide for the screen shows each row as a card, with the column heading in each cell.

const tables = document.querySelectorAll("article table");

for (const table of tables) {
  for (const cell of table.querySelectorAll("td:not(:empty)")) {
    const heading = document.createElement("small");
    heading.append(...table.rows[0].cells[cell.cellIndex].cloneNode(true).childNodes);
    cell.prepend(heading);
  }
}

/** Switches each table that overflows its container to the card layout. */
function updateTableLayouts() {
  for (const table of tables) {
    table.toggleAttribute("data-cards", false);
    const availableWidth = table.closest(".step > div, article").offsetWidth;
    table.toggleAttribute("data-cards", table.offsetWidth > availableWidth);
  }
}

addEventListener("resize", updateTableLayouts);
addEventListener("load", updateTableLayouts);
