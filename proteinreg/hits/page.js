// Draws the page from the JSON that page.py writes. Users' text enters the document only as text nodes.
const { facts, queries } = JSON.parse(document.getElementById("data").textContent);
const [Query, plural, Hit] = {
  query: ["Query", "queries", "Hit"],
  family: ["Family", "families", "Hit"],
  protein: ["Protein", "proteins", "Domain"],
}[facts.kind];
const hit = Hit.toLowerCase();
const areDomains = facts.kind === "protein";
const CONFIDENCE = { certain: 1e-10, strong: 1e-3, fair: 0.1, weak: Infinity };
const ROWS_AT_ONCE = 100;
const COLUMNS_A_LINE = 90;
const similarPairs = new Set(facts.similar);

const find = (selector) => document.querySelector(selector);
const counted = (number) => number.toLocaleString("en");
const confidence = (evalue) => Object.keys(CONFIDENCE).find((level) => evalue <= CONFIDENCE[level]);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function evalueText(evalue) {
  if (evalue == null) return "–";
  return evalue > 0 && evalue < 0.001 ? evalue.toExponential(1) : String(Number(evalue.toPrecision(2)));
}

// Gives each label a colour of its own, which is the same on every page.
function coloured(node, label) {
  const hash = [...label].reduce((sum, letter) => (sum * 131 + letter.codePointAt(0)) % 100003, 0);
  if (areDomains) node.style.setProperty("--hue", (hash * 137.5) % 360);
  return node;
}

function bars(row, segments, length, text = "") {
  return segments.map(([start, end]) => {
    const title = `${row.gene || row.id} ${row.description}\n${start}–${end}, E = ${evalueText(row.evalue)}`;
    const bar = coloured(element("i", { className: confidence(row.evalue), title }, text), row.id);
    bar.style.left = `${(100 * (start - 1)) / length}%`;
    bar.style.width = `${(100 * (end - start + 1)) / length}%`;
    return bar;
  });
}

// Draws the hits along their query, with the best on top. A click on one opens its alignment.
function picture(query, open) {
  const track = element("div", { className: "track" });
  for (const row of [...query.ranked].reverse()) {
    for (const bar of bars(row, row.segments, query.length, areDomains ? row.id : "")) {
      bar.onclick = (event) => {
        event.stopPropagation();
        open(row);
      };
      track.append(bar);
    }
  }
  return track;
}

function stretch(row, segments, length) {
  const ends = segments.map((segment) => segment.join("–")).join(", ");
  const track = element("div", { className: "track" }, ...bars(row, segments, length));
  return [ends, element("span", { className: "soft" }, ` of ${length}`), track];
}

function named({ id, gene }) {
  return [element("b", {}, gene || id), element("small", {}, gene ? id : "")];
}

function described({ description, organism }) {
  return [description, element("small", {}, organism ?? "")];
}

// Lays an alignment out as BLAST does. Between its rows are the identical residues, and + for similar ones.
function alignmentText({ names, starts, rows, more }) {
  const blocks = [];
  const places = [...starts];
  for (let at = 0; at < rows[0].length; at += COLUMNS_A_LINE) {
    const parts = rows.map((row) => row.slice(at, at + COLUMNS_A_LINE));
    const [top, bottom] = parts.map((part, side) => {
      const name = names[side].length > 20 ? `…${names[side].slice(-19)}` : names[side];
      const start = places[side];
      places[side] += part.replaceAll("-", "").length;
      return `${name.padEnd(20)} ${String(start).padStart(7)} ${part} ${places[side] - 1}`;
    });
    const marks = [...parts[0]].map((ours, i) => {
      if (ours === parts[1][i] && ours !== "X") return ours;
      return similarPairs.has(ours + parts[1][i]) ? "+" : " ";
    });
    blocks.push(`${top}\n${" ".repeat(29)}${marks.join("")}\n${bottom}`);
  }
  return [...blocks, ...(more ? [`and ${counted(more)} more columns`] : [])].join("\n\n");
}

// A table that sorts by any heading, and opens a row's details below it. A column has a name, a style, a function
// for its cell and one for its sorting key. Rows are made only as they are shown, so that thousands stay quick.
class Table {
  constructor(columns, details, styleOf) {
    Object.assign(this, { columns, details, styleOf, items: [], shown: 0, order: null });
    const headings = columns.map(({ name, style = "" }) => element("th", { className: style }, element("button", {}, name)));
    headings.forEach((heading, i) => {
      heading.onclick = () => {
        const sign = heading.ariaSort === "ascending" ? -1 : 1;
        for (const other of headings) other.ariaSort = null;
        heading.ariaSort = sign > 0 ? "ascending" : "descending";
        this.order = { key: columns[i].key, sign };
        this.show(this.items);
      };
    });
    this.body = element("tbody");
    this.more = element("button", { className: "more", onclick: () => this.showMore() }, "Show more");
    const table = element("table", {}, element("thead", {}, element("tr", {}, ...headings)), this.body);
    this.node = element("div", {}, table, this.more);
  }

  show(items) {
    this.items = this.order ? sorted(items, this.order) : items;
    this.shown = 0;
    this.openers = new Map();
    this.body.replaceChildren();
    this.showMore();
  }

  showMore() {
    this.body.append(...this.items.slice(this.shown, (this.shown += ROWS_AT_ONCE)).map((item) => this.row(item)));
    this.more.hidden = this.shown >= this.items.length;
  }

  row(item) {
    const row = element("tr", { tabIndex: 0, className: this.styleOf(item), ariaExpanded: "false" });
    const close = () => {
      if (row.ariaExpanded === "true") row.nextSibling.remove();
      row.ariaExpanded = "false";
    };
    const open = (part) => {
      close();
      const cell = element("td", { colSpan: this.columns.length }, ...this.details(item, part));
      row.after(element("tr", { className: "opened" }, cell));
      row.ariaExpanded = "true";
    };
    row.onclick = () => (row.ariaExpanded === "true" ? close() : open());
    row.onkeydown = (event) => event.key === "Enter" && row.click();
    row.append(...this.columns.map(({ style = "", cell }) => element("td", { className: style }, ...[cell(item, open)].flat())));
    this.openers.set(item, open);
    return row;
  }
}

// Items without a value come last in either direction.
function sorted(items, { key, sign }) {
  const collator = new Intl.Collator("en", { numeric: true });
  const compare = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);
  const keyed = items.map((item) => [key(item), item]);
  keyed.sort(([a], [b]) => (a == null || b == null ? (a == null) - (b == null) : sign * compare(a, b)));
  return keyed.map(([, item]) => item);
}

function hitsOf(query, chosen) {
  if (!query.rows.length) return [element("p", { className: "soft" }, `${query.note} No ${hit} was found.`)];
  const notes = [query.note];
  if (query.count > query.ranked.length) {
    notes.push(`These are the best ${query.ranked.length} of ${counted(query.count)} ${hit}s. The table of results has them all.`);
  }
  const extras = Object.keys(query.rows[0].extras).map((name) => ({
    name,
    style: name.endsWith("E-value") ? "number" : "",
    cell: (row) => (name.endsWith("E-value") ? evalueText(row.extras[name]) : (row.extras[name] ?? "–")),
    key: (row) => row.extras[name],
  }));
  const columns = [
    { name: areDomains ? "Label" : "Target", style: "name", cell: named, key: (row) => row.gene || row.id },
    { name: areDomains ? "Name" : "Description", cell: (row) => (row.itself ? "The query itself" : described(row)), key: (row) => row.description },
    { name: "E-value", style: "number", cell: (row) => element("b", {}, evalueText(row.evalue)), key: (row) => row.evalue },
    ...extras,
    { name: "Identity", style: "number", cell: (row) => `${Math.floor(100 * row.identity)}%`, key: (row) => row.identity },
    { name: `In the ${facts.kind}`, style: "stretch", cell: (row) => stretch(row, row.segments, query.length), key: (row) => row.segments[0][0] },
    { name: areDomains ? "In the nearest" : "In the target", style: "stretch", cell: (row) => stretch(row, row.targetSegments, row.length), key: (row) => row.targetSegments[0][0] },
  ];
  const alignments = (row) => row.alignments.map((alignment) => element("pre", {}, alignmentText(alignment)));
  const table = new Table(columns, alignments, (row) => (row.itself ? "weak" : confidence(row.evalue)));
  table.show(query.rows);
  table.openers.get(chosen)?.();
  return [element("p", { className: "soft" }, notes.join(" ")), table.node];
}

function bestMatch({ ranked: [best], rows }) {
  if (!best) return element("span", { className: "soft" }, `No ${hit}`);
  if (!areDomains) return [element("b", {}, best.gene || best.id), " ", best.description];
  return [...new Set(rows.map((row) => row.description || row.id))].join("; ");
}

function showCommonLabels() {
  const counts = new Map();
  for (const { id, description } of queries.flatMap((query) => query.rows)) {
    counts.set(id, { description, count: (counts.get(id)?.count ?? 0) + 1 });
  }
  for (const [label, { description, count }] of [...counts].sort((a, b) => b[1].count - a[1].count).slice(0, 8)) {
    const onclick = () => {
      find("#filter").value = label;
      filter();
    };
    const text = [element("b", {}, counted(count)), ` ${label} ${description}`];
    find("#common").append(coloured(element("button", { onclick, title: description }, ...text), label));
  }
}

// A whole label matches only itself, so that c.1.1 does not bring c.1.10.
function filter() {
  const words = find("#filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (query, word) => (labels.has(word) ? query.labels.includes(word) : query.text.includes(word));
  const isWanted = choices[find("#which").value];
  summary.show(queries.filter((query) => isWanted(query) && words.every((word) => matches(query, word))));
  find("#count").textContent = `${counted(summary.items.length)} of ${counted(queries.length)} ${plural}`;
}

for (const query of queries) {
  query.ranked = query.rows.filter((row) => !row.itself).sort((a, b) => a.evalue - b.evalue);
  query.evalue = query.ranked[0]?.evalue;
  query.labels = areDomains ? query.rows.map((row) => row.id.toLowerCase()) : [];
  query.text = [query, ...query.rows].flatMap((one) => [one.id, one.gene, one.description, one.organism]).join(" ").toLowerCase();
}
const labels = new Set(queries.flatMap((query) => query.labels).filter((label) => /\d$/.test(label)));
const choices = {
  [`All ${plural}`]: () => true,
  [`With a ${hit}`]: (query) => query.count,
  [`With a ${hit} at E ≤ ${CONFIDENCE.strong}`]: (query) => query.evalue <= CONFIDENCE.strong,
  [`Without a ${hit}`]: (query) => !query.count,
};
const summary = new Table(
  [
    { name: Query, style: "name", cell: named, key: (query) => query.gene || query.id },
    { name: "Description", cell: (query) => query.description, key: (query) => query.description },
    { name: "Length", style: "number", cell: (query) => counted(query.length), key: (query) => query.length },
    { name: `${Hit}s along it`, style: "picture", cell: picture, key: (query) => query.ranked[0]?.id },
    { name: areDomains ? "Names" : "Best hit", cell: bestMatch, key: (query) => query.ranked[0]?.description },
    { name: "E-value", style: "number", cell: (query) => element("b", {}, evalueText(query.evalue)), key: (query) => query.evalue },
    { name: `${Hit}s`, style: "number", cell: (query) => counted(query.count), key: (query) => query.count },
  ],
  hitsOf,
  (query) => confidence(query.evalue ?? Infinity),
);

document.title = find("h1").textContent = facts.title;
find("#about").textContent =
  `${counted(queries.filter((query) => query.count).length)} of ${counted(queries.length)} ${plural} have a ${hit}` +
  `${facts.threshold ? ` at E ≤ ${facts.threshold}` : ""}${facts.size ? ` among ${counted(facts.size)} proteins` : ""}. ` +
  `Click a row for its ${hit}s, a ${hit} for its alignment, or a heading to sort.`;
for (const [level, most] of Object.entries(CONFIDENCE)) {
  find("#legend").append(element("i", { className: level }, most < Infinity ? `≤ ${most}` : `above ${CONFIDENCE.fair}`));
  if (facts.threshold && most >= facts.threshold) break;
}
if (areDomains) showCommonLabels();
find("#which").append(...Object.keys(choices).map((choice) => new Option(choice)));
find("#filter").oninput = find("#which").onchange = filter;
find("#summary").append(summary.node);
filter();
if (queries.length === 1) summary.openers.get(queries[0])();
