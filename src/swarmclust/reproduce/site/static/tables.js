// Measure each table for site.css: how far to shrink it, and where its row labels stick.
function measureTables() {
  for (const table of document.querySelectorAll("article table:not(.verdicts)")) {
    const room = table.parentElement.clientWidth;
    table.classList.add("measuring");
    const needed = table.offsetWidth + 2 * table.rows[0].cells.length; // borders do not shrink
    table.classList.remove("measuring");
    table.style.setProperty("--on-screen", Math.min(1, room / needed));
    table.style.setProperty("--on-paper", Math.min(1, 660 / needed)); // 175 mm of an A4 page

    // The labels are the first column and any text after it, as far as they leave room to read.
    table.querySelectorAll(".label").forEach((cell) => cell.classList.remove("label"));
    let left = 0;
    for (const cell of table.rows[table.rows.length - 1].cells) {
      const text = cell.tagName === "TH" || (cell.style.textAlign === "left" && !cell.title);
      if (left && (!text || left + cell.offsetWidth > 0.6 * room)) break;
      for (const row of table.rows) {
        row.cells[cell.cellIndex]?.classList.add("label");
        row.cells[cell.cellIndex]?.style.setProperty("--left", `${left}px`);
      }
      left += cell.offsetWidth;
    }
  }
}
addEventListener("load", measureTables);
addEventListener("resize", measureTables);
