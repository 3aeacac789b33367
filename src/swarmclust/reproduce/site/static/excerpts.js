// Sphinx's search fetches each page for its excerpt, which a browser forbids on a disk.
// It gets the page's prose instead, and puts first the pages that say the words most often.
document.addEventListener("DOMContentLoaded", () => {
  window.fetch = async (address) => {
    const main = document.createElement("div");
    main.setAttribute("role", "main");
    main.textContent = PROSE[address.replace(/^\.\/|\.html$/g, "")] ?? "";
    return new Response(main.outerHTML);
  };
  const query = (new URLSearchParams(location.search).get("q") ?? "").trim().toLowerCase();
  Scorer.score = ([page, , , , score]) =>
    score + (PROSE[page] ?? "").toLowerCase().split(query).length;
});
