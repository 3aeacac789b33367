// Sphinx's search fetches each page for its excerpt, which a browser forbids on a disk.
// Here the excerpt is the sentences that hold the words, and a page with more of them comes first.
document.addEventListener("DOMContentLoaded", () => {
  const holding = (page, words) =>
    (PROSE[page] ?? []).filter((text) => words.some((word) => text.toLowerCase().includes(word)));
  const query = (new URLSearchParams(location.search).get("q") ?? "").trim().toLowerCase();

  Scorer.score = ([page, , , , score]) => score + holding(page, [query]).length;
  window.fetch = async (address) => new Response(address.replace(/^\.\/|\.html$/g, ""));
  Search.makeSearchSummary = (page, stems) => {
    const choices = [holding(page, [query]), holding(page, [...stems]), PROSE[page] ?? []];
    const excerpt = document.createElement("p");
    excerpt.className = "context";
    excerpt.textContent = choices.find((found) => found.length)?.slice(0, 2).join(" ") ?? "";
    return excerpt;
  };
});
