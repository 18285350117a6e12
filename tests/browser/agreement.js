// @ts-check
// Runs in a page, uses its controls, and lists each way in which the page contradicts itself.

/** @type {(selector: string, within?: ParentNode) => any[]} */
const each = (selector, within = document) => [...within.querySelectorAll(selector)];

/** The figure that a text such as `≥$1.20` or `calls 3-4: $0.10` ends in, or else starts with. @param {string} text */
const figure = (text) => (text.includes("<$") ? 0 : Number((text.match(/\$([\d.]+)/) ?? text.match(/(\d+)/))?.[1] ?? 0));

/** @type {(texts: string[]) => number} */
const sum = (texts) => texts.map(figure).reduce((a, b) => a + b, 0);

/** @param {string} name */
const tile = (name) => each(".tiles dt").find((it) => it.textContent === name)?.nextSibling.textContent ?? "";

/** `rounded` is how many of the parts were each rounded to a cent. @type {(name: string, parts: number, total: number, rounded?: number) => string[]} */
const unequal = (name, parts, total, rounded = 0) => (Math.abs(parts - total) > 0.005 * rounded + 1e-6 ? [`${name}: ${parts}, not ${total}`] : []);

function faultsOfARun() {
  const faults = unequal("calls", each(".call").length, figure(tile("Calls")));
  const columns = each("#costs .column > title, #rest").map((it) => it.textContent).filter((it) => it.includes("$"));
  if (columns.length) faults.push(...unequal("cost", sum(columns), figure(tile("Cost")), columns.length + 2));

  each("#problems")[0].click();
  for (const finding of each(".findings li")) {
    const name = each("b", finding)[0].textContent;
    const place = document.getElementById(each("a", finding)[0]?.hash.slice(1));
    const isShown = place && !place.closest("[hidden]") && each(".found, mark", place).some((it) => it.textContent.includes(name));
    if (!isShown && each(".turn").length) faults.push(`${name} does not survive "What went wrong"`);
  }
  each("#problems")[0].click();

  const [select] = each("[name=file]");
  for (const file of each(".file")) {
    select.value = file.dataset.choice;
    select.dispatchEvent(new Event("input", { bubbles: true }));
    for (const link of each(".inside a", file)) {
      if (!select.value || each(link.hash)[0].closest("[hidden]")) faults.push(`${link.hash} does not survive the filter of ${each(".paths", file)[0].textContent}`);
    }
  }
  return faults;
}

function faultsOfAHistory() {
  /** The cells under a heading, in the table whose first heading is `first`. @type {(first: string, heading: string) => string[]} */
  const column = (first, heading) => {
    const table = each("#tables table").find((it) => it.rows[0].cells[0].textContent.startsWith(first));
    const at = each("th", table).findIndex((it) => it.textContent === heading);
    return each("tbody tr", table).map((row) => row.cells[at].textContent);
  };
  /** @param {string} words */
  const line = (words) => figure(each(".line").find((it) => it.textContent.includes(words))?.textContent ?? "");
  const runs = each(".run");
  const failedEdits = column("kind", "cost")[column("kind", "kind").indexOf("edits that failed")] ?? "";
  const period = each("#tables th").find((it) => /^(week|month)/.test(it.textContent)).textContent;
  const faults = [
    ...unequal("runs", runs.length, figure(document.title)),
    ...unequal("kinds of waste", sum(column("kind", "cost")), line("on failed or repeated")),
    ...unequal("cost of the causes", sum(column("cause", "cost")), figure(failedEdits)),
    ...unequal("edits of the causes", sum(column("cause", "edits")), figure(tile("Edits failed"))),
    ...unequal("runs of the periods", sum(column(period, "runs")) + line("with no date"), runs.length),
  ];
  for (const group of ["project", "model"]) {
    const costs = column(group, "cost");
    faults.push(...unequal(`runs by ${group}`, sum(column(group, "runs")), runs.length));
    faults.push(...unequal(`cost by ${group}`, sum(costs), figure(tile("Cost")), costs.length + 1));
  }
  for (const link of each("[data-filter]")) {
    link.click();
    const listed = runs.filter((it) => !it.hidden).length;
    faults.push(...unequal(link.dataset.filter, listed, figure(link.closest("td").nextSibling.textContent)));
  }
  return faults;
}
