// @ts-check
// Filters and shows the findings. The only markup that it inserts is what the templates escaped.

/**
 * @typedef {object} Finding
 * @property {DOMStringMap} data What its row shows, and what the filters ask.
 * @property {HTMLElement} holder The `<noscript>` whose text is its markup.
 * @property {string} [words] What a search looks through, once that was needed.
 */

/** Rows beyond each end of the list's window, so that scrolling shows no blank. */
const SPARE_ROWS = 10;
const ROW_HEIGHT = 52;

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const all = (/** @type {string} */ selector) =>
  /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

const [list, rows, detail, guards] = ["list", "rows", "detail", "guards"].map(byId);
const search = /** @type {HTMLInputElement} */ (byId("search"));
const rule = /** @type {HTMLSelectElement} */ (byId("rule"));
const guardRows = all("#guards tbody tr");

/** @type {Finding[]} */
const findings = all("noscript").map((holder) => ({ holder, data: { ...holder.dataset } }));
// Even unseen, thousands of siblings would slow each layout.
for (const { holder } of findings) holder.remove();
let matches = findings;
/** @type {Finding | undefined} */
let selected;

/** The text of a finding without the page's own headings. @param {Finding} finding */
function words(finding) {
  return (finding.words ??= finding.holder.textContent
    .replace(/<(h3|thead|footer><dl>\s*<dt)>[^]*?<\/(h3|thead|dt)>|<[^>]*>/g, "")
    .replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))
    .toLowerCase());
}

/** Prepares the search a little at a time, so that no key has to wait for it. */
function index(next = 0) {
  const deadline = performance.now() + 8;
  while (next < findings.length && performance.now() < deadline) words(findings[next++]);
  if (next < findings.length) setTimeout(index, 0, next);
}

/** Whether a text has every word of the search, and none of those after a `-`. */
function searcher() {
  const terms = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  return (/** @type {() => string} */ text) =>
    terms.every((term) =>
      /^-\D/.test(term) ? !text().includes(term.slice(1)) : text().includes(term));
}

/** Whether the buttons in `view` let a group through. @param {string} view */
function chooser(view) {
  const groups = all(`${view} [data-group][aria-pressed=true]`).map((it) => it.dataset.group);
  return (/** @type {string | undefined} */ group) => !groups.length || groups.includes(group);
}

function filter() {
  if (guards.hidden) filterFindings();
  else filterGuards();
}

function filterFindings() {
  const [found, chosen] = [searcher(), chooser("#index")];
  const [onlyNew, anyRule, id] = [byId("new")?.ariaPressed === "true", !rule.selectedIndex, rule.value];
  matches = findings.filter((it) =>
    chosen(it.data.group) && (!onlyNew || "new" in it.data) && (anyRule || it.data.rule === id) &&
    found(() => words(it)));
  byId("shown").textContent = `${matches.length} of ${findings.length}`;
  rows.style.height = `${matches.length * ROW_HEIGHT}px`;
  select(selected && matches.includes(selected) ? selected : matches[0]);
}

function filterGuards() {
  const [found, chosen] = [searcher(), chooser("#guards")];
  for (const row of guardRows) {
    row.hidden = !(chosen(row.dataset.group) && found(() => row.textContent.toLowerCase()));
  }
  byId("no-guards").hidden = guardRows.some((row) => !row.hidden);
}

/** @param {string} className @param {string} [text] */
function span(className, text = "") {
  return Object.assign(document.createElement("span"), { className, textContent: text });
}

/** Only the rows in sight exist. */
function drawRows() {
  const first = Math.max(0, Math.floor(list.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
  const count = Math.ceil(list.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS;
  rows.style.paddingTop = `${first * ROW_HEIGHT}px`;
  rows.replaceChildren(...matches.slice(first, first + count).map((finding, offset) => {
    const { id, group, title, rule, place, count } = finding.data;
    const row = Object.assign(document.createElement("div"), {
      id: `row-${id}`,
      role: "option",
      ariaSelected: String(finding === selected),
      ariaPosInSet: String(first + offset + 1),
      ariaSetSize: String(matches.length),
      onclick: () => choose(finding),
    });
    row.dataset.group = group;
    row.style.height = `${ROW_HEIGHT}px`;
    const [head, foot] = [span("head"), span("foot")];
    head.append(span("title", title));
    if ("new" in finding.data) head.append(span("tag", "new"));
    if (count) head.append(span("quiet", `×${count}`));
    // The marks keep a path in order, although its box cuts it from the left.
    foot.append(span("rule", rule), span("place", place && `\u200e${place}\u200e`));
    row.append(Object.assign(span("dot"), { role: "img", ariaLabel: group }), head, foot);
    return row;
  }));
}

/** @param {Finding | undefined} finding */
function select(finding) {
  if (!finding) {
    detail.replaceChildren(span("empty", "No finding matches."));
    list.removeAttribute("aria-activedescendant");
  } else {
    if (finding !== selected) {
      detail.innerHTML = finding.holder.textContent;
      detail.scrollTop = 0;
    }
    const top = matches.indexOf(finding) * ROW_HEIGHT;
    rows.style.paddingTop = "0";
    list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + ROW_HEIGHT - list.clientHeight));
    list.setAttribute("aria-activedescendant", `row-${finding.data.id}`);
  }
  selected = finding;
  byId("to-findings").setAttribute("href", `#${finding?.data.id ?? ""}`);
  drawRows();
}

/** Selects a finding, and makes the address lead to it. @param {Finding | undefined} finding */
function choose(finding) {
  if (!finding) return;
  select(finding);
  history.replaceState(null, "", `#${finding.data.id}`);
}

/** @param {number} by */
function move(by) {
  const position = (selected ? matches.indexOf(selected) : 0) + by;
  choose(matches[Math.max(0, Math.min(matches.length - 1, position))]);
}

/** Shows what the address names. */
function route() {
  const id = location.hash.slice(1);
  guards.hidden = id !== "guards" || !guardRows.length;
  byId("findings").hidden = !guards.hidden;
  for (const link of all("nav a")) {
    link.ariaCurrent = (link.id === "to-findings") === guards.hidden ? "page" : null;
  }
  filter();
  const finding = findings.find((it) => it.data.id === id);
  if (finding && !matches.includes(finding)) {
    [search.value, rule.selectedIndex] = ["", 0];
    for (const button of all("#index [aria-pressed]")) button.ariaPressed = "false";
    filter();
  }
  if (finding) select(finding);
  (guards.hidden ? list : guards).focus();
}

/** What a key does where it was pressed. @param {KeyboardEvent} event */
function action({ key, target }) {
  const home = guards.hidden ? list : guards;
  const page = Math.floor(list.clientHeight / ROW_HEIGHT);
  /** @type {Record<string, () => void>} */
  const arrows = { ArrowDown: () => move(1), ArrowUp: () => move(-1) };
  /** @type {Record<string, () => void>} */
  const keys = {};
  if (target === search) {
    Object.assign(keys, guards.hidden && arrows);
    keys.Enter = () => home.focus();
    keys.Escape = () => ((search.value = ""), filter(), home.focus());
  } else if (target !== rule) {
    keys["/"] = () => (search.focus(), search.select());
    keys.g = () => byId(guards.hidden ? "to-guards" : "to-findings")?.click();
    keys.Escape = () => home.focus();
    Object.assign(keys, guards.hidden && { j: arrows.ArrowDown, k: arrows.ArrowUp });
  }
  if (target === list) {
    Object.assign(keys, arrows, {
      PageDown: () => move(page),
      PageUp: () => move(-page),
      Home: () => move(-Infinity),
      End: () => move(Infinity),
      Enter: () => detail.focus(),
    });
  }
  return keys[key];
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const act = action(event);
  if (act) event.preventDefault();
  act?.();
});

// A node of the graph and its lines of source light up together.
detail.addEventListener("pointerover", ({ target }) => {
  const range = (/** @type {HTMLElement} */ { dataset: { line, lines } }) =>
    (lines ?? `${line} ${line}`).split(" ").map(Number);
  const selector = "[data-line], [data-lines]";
  const under = /** @type {HTMLElement | null} */ (/** @type {Element} */ (target).closest(selector));
  const [first, last] = under ? range(under) : [NaN, NaN];
  for (const other of all(selector)) {
    const [from, to] = range(other);
    other.classList.toggle("lit", other.tagName !== under?.tagName && from <= last && first <= to);
  }
});

for (const button of all("[aria-pressed]")) {
  button.onclick = () => {
    button.ariaPressed = String(button.ariaPressed !== "true");
    filter();
  };
}
byId("theme").onclick = () => {
  const { style } = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || preferred) === "dark" ? "light" : "dark";
};
search.oninput = rule.onchange = filter;
list.onscroll = window.onresize = drawRows;
window.onhashchange = route;

document.body.className = "live";
route();
index();
