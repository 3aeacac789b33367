// PAGES, from pages.js, holds [address, title, item names, text]. It comes as a script, since a
// page opened from disk may not fetch.
const box = document.querySelector("input[name=q]");

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children); // a string stays text
  return node;
}

// A word matches at the start of a word, and a whole number only as a whole.
function pattern(words) {
  const literal = words.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const end = /(^| )\d+$/.test(words) ? "(?!\\d)" : "";
  return new RegExp(`(?<![\\p{L}\\d])${literal}${end}`, "iu");
}

function excerpt(text, patterns) {
  const hit = patterns.map((p) => p.exec(text)).find(Boolean);
  if (!hit) return element("p", text.slice(0, 160), "…");
  const end = hit.index + hit[0].length;
  const before = text.slice(Math.max(0, hit.index - 70), hit.index);
  return element("p", "…", before, element("mark", hit[0]), text.slice(end, end + 110), "…");
}

function search() {
  const words = box.value.split(/\s+/).filter(Boolean);
  const each = words.map(pattern);
  const phrase = pattern(words.join(" "));
  const found = [];
  for (const [address, title, names, text] of words.length ? PAGES : []) {
    const head = [title, ...names].join("\n");
    if (!each.every((p) => p.test(head) || p.test(text))) continue;
    const mentions = text.split(phrase).length - 1;
    const score = 100 * phrase.test(head) + 10 * each.filter((p) => p.test(head)).length;
    const link = Object.assign(element("a", title), { href: address });
    const item = element("li", link, excerpt(text, [phrase, ...each]));
    found.push({ item, score: score + Math.min(mentions, 9) });
  }
  found.sort((a, b) => b.score - a.score);
  document.getElementById("found").replaceChildren(...found.map((hit) => hit.item));
  document.getElementById("count").textContent = words.length
    ? `${found.length} ${found.length === 1 ? "page matches" : "pages match"} “${words.join(" ")}”.`
    : "Type in the search box above.";
}

box.value = new URLSearchParams(location.search).get("q") ?? "";
box.addEventListener("input", search);
box.focus();
search();
