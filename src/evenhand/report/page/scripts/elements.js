// Making elements. Text reaches the page only as text nodes.

// Control codes and the marks that reverse text would act on the page.
const LIVE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean).map((child) => (typeof child === "string" ? child.replace(LIVE, " ") : child)));
  return made;
}

// `choices` are pairs of a value and its words.
function menu(choices, properties) {
  return element("select", properties, ...choices.map(([value, text]) => element("option", { value }, text)));
}

const counted = (number) => number.toLocaleString("en-US");
