// @ts-check
// The page reads without this. It adds filters, sorting and the copy button, and never turns text into markup.
"use strict";

/** @type {(selector: string, within?: ParentNode) => any[]} */
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

/** @param {HTMLFormElement} form */
function enableFilters(form) {
  const [text, file, problems, shown] = all("input, select, output", form);
  const total = all(".call").length;
  const apply = () => {
    const words = text.value.trim().toLowerCase();
    /** @type {(element: HTMLElement) => boolean} */
    const mentions = (element) => !words || (element.textContent ?? "").toLowerCase().includes(words);
    let count = 0;
    for (const turn of all(".turn")) {
      const before = count;
      for (const call of all(".call", turn)) {
        const hasFile = !file.value || (call.dataset.files ?? "").split(" ").includes(file.value);
        call.hidden = !(hasFile && (!problems.checked || "problem" in call.dataset) && mentions(call));
        count += Number(!call.hidden);
      }
      const wasSaid = !file.value && !problems.checked && (!words || all(".said", turn).some(mentions));
      turn.hidden = count === before && !wasSaid;
    }
    for (const group of all(".group")) group.hidden = !group.querySelector(".call:not([hidden])");
    shown.value = count === total ? "" : `${count} of ${total} calls`;
  };
  form.hidden = false;
  form.addEventListener("input", apply);
  form.addEventListener("submit", (event) => event.preventDefault());

  /** A link opens its call, even one that the filters hide. @param {string} hash */
  const reveal = (hash) => {
    const target = document.getElementById(hash.slice(1));
    if (!target?.matches(".call, .turn")) return;
    if (target.closest("[hidden]")) {
      form.reset();
      apply();
    }
    target.setAttribute("open", "");
    target.scrollIntoView();
  };
  document.addEventListener("click", (event) => {
    const link = /** @type {Element} */ (event.target).closest("a");
    if (link) reveal(link.getAttribute("href") ?? "");
  });
  addEventListener("hashchange", () => reveal(location.hash));
  reveal(location.hash);
}

/** @param {HTMLTableCellElement} heading */
function enableSorting(heading) {
  const table = /** @type {HTMLTableElement} */ (heading.closest("table"));
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  button.addEventListener("click", () => {
    const sign = heading.ariaSort === "descending" ? 1 : -1;
    for (const other of all("th", table)) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    /** @type {(row: HTMLTableRowElement) => any} */
    const key = (row) => row.cells[heading.cellIndex].dataset.key ?? row.cells[heading.cellIndex].textContent;
    const collator = new Intl.Collator("en", { numeric: true });
    const rows = all("tbody tr", table);
    rows.sort((a, b) => sign * (key(a) - key(b) || collator.compare(key(a), key(b))));
    for (const row of rows) table.tBodies[0].append(row);
  });
}

/** @param {HTMLButtonElement} button */
function enableCopying(button) {
  const [message] = all("#prompt");
  button.hidden = false;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(message.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection()?.selectAllChildren(message);
      button.textContent = "Selected; now copy it";
    }
  });
}

all("#filters").forEach(enableFilters);
all(".sortable thead th").forEach(enableSorting);
all("#copy").forEach(enableCopying);
addEventListener("beforeprint", () => all(".more").forEach((details) => (details.open = true)));
