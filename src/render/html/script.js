// @ts-check
// The page reads without this. It adds filters, sorting and copying, and never turns text into markup.
"use strict";

/** @type {(selector: string, within?: ParentNode) => any[]} */
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

/** With more rows than this, matches are not opened or marked. */
const MAX_MARKED = 200;

/** The log's own text and the findings in a row, without our labels. @type {(row: Element) => Text[]} */
const textsOf = (row) =>
  all(".searched", row).flatMap((part) => {
    const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
    const texts = [];
    while (walker.nextNode()) if (!walker.currentNode.parentElement?.closest(".ours, button")) texts.push(walker.currentNode);
    return /** @type {Text[]} */ (texts);
  });

/** The folds that close again when the search changes. @type {Set<HTMLDetailsElement>} */
const openedBySearch = new Set();

/** Opens every fold around it. @type {(element: Element | null, isForGood: boolean) => void} */
function unfold(element, isForGood) {
  for (let fold = element?.closest("details"); fold; fold = fold.parentElement?.closest("details")) {
    if (isForGood) openedBySearch.delete(fold);
    else if (!fold.open) openedBySearch.add(fold);
    fold.open = true;
  }
}

/** @type {(rows: Element[], pattern: RegExp | null) => void} */
function markMatches(rows, pattern) {
  for (const fold of openedBySearch) fold.open = false;
  openedBySearch.clear();
  const ranges = [];
  for (const text of pattern && rows.length <= MAX_MARKED ? rows.flatMap(textsOf) : []) {
    for (const match of text.data.matchAll(new RegExp(pattern ?? "", "gi"))) {
      ranges.push(new StaticRange({ startContainer: text, startOffset: match.index, endContainer: text, endOffset: match.index + match[0].length }));
      if (!text.parentElement?.closest("summary") && rows.length <= 30) unfold(text.parentElement, false);
    }
  }
  CSS.highlights?.set("match", new Highlight(...ranges.slice(0, 5000)));
}

/** A row stays if its `data-fits` has a line for the choice of each control. @param {HTMLFormElement} form */
function enableFilters(form) {
  const [text] = all("#text", form);
  const [shown] = all("#shown", form);
  const rows = all(form.dataset.rows ?? "");
  const apply = () => {
    const words = text.value.trim();
    const pattern = words ? new RegExp(words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i") : null;
    const chosen = [...new FormData(form).values()].filter(Boolean);
    /** @type {(row: HTMLElement) => boolean} */
    const fits = (row) =>
      chosen.every((it) => row.dataset.fits?.split("\n").includes(String(it))) && (!pattern || textsOf(row).some((it) => pattern.test(it.data)));
    for (const row of rows) row.hidden = !fits(row);
    const said = all(".said").filter(fits);
    const isFiltered = Boolean(pattern || chosen.length);
    for (const part of all(".group, .turn")) part.hidden = isFiltered && !part.querySelector(".call:not([hidden])");
    for (const words of said) words.closest(".turn").hidden = false;
    const left = rows.filter((row) => !row.hidden);
    markMatches([...left, ...said], pattern);
    shown.value = isFiltered ? `${left.length} of ${rows.length} ${form.dataset.noun}` : "";
    for (const line of all("#unsearched")) line.hidden = !pattern;
    for (const line of all("#none")) line.hidden = !isFiltered || left.length + said.length > 0;
  };
  form.hidden = false;
  form.addEventListener("input", apply);
  // After Back, the browser has set the controls again by then.
  addEventListener("pageshow", apply);
  form.addEventListener("submit", (event) => event.preventDefault());
  const clear = () => {
    for (const control of all("input, select", form)) control.type === "checkbox" ? (control.checked = false) : (control.value = "");
    apply();
  };
  form.addEventListener("reset", clear);
  /** @param {Event} event */
  const focusText = (event) => {
    event.preventDefault();
    text.focus();
  };
  addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== text) focusText(event);
  });
  for (const link of all("a[href='#text']")) link.addEventListener("click", focusText);

  for (const button of all("button[data-filter]")) {
    button.disabled = false;
    button.addEventListener("click", () => {
      clear();
      all("option", form).find((it) => it.value === button.dataset.filter).selected = true;
      apply();
      location.hash = "runs";
      form.closest("section")?.scrollIntoView();
    });
  }

  /** A link opens its target, even one that the filters hide. The browser does the scrolling, so that Back returns. @param {string} hash */
  const reveal = (hash) => {
    const target = document.getElementById(hash.slice(1));
    if (!target?.matches(".call, .turn, .said")) return null;
    if (target.closest("[hidden]")) clear();
    unfold(target, true);
    for (const way of all("#way-back")) {
      way.hidden = false;
      (target.querySelector(":scope > .inside") ?? target).prepend(way);
    }
    return target;
  };
  document.addEventListener("click", (event) => reveal(/** @type {Element} */ (event.target).closest("a")?.getAttribute("href") ?? ""));
  addEventListener("hashchange", () => reveal(location.hash));
  reveal(location.hash)?.scrollIntoView();
}

/** What a cell is sorted by: its figure, if it starts with one such as `$1.20`, `≥66k` or `3 min`; or its rate, if it ends as `(2/3)`. @param {HTMLElement} cell */
function keyOf(cell) {
  const text = cell.dataset.key ?? cell.textContent?.trim() ?? "";
  const [, part, whole] = text.match(/% \((\d+)\/(\d+)\)$/) ?? [];
  if (whole) return Number(part) / Number(whole);
  const [, digits, unit] = text.match(/^[<≥$+]*(\d+(?:\.\d+)?)([kM]?)(?![\d-])/) ?? [];
  const isAFigure = digits && (cell.matches(".n") || cell.dataset.key);
  return isAFigure ? Number(digits) * ({ k: 1e3, M: 1e6 }[unit] ?? 1) : text === "-" ? -1 : text;
}

/** @param {HTMLElement} heading */
function enableSorting(heading) {
  const [list, headings] = [/** @type {Element} */ (heading.closest(".sortable")), [...(heading.parentElement?.children ?? [])]];
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  button.addEventListener("click", () => {
    const sign = heading.ariaSort === "descending" ? 1 : -1;
    for (const other of headings) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const collator = new Intl.Collator("en", { numeric: true });
    const rows = all(":scope > tbody > tr, :scope > details", list).map((row) => ({
      row,
      key: /** @type {any} */ (keyOf((row.querySelector("summary") ?? row).children[headings.indexOf(heading)])),
    }));
    rows.sort((a, b) => sign * (a.key - b.key || collator.compare(a.key, b.key)));
    for (const { row } of rows) row.parentElement.append(row);
  });
}

/** @param {HTMLButtonElement} button */
function enableCopying(button) {
  const [source] = all("code, pre", button.closest(".command, .card") ?? document);
  button.hidden = false;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(source.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection()?.selectAllChildren(source);
      button.textContent = "Selected; now copy it";
    }
  });
}

all("#filters").forEach(enableFilters);
all(".sortable > thead th:not(:empty), .sortable > .head > *").forEach(enableSorting);
all(".copy").forEach(enableCopying);
addEventListener("beforeprint", () => all(".more").forEach((details) => (details.open = true)));
