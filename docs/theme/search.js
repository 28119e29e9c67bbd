// Searches the manual as the query is typed. Material's search parses + and - as operators, requires
// spaces between words, and loads a script from a CDN when the site is opened from disk.
// `SECTIONS` is the index that docs/hooks.py writes.

const TITLE_WEIGHT = 20; // relative to a match in a section's text
const PATH_WEIGHT = 30;
const PHRASE_WEIGHT = 100; // relative to a match of a single term
const EXCERPT_LENGTH_BEFORE = 50; // characters before the match
const EXCERPT_LENGTH_AFTER = 90;
const SCROLL_DELAY_MS = 300;
const ACCENTED_BY_LETTER = collectAccentedLetters();

const queryInput = document.getElementById("query");
const statusElement = document.getElementById("tally");
const resultList = document.getElementById("found");
const resultTemplate = document.getElementById("result");
const searchToggle = document.getElementById("__search");

/** Returns the accented letters that occur in the manual, by their lowercase base letter. */
function collectAccentedLetters() {
  const manualText = SECTIONS.map((section) => section.text).join("");
  const accentedByLetter = {};
  for (const letter of new Set(manualText.match(/[À-ž]/g))) {
    const baseLetter = letter.normalize("NFD")[0].toLowerCase();
    accentedByLetter[baseLetter] ??= "";
    accentedByLetter[baseLetter] += letter;
  }
  return accentedByLetter;
}

/** Returns a regular expression that matches `text`, ignoring case, accents, underscores and spaces between tokens. */
function buildPattern(text) {
  const tokens = text.replace(/[_{}]/g, "").match(/[a-z0-9]+|\S/giu) ?? ["_"];
  return new RegExp(tokens.map(buildTokenPattern).join("[\\s_]*"), "gi");
}

/** Returns the pattern source for `token`, which is an alphanumeric word or one symbol. */
function buildTokenPattern(token) {
  if (!/^[a-z0-9]/i.test(token)) return token.replace(/[$()*+.?[\\\]^|]/, "\\$&");
  return [...token].map((letter) => `[${letter}${ACCENTED_BY_LETTER[letter.toLowerCase()] ?? ""}]`).join("_?");
}

/** Returns the weighted number of matches of `pattern` in the title, text and path of `section`. */
function scoreSection(section, pattern) {
  const countMatches = (text) => text.match(pattern)?.length ?? 0;
  // The path counts for a page's first section only; its directory names the kind of page.
  const path = section.url.includes("#") ? "" : section.url;
  return TITLE_WEIGHT * countMatches(section.title) + countMatches(section.text) + PATH_WEIGHT * countMatches(path);
}

/** Returns the sections that match all `termPatterns`, ranked mainly by their matches of `phrasePattern`. */
function findSections(phrasePattern, termPatterns) {
  const computeRelevance = (section) =>
    PHRASE_WEIGHT * scoreSection(section, phrasePattern) + Math.min(...termPatterns.map((pattern) => scoreSection(section, pattern)));
  const sections = SECTIONS.filter((section) => termPatterns.every((pattern) => scoreSection(section, pattern)));
  return sections.sort((a, b) => computeRelevance(b) - computeRelevance(a));
}

/** Returns the nodes of an excerpt of `text` that highlights the first of `patterns` to match. */
function createExcerpt(text, patterns) {
  const match = patterns.map((pattern) => text.matchAll(pattern).next().value).find(Boolean);
  if (!match) return [text.slice(0, EXCERPT_LENGTH_BEFORE + EXCERPT_LENGTH_AFTER), "…"];
  const highlight = document.createElement("mark");
  highlight.textContent = match[0];
  const excerptStart = Math.max(0, match.index - EXCERPT_LENGTH_BEFORE);
  const matchEnd = match.index + match[0].length;
  const prefix = text.slice(excerptStart, match.index);
  const suffix = text.slice(matchEnd, matchEnd + EXCERPT_LENGTH_AFTER);
  return [excerptStart ? "…" : "", prefix, highlight, suffix, "…"];
}

function createResultItem(section, patterns) {
  const item = resultTemplate.content.cloneNode(true);
  const pageUrl = section.url.split("#")[0];
  const page = SECTIONS.find(({ url }) => url === pageUrl) ?? section;
  item.querySelector("a").href = queryInput.dataset.site + section.url;
  item.querySelector("h2").textContent = [...new Set([page.title, section.title])].join(" › ");
  item.querySelector("p").append(...createExcerpt(section.text, patterns));
  return item;
}

/** Lists the results of the current query, and opens the search panel. */
function renderResults() {
  const query = queryInput.value.trim();
  if (query) {
    const phrasePattern = buildPattern(query);
    const termPatterns = query.split(/\s+/).map(buildPattern);
    const sections = findSections(phrasePattern, termPatterns);
    statusElement.textContent = `Sections found: ${sections.length}`;
    resultList.replaceChildren(...sections.map((section) => createResultItem(section, [phrasePattern, ...termPatterns])));
  } else {
    statusElement.textContent = "Type words, a formula or an option";
    resultList.replaceChildren();
  }
  if (!searchToggle.checked) searchToggle.click();
}

function closeSearch() {
  if (searchToggle.checked) searchToggle.click();
}

function scrollToFragment(hash) {
  const element = document.getElementById(decodeURIComponent(hash.slice(1))) ?? document.body;
  element.scrollIntoView();
}

queryInput.addEventListener("focus", renderResults);
queryInput.addEventListener("input", renderResults);
queryInput.form.addEventListener("submit", (event) => {
  event.preventDefault();
  resultList.querySelector("a")?.click();
});
resultList.addEventListener("click", ({ target }) => {
  closeSearch();
  // On a phone, closing the search restores the scroll position, so a link within this page scrolls afterwards.
  const link = target.closest("a");
  if (link?.pathname === location.pathname) setTimeout(scrollToFragment, SCROLL_DELAY_MS, link.hash);
});
searchToggle.addEventListener("change", () => {
  if (searchToggle.checked) queryInput.focus();
  else queryInput.blur();
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") closeSearch();
});
