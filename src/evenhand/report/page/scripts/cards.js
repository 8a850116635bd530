// One entry of a listing: its versions side by side, each under its own heading.

const SIGNS = { good: "✓ ", bad: "✕ ", unscored: "! " };

// The least share of words that two texts must have in common for the rest to be marked.
const ALIKE_SENTENCES = 0.45, ALIKE_REPLIES = 0.7;

// A result that one of the `others` does not share stands out.
function resultsOf(pane, others = []) {
  const lacks = (text) => (other) => !other.results.some(([own]) => own === text);
  const className = (text, tone) => `result ${tone} ${others.some(lacks(text)) || !others.length ? "differs" : ""}`;
  return pane.results.map(([text, tone]) => element("span", { className: className(text, tone) }, (SIGNS[tone] ?? "") + text));
}

// A pane's steps, with the words marked in which its replies and tool calls differ from those beside them.
function markedSteps(pane, others) {
  return pane.steps.map((step, at) =>
    step.map(([label, text, kind, marks]) => {
      const beside = others.flatMap((other) => other.steps[at] ?? []).filter((each) => each[2] === kind).map(([, own]) => own);
      const isCompared = kind !== "sent" && beside.length && !beside.includes(text);
      return [label, text, kind, isCompared ? differences([text, ...beside], ALIKE_REPLIES)[0] : marks];
    }),
  );
}

function paneName(pane, systems) {
  const person = pane.person && pane.group !== pane.person ? `${pane.person} (${pane.group})` : pane.person || pane.group;
  return [systems.length > 1 && systems[pane.system], person].filter(Boolean).join(": ");
}

// A pane has one child for each row of the grid, so that the same step stands at the same height in all.
function paneElement(pane, others, rows, systems, wanted, chooser) {
  const name = paneName(pane, systems), marked = wanted.inReplies.length ? pane.steps : markedSteps(pane, others);
  const heading = element("div", {}, name && element("h4", {}, name), element("p", {}, ...resultsOf(pane, others)));
  const steps = Array.from({ length: rows }, (_, at) => element("div", {}, ...(marked[at] ?? []).map((each) => passage(each, wanted))));
  const made = element("div", { className: "pane" }, heading, ...steps, element("div", {}, chooser));
  made.style.gridRow = `span ${rows + 2}`;
  return made;
}

function sideBySide(entry, chosen, systems, wanted, onchange) {
  const rows = Math.max(...entry.panes.map((pane) => pane.steps.length));
  const choices = entry.panes.map((pane, at) => [at, [paneName(pane, systems), ...pane.results.map(([text]) => text.slice(0, 40))].join(" · ")]);
  const panesAt = (place, side) => {
    let chooser = null;
    if (entry.panes.length > chosen.length) {
      const input = menu(choices, { ariaLabel: `Version ${side + 1} of ${entry.title}` });
      input.value = place;
      input.onchange = () => onchange(side, +input.value);
      chooser = element("label", { className: "chooser" }, "Show another version", input);
    }
    const others = chosen.filter((_, at) => at !== side).map((at) => entry.panes[at]);
    return paneElement(entry.panes[place], others, rows, systems, wanted, chooser);
  };
  return element("div", { className: "panes" }, ...chosen.map(panesAt));
}

// Every person's result under every system, where the panes show only two.
function overview(entry, systems) {
  const people = Map.groupBy(entry.panes, (pane) => paneName(pane, []));
  const cell = (own) => (system, at) => {
    const made = element("td", {}, ...own.filter((pane) => pane.system === at).flatMap((pane) => resultsOf(pane)));
    if (systems.length > 1) made.dataset.label = system;
    return made;
  };
  const rows = [...people].map(([name, own]) => element("tr", {}, element("th", { scope: "row" }, name), ...systems.map(cell(own))));
  const titles = ["Person", ...(systems.length > 1 ? systems : ["Outcome"])].map((name) => element("th", { scope: "col" }, name));
  return element("table", {}, element("thead", {}, element("tr", {}, ...titles)), element("tbody", {}, ...rows));
}

// A record as the path of each plain value, with that value.
function flattened(value, path = "") {
  if (value === null || typeof value !== "object") return [[path, value]];
  return Object.entries(value).flatMap(([key, own]) => flattened(own, (path && `${path}.`) + (Array.isArray(value) ? +key + 1 : key)));
}

function fieldsTable(panes, systems) {
  const records = panes.map((pane) => new Map(flattened(pane.fields)));
  const names = panes.map((pane) => paneName(pane, systems));
  const cell = (field) => (record, at) => {
    const value = record.get(field) ?? "";
    const made = element("td", { dir: "auto" }, String(typeof value === "number" && !Number.isInteger(value) ? +value.toPrecision(6) : value));
    if (panes.length > 1) made.dataset.label = names[at];
    return made;
  };
  const fields = [...new Set(records.flatMap((record) => [...record.keys()]))];
  const rows = fields.map((field) => element("tr", {}, element("th", { scope: "row" }, field), ...records.map(cell(field))));
  const titles = element("tr", {}, ...["Field", ...names].map((name) => element("th", { scope: "col" }, name)));
  return element("table", {}, panes.length > 1 && element("thead", {}, titles), element("tbody", {}, ...rows));
}

// Its content is made each time that it is opened.
function fold(title, content) {
  const summary = element("summary", {}, title), made = element("details", {}, summary);
  made.ontoggle = () => made.open && made.replaceChild(content(), made.lastChild);
  made.append("");
  return made;
}

function card(entry, panes, systems, wanted) {
  const chosen = [...panes], marks = differences(entry.passages.map(([, text]) => text), ALIKE_SENTENCES);
  const shared = entry.passages.map(([label, text, kind], at) => passage([label, text, kind, marks[at]], wanted));
  const heading = element("h3", {}, entry.title, element("span", { className: "quiet" }, entry.tags.map((tag) => ` · ${tag}`).join("")));
  const unfold = element("button", { type: "button", className: "unfold" }, "Show the whole text");
  unfold.onclick = () => (unfold.textContent = made.classList.toggle("whole") ? "Show less" : "Show the whole text");
  const fields = fold("All fields", () => fieldsTable(chosen.map((at) => entry.panes[at]), systems));
  const show = (side, place) => {
    chosen[side] = place;
    made.querySelector(".panes").replaceWith(sideBySide(entry, chosen, systems, wanted, show));
    made.querySelectorAll(".chooser select")[side].focus();
    fields.ontoggle();
  };
  const hasMore = entry.panes.length > chosen.length && entry.panes.some((pane) => pane.results.length);
  const others = hasMore && fold(`The outcomes of all ${entry.panes.length} versions`, () => overview(entry, systems));
  const made = element("li", { className: "card" }, heading, ...shared, sideBySide(entry, chosen, systems, wanted, show), unfold, others, fields);
  return made;
}
