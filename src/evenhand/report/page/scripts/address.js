// The reader's choices live in the page's address, so that Back, a reload and a shared link all keep them.

// The choices for the browser of this name, or null where the address is about something else.
function readAddress(name) {
  const given = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  return given.in === name ? given : null;
}

// `isNew` makes a step that Back undoes.
function writeAddress(name, choices, isNew) {
  const address = `#${new URLSearchParams({ in: name, ...choices })}`;
  if (address !== location.hash) history[isNew ? "pushState" : "replaceState"](history.state, "", address);
}

// That the reader went past a warning is kept with the visit and not in the address, so a shared link warns again.
const wasOpened = (name) => Boolean(history.state?.[name]);
const rememberOpened = (name) => history.replaceState({ ...history.state, [name]: true }, "");
