// Paper cannot be unfolded, so the figures are opened while the page is printed.

addEventListener("beforeprint", () => {
  const closed = [...document.querySelectorAll("details.printed:not([open])")];
  for (const each of closed) each.open = true;
  addEventListener("afterprint", () => closed.forEach((each) => (each.open = false)), { once: true });
});
