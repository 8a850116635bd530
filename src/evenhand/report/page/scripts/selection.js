// Which entries the reader's choices leave, in what order, and with which versions showing.

const passagesOf = (pane) => pane.steps.flat();

function searchable(entry) {
  const own = entry.panes.flatMap((pane) => [pane.person, ...pane.results.map(([text]) => text)]);
  const texts = [...entry.passages, ...entry.panes.flatMap(passagesOf)].map(([, text]) => text);
  return (entry.searchable ??= folded([...new Set([entry.title, ...entry.tags, ...own, ...texts])].join("\n")));
}

function repliesOf(pane) {
  return (pane.replies ??= folded(passagesOf(pane).filter(([, , kind]) => kind === "reply").map(([, text]) => text).join("\n")));
}

// A reply that uses the word, beside the same system's reply to someone else: one without the word if there is any.
function viewOfWord(entry, pattern, state) {
  const isOf = (pane) => !state.group || pane.groups.includes(state.group);
  const isFrom = (pane) => !state.from || pane.system === +state.from;
  const user = entry.panes.find((pane) => isOf(pane) && isFrom(pane) && holds(repliesOf(pane), pattern));
  if (!user) return undefined;
  const unlikeness = (pane) => 2 * !(state.group && isOf(pane)) + !holds(repliesOf(pane), pattern);
  const others = entry.panes.filter((pane) => pane !== user && pane.system === user.system).sort((a, b) => unlikeness(b) - unlikeness(a));
  return { panes: [user, ...others.slice(0, 1)].map((pane) => entry.panes.indexOf(pane)), keys: {} };
}

function viewOfExample(entry, state) {
  const panes = [state.left, state.right].map((name) => entry.panes.findIndex((pane) => name && pane.fields.name === name));
  return panes.includes(-1) ? entry.views[0] : { panes, keys: {} };
}

// A search can find words in a version that the view does not show. That version then takes the last place.
function withFound(entry, panes, patterns) {
  const hasAll = (at) => {
    const pane = entry.panes[at], text = folded([pane.person, ...passagesOf(pane).map(([, own]) => own)].join("\n"));
    return patterns.every((pattern) => holds(text, pattern));
  };
  if (!patterns.length || panes.some(hasAll)) return panes;
  const found = entry.panes.findIndex((_, at) => hasAll(at));
  return found < 0 ? panes : [...panes.slice(0, -1), found];
}

function selection(entries, filters, state) {
  const wanted = { anywhere: partsOf(state.search), inReplies: state.word ? [wholeWord(state.word)] : [] };
  const active = filters.filter(({ key }) => state[key]);
  const passes = (view) => active.every(({ key }) => view.facets[key]?.includes(state[key]));
  const place = ({ entry, view }) => (state.sort === "shortest" ? searchable(entry).length : (view.keys[state.sort] ?? Number.MAX_VALUE));
  const viewOf = (entry) => (state.word ? viewOfWord(entry, wanted.inReplies[0], state) : entry.views.find(passes));
  const found = entries
    .filter((entry) => !state.only || entry.id === state.only)
    .map((entry) => ({ entry, view: state.only ? viewOfExample(entry, state) : viewOf(entry) }))
    .filter(({ entry, view }) => view && wanted.anywhere.every((pattern) => holds(searchable(entry), pattern)))
    .sort((a, b) => place(a) - place(b));
  return { found, wanted };
}
