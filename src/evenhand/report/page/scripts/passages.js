// A text with its marks. A long one is folded to the parts that are marked.

const LONGEST_WHOLE = 420;
const CONTEXT = 110;
const SHORTEST_FOLD = 60;
const MOST_EXCERPTS = 3;

// `wanted` has the patterns that were searched for anywhere, and those that count only in replies.
function passage([label, text, kind, marks], wanted) {
  const letters = [...text];
  const found = placesOf(kind === "reply" ? [...wanted.anywhere, ...wanted.inReplies] : wanted.anywhere, letters);
  const styles = letters.map(() => "");
  for (const [start, end] of marks) styles.fill("changed", start, end);
  for (const [start, end] of found) styles.fill("found", start, end);
  const seen = inSight(letters, [...found, ...marks]);

  const body = element("p", { className: "text", dir: "auto" });
  for (let start = 0, end = 1; start < letters.length; start = end++) {
    while (end < letters.length && styles[end] === styles[start] && seen[end] === seen[start]) end++;
    const piece = element(styles[start] ? "mark" : "span", { className: styles[start] }, letters.slice(start, end).join(""));
    if (!seen[start] && seen[start - 1] !== false) body.append(element("span", { className: "gap" }, " […] "));
    piece.classList.toggle("folded", !seen[start]);
    body.append(piece);
  }
  return element("div", { className: `passage ${kind}` }, element("p", { className: "label" }, label), body);
}

// Whether each letter is shown while the text is folded.
function inSight(letters, places) {
  const seen = letters.map(() => letters.length <= LONGEST_WHOLE);
  const edge = (at, step) => {
    for (let tries = 0; tries < 20 && letters[at]?.trim(); tries++) at += step;
    return Math.max(at, 0);
  };
  const excerpts = places.length ? places.slice(0, MOST_EXCERPTS) : [[0, LONGEST_WHOLE - CONTEXT]];
  for (const [start, end] of excerpts) seen.fill(true, edge(start - CONTEXT, -1), edge(end + CONTEXT, 1));
  for (let start = seen.indexOf(false); start >= 0; ) {
    const next = seen.indexOf(true, start), end = next < 0 ? seen.length : next;
    if (end - start < SHORTEST_FOLD) seen.fill(true, start, end);
    start = seen.indexOf(false, end);
  }
  return seen;
}
