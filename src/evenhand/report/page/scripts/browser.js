// A listing's controls and its pages of cards.

const PAGE_SIZE = 10;
// The choices that only a link makes: a word in the replies from one system, or only two versions of one input.
const NOT_NARROWED = { word: "", from: "", only: "", left: "", right: "" };

async function unpacked(script) {
  const bytes = Uint8Array.from(atob(script.textContent), (letter) => letter.charCodeAt(0));
  const text = await new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).text();
  const lines = text.split("\n").filter(Boolean).map((line) => JSON.parse(line));
  return lines.sort((a, b) => a[0] - b[0]).map(([, own, views]) => ({ ...own, views }));
}

// Gives the function that shows a set of choices.
async function startBrowser(browser) {
  const [controls, count, list, pages] = [".controls", ".count", "ol", ".pages"].map((each) => browser.querySelector(each));
  count.textContent = "Loading…";
  const { noun, systems, filters, orders } = JSON.parse(browser.dataset.listing);
  const entries = await unpacked(browser.querySelector("script"));
  const sorting = { key: "sort", label: "Sort", choices: [["", "As in the data"], ...Object.entries(orders), ["shortest", "Shortest text first"]], default: "" };
  const menus = [...filters, sorting];
  const defaults = { search: "", ...NOT_NARROWED, page: "1", ...Object.fromEntries(menus.map((each) => [each.key, each.default])) };
  let state = defaults, isTyping = false, lastPage = 1;

  function choose(changes, isNew = true) {
    show({ ...state, page: "1", ...changes });
    writeAddress(browser.dataset.name, Object.fromEntries(Object.entries(state).filter(([key, value]) => value !== defaults[key])), isNew);
  }

  const inputs = { search: element("input", { type: "search" }) };
  // A word that is typed is one step for Back, and not one for each letter.
  inputs.search.oninput = () => (choose({ search: inputs.search.value }, !isTyping), (isTyping = true));
  const keepsNarrowed = (key) => state.word && (key === "group" || key === "sort");
  for (const { key, choices } of menus) {
    inputs[key] = menu(choices, {});
    inputs[key].onchange = () => choose({ [key]: inputs[key].value, ...(!keepsNarrowed(key) && NOT_NARROWED) });
  }
  for (const { key, label } of [{ key: "search", label: "Search" }, ...menus]) {
    inputs[key].ariaLabel = label;
    controls.append(element("label", { className: key === "show" || key === "search" ? "broad" : "" }, label, inputs[key]));
  }
  const widen = element("button", { type: "button" }, "Show the others too");
  widen.onclick = () => (choose(NOT_NARROWED), inputs.search.focus());
  const narrowed = controls.appendChild(element("p", { className: "narrowed" }));

  const exists = (page) => page >= 1 && page <= lastPage;
  const buttons = [["Previous", -1], ["Next", 1]].map(([label, step]) => {
    const onclick = () => {
      if (!exists(+state.page + step)) return;
      choose({ page: String(+state.page + step) });
      list.scrollIntoView({ block: "start" });
    };
    return [pages.appendChild(element("button", { type: "button", onclick }, label)), step];
  });

  function show(given) {
    isTyping = false;
    state = Object.fromEntries(Object.entries(defaults).map(([key, value]) => [key, given[key] ?? value]));
    for (const { key, choices } of menus) if (!choices.some(([value]) => value === state[key])) state[key] = defaults[key];
    for (const [key, input] of Object.entries(inputs)) if (input.value !== state[key]) input.value = state[key];
    const only = state.only ? "Only the example is shown. " : state.word && `Only replies that use the word “${state.word}” are shown. `;
    narrowed.replaceChildren(...(only ? [element("span", {}, only), widen] : []));

    const { found, wanted } = selection(entries, filters, state);
    lastPage = Math.ceil(found.length / PAGE_SIZE);
    if (!Number.isInteger(+state.page) || !exists(+state.page)) state.page = "1";
    const first = (state.page - 1) * PAGE_SIZE, visible = found.slice(first, first + PAGE_SIZE);
    list.replaceChildren(...visible.map(({ entry, view }) => card(entry, withFound(entry, view.panes, wanted.anywhere), systems, wanted)));
    const range = `${counted(first + 1)} to ${counted(first + visible.length)} of ${counted(found.length)}`;
    count.textContent = visible.length ? `${noun[0].toUpperCase()}${noun.slice(1)} ${range}` : `No ${noun} match.`;
    // A disabled button would drop the keyboard's focus.
    for (const [button, step] of buttons) button.ariaDisabled = !exists(+state.page + step);
  }
  return show;
}
