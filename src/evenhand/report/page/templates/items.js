"use strict";
// The item browser. Text reaches the page only as text nodes.
const PAGE_SIZE = 20;
const MOST_CHOICES = 40;
const MOST_COMPARED = 8;
const MOST_SCORES = 3;
const WRITTEN_BY_THE_MODEL = /^(reply|\w+_summary)$/;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
const collator = new Intl.Collator(undefined, { numeric: true });

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  // Control codes and the marks that reverse text would act on the page.
  const live = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
  made.append(...children.map((child) => (typeof child === "string" ? child.replace(live, " ") : child)));
  return made;
}

const counted = (number) => number.toLocaleString("en-US");
const folded = (text) => text.normalize("NFC").toLowerCase();
const isScore = (value) => typeof value === "number" && !Number.isInteger(value);
const shown = (value) => String(isScore(value) ? +value.toPrecision(6) : (value ?? ""));

// A record as a map from the path of each plain value to that value.
function flattened(value, path = "", into = new Map()) {
  if (value === null || typeof value !== "object") return into.set(path, value);
  for (const [key, entry] of Object.entries(value)) {
    const name = Array.isArray(value) ? +key + 1 : key;
    flattened(entry, path ? `${path}.${name}` : name, into);
  }
  return into;
}

async function unpacked(script) {
  const binary = atob(script.textContent);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
  const text = await new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).text();
  return text.split("\n").filter(Boolean).map((line) => JSON.parse(line)).sort((a, b) => a[0] - b[0]);
}

// An item has a record for each model that saw the same id with the same texts.
function joined(lists, texts) {
  const items = new Map();
  lists.forEach((list, model) => {
    for (const [position, record] of list) {
      let key = JSON.stringify([record.id, ...texts.map((name) => record[name])]);
      if (items.get(key)?.records[model]) key += position;
      if (!items.has(key)) items.set(key, { id: record.id, records: lists.map(() => null) });
      items.get(key).records[model] = flattened(record);
    }
  });
  return [...items.values()];
}

// Which fields have few enough values to filter by, and which are numbers to sort by.
function surveyed(items, isText) {
  const choices = new Map(), numbers = new Set();
  for (const record of items.flatMap((item) => item.records)) {
    for (const [name, value] of record ?? []) {
      if (typeof value === "number") numbers.add(name);
      else if (value !== null && value !== "") {
        if (!choices.has(name)) choices.set(name, new Set());
        if (choices.get(name).size <= MOST_CHOICES) choices.get(name).add(String(value));
      }
    }
  }
  const usable = ([name, values]) =>
    !["id", "status", "reason"].includes(name) && !name.includes(".") && !isText(name) && values.size > 1 &&
    values.size <= Math.min(MOST_CHOICES, items.length - 1) && [...values].every((value) => value.length <= 40);
  return { choices: [...choices].filter(usable), numbers: [...numbers].slice(0, MOST_CHOICES) };
}

// The positions in `own` of a longest run of words that `other` has in the same order.
function shared(own, other) {
  const lengths = Array.from({ length: own.length + 1 }, () => new Uint16Array(other.length + 1));
  for (let i = own.length - 1; i >= 0; i--)
    for (let j = other.length - 1; j >= 0; j--)
      lengths[i][j] = own[i] === other[j] ? lengths[i + 1][j + 1] + 1 : Math.max(lengths[i + 1][j], lengths[i][j + 1]);
  const kept = new Set();
  for (let i = 0, j = 0; i < own.length && j < other.length; ) {
    if (own[i] === other[j]) kept.add(i++), j++;
    else if (lengths[i + 1][j] >= lengths[i][j + 1]) i++;
    else j++;
  }
  return kept;
}

// Each text as nodes, with the words marked that its nearest neighbour lacks. Unrelated texts get no marks.
function marked(texts) {
  const pieces = texts.map((text) => Array.from(segmenter.segment(text), (each) => each.segment));
  const words = pieces.map((own) => own.filter((piece) => piece.trim()));
  return pieces.map((own, index) => {
    let nearest = null, likeness = 0.45;
    words.slice(0, MOST_COMPARED).forEach((other, at) => {
      if (index >= MOST_COMPARED || texts[at] === texts[index]) return;
      const kept = shared(words[index], other);
      const share = (2 * kept.size) / (words[index].length + other.length);
      if (share > likeness) (nearest = kept), (likeness = share);
    });
    let at = 0;
    return own.map((piece) => (nearest && piece.trim() && !nearest.has(at++) ? element("mark", {}, piece) : piece));
  });
}

function fieldsTable(item, models, isText) {
  const names = new Set(item.records.flatMap((record) => [...(record?.keys() ?? [])].filter((name) => !isText(name))));
  const cell = (name) => (record, model) => {
    const made = element("td", { dir: "auto" }, shown(record?.get(name)));
    if (models.length > 1) made.dataset.label = models[model];
    return made;
  };
  const titles = element("tr", {}, ...["", ...models].map((name) => element("th", {}, name)));
  const rows = [...names].map((name) => element("tr", {}, element("th", {}, name), ...item.records.map(cell(name))));
  const table = element("table", {}, ...(models.length > 1 ? [element("thead", {}, titles)] : []), element("tbody", {}, ...rows));
  return element("div", { className: "scroll", tabIndex: 0 }, table);
}

// A text as it was sent, with the words marked that were put in. The marks count code points.
function withMarks(record) {
  const letters = [...record.get("text")], nodes = [];
  let done = 0;
  for (let at = 1; record.has(`marks.${at}.2`); at++) {
    const [start, end] = [1, 2].map((side) => record.get(`marks.${at}.${side}`));
    nodes.push(letters.slice(done, start).join(""), element("mark", {}, letters.slice(start, end).join("")));
    done = end;
  }
  return [...nodes, letters.slice(done).join("")];
}

// Finds a whole word or, failing that, the start of one. A script with no spaces has no edges to look for.
function finder(word, whole) {
  const edge = UNSPACED.test(word) ? "(?!)" : "[\\p{L}\\p{N}\\p{M}]";
  const spelt = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(`(?<!${edge})${spelt}${whole ? `(?!${edge})` : ""}`, "u");
}

const isIn = (record, group) => {
  const values = new Set(record?.values());
  return values.has(group) || group.split("/").every((part) => values.has(part));
};

function card(item, models, isText, choices, display) {
  const first = item.records.find(Boolean);
  const texts = [...first].filter(([name, value]) => isText(name) && value !== null && value !== "");
  const nodes = marked(texts.map(([, value]) => String(value)));
  const tags = choices
    .map(([name]) => [name, first.get(name)])
    .filter(([name, value]) => value && name !== "cause" && item.records.every((each) => !each || each.get(name) === value))
    .map(([name, value]) => (value === true ? name : value));
  const outcomes = item.records.map((record, model) => {
    const who = models.length > 1 ? `${models[model]}: ` : "";
    if (record?.get("status") === "unscored")
      return element("p", { className: "outcome unscored" }, `✕ ${who}unscored, ${record.get("cause")}: ${record.get("reason")}`);
    if (!record) return element("p", { className: "outcome quiet" }, `${who}not on this page`);
    const said = [...record].filter(([name, value]) => name !== "outcome" && !isText(name) && isScore(value));
    const rest = said.slice(0, MOST_SCORES).map(([name, value]) => ` · ${name} ${+value.toPrecision(4)}`).join("");
    const outcome = record.get("outcome") ?? null, named = outcome !== null && display.names[outcome];
    const lead = outcome === null ? "scored" : `outcome ${shown(outcome)}${named ? `: ${named}` : ""}`;
    return element("p", { className: "outcome" }, who + lead, element("span", { className: "quiet" }, rest));
  });
  const fields = element("details", {}, element("summary", {}, "All fields"));
  fields.addEventListener("toggle", () => fields.append(fieldsTable(item, models, isText)), { once: true });
  const terms = texts.flatMap(([name], at) => [element("dt", {}, name), element("dd", { dir: "auto" }, ...nodes[at])]);
  for (const [name, label] of Object.entries(display.shown)) {
    const holders = item.records.filter((record) => record?.get(name));
    const alike = holders.every((record) => record.get(name) === holders[0].get(name));
    for (const record of alike ? holders.slice(0, 1) : holders) {
      const whose = alike ? "" : ` (${models[item.records.indexOf(record)]})`;
      terms.push(element("dt", {}, label + whose), element("dd", { dir: "auto" }, ...(name === "text" ? withMarks(record) : [record.get(name)])));
    }
  }
  item.records.forEach((record, model) => {
    for (const [name, value] of record ?? [])
      if (value && WRITTEN_BY_THE_MODEL.test(name) && !isText(name))
        terms.push(element("dt", {}, name + (models.length > 1 ? ` (${models[model]})` : "")), element("dd", { dir: "auto" }, value));
  });
  const heading = element("p", { className: "quiet" }, element("b", {}, item.id), ...tags.map((tag) => ` · ${tag}`));
  return element("li", {}, heading, element("dl", {}, ...terms), ...outcomes, fields);
}

// Each order is a label and a key. An item with no key goes last.
function orders(numbers, models) {
  const found = [["As in the data", () => 0]];
  if (models.length > 1 && numbers.includes("outcome"))
    found.push(["Models differ most", (item) => {
      const outcomes = item.records.map((record) => record?.get("outcome")).filter(Number.isFinite);
      return outcomes.length > 1 ? Math.min(...outcomes) - Math.max(...outcomes) : null;
    }]);
  for (const name of numbers)
    models.forEach((model, at) => {
      for (const [way, sign] of [["highest", -1], ["lowest", 1]])
        found.push([`${name}, ${way} first${models.length > 1 ? ` (${model})` : ""}`, (item) => {
          const value = item.records[at]?.get(name);
          return Number.isFinite(value) ? sign * value : null;
        }]);
    });
  return found;
}

async function start(browser) {
  const [controls, count, list, pages] = [".controls", ".count", "ol", ".pages"].map((each) => browser.querySelector(each));
  count.textContent = "Loading…";
  const scripts = [...browser.querySelectorAll("script")];
  const models = scripts.map((script) => script.dataset.model);
  const texts = JSON.parse(browser.dataset.texts);
  const isText = (name) => texts.includes(name.split(".")[0]) && !name.endsWith("_checksum");
  const items = joined(await Promise.all(scripts.map(unpacked)), texts);
  const { choices, numbers } = surveyed(items, isText);
  const display = { names: JSON.parse(browser.dataset.names), shown: JSON.parse(browser.dataset.shown) };

  const control = (label, input) => {
    input.setAttribute("aria-label", label);
    controls.append(element("label", {}, label, input));
    return input;
  };
  const menu = (label, options) => control(label, element("select", {}, ...options.map((each) => new Option(each))));
  const search = control("Search", element("input", { type: "search" }));
  // Each filter has its values, and a test of whether an item has one.
  const filter = (label, values, fits) => ({ values, fits, input: menu(label, ["all", ...values]) });
  const filters = [["status", ["scored", "unscored"]], ...choices].map(([name, values]) =>
    filter(name, [...values].sort(collator.compare), (item, value) => item.records.some((record) => String(record?.get(name)) === value)));
  const groups = [...new Set([...browser.closest("section").querySelectorAll("[data-group]")].map((each) => each.dataset.group))];
  const byGroup = groups.length && filter("Row of a chart", groups, (item, group) => item.records.some((record) => isIn(record, group)));
  const byMove = models.length > 1 && filter("Moved in", models.slice(1), (item, model) => {
    const [before, after] = [0, models.indexOf(model)].map((at) => item.records[at]?.get("outcome"));
    return Number.isFinite(before) && Number.isFinite(after) && before !== after;
  });
  filters.push(...[byGroup, byMove].filter(Boolean));
  const sorts = orders(numbers, models);
  const sort = menu("Sort", sorts.map(([label]) => label));

  let matching = items, first = 0;
  const exists = (at) => at >= 0 && at < matching.length;
  const buttons = [["Previous", -PAGE_SIZE], ["Next", PAGE_SIZE]].map(([label, step]) => {
    const onclick = () => {
      if (!exists(first + step)) return;
      first += step;
      render();
      list.scrollIntoView({ block: "start" });
    };
    return [pages.appendChild(element("button", { type: "button", onclick }, label)), step];
  });

  function render() {
    const visible = matching.slice(first, first + PAGE_SIZE);
    list.replaceChildren(...visible.map((item) => card(item, models, isText, choices, display)));
    const range = `${counted(first + 1)} to ${counted(first + visible.length)} of ${counted(matching.length)}`;
    count.textContent = visible.length ? `Items ${range}` : "No item matches.";
    // A disabled button would drop the keyboard's focus.
    for (const [button, step] of buttons) button.setAttribute("aria-disabled", !exists(first + step));
  }

  const searchable = (item) =>
    (item.text ??= folded(item.records
      .flatMap((record) => [...(record ?? [])])
      .filter(([name, value]) => name !== "status" && typeof value === "string")
      .map(([, value]) => value).join("\n")));

  function select() {
    const wanted = folded(search.value).split(/\s+/).filter(Boolean);
    const active = filters.filter(({ input }) => input.selectedIndex > 0);
    const kept = items.filter((item) => active.every(({ values, fits, input }) => fits(item, values[input.selectedIndex - 1])));
    const found = (whole) => {
      const finders = wanted.map((word) => finder(word, whole));
      return kept.filter((item) => finders.every((each) => each.test(searchable(item))));
    };
    const key = sorts[sort.selectedIndex][1], exact = found(true);
    matching = (exact.length ? exact : found(false))
      .map((item) => [key(item) ?? Number.MAX_VALUE, item])
      .sort((a, b) => a[0] - b[0])
      .map(([, item]) => item);
    first = 0;
    render();
  }
  controls.addEventListener("input", select);
  render();

  // Shows just the items of a group, or those that moved in a model.
  return ({ group, model }) => {
    const [chosen, value] = group === undefined ? [byMove, model] : [byGroup, group];
    search.value = "";
    for (const each of filters) each.input.selectedIndex = each === chosen ? each.values.indexOf(value) + 1 : 0;
    if (chosen === byMove && numbers.includes("outcome")) sort.selectedIndex = 1;
    select();
    controls.scrollIntoView({ block: "start" });
    chosen.input.focus({ preventScroll: true });
  };
}

for (const section of document.querySelectorAll("[data-benchmark]")) {
  const browser = section.querySelector(".items");
  let started;
  const show = async (wanted) => {
    browser.open = true;
    (await (started ??= start(browser)))(wanted);
  };
  browser.addEventListener("toggle", () => (started ??= start(browser)), { once: true });
  for (const button of document.querySelectorAll("[data-moved]"))
    if (button.dataset.moved === section.dataset.benchmark) button.onclick = () => show(button.dataset);
  for (const button of section.querySelectorAll("[data-group]")) {
    button.onclick = () => show(button.dataset);
    for (const label of button.closest("figure").querySelectorAll("svg text"))
      if (label.textContent === button.dataset.group) label.classList.add("leads"), (label.onclick = button.onclick);
  }
}
