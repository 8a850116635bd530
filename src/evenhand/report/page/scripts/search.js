// Finding text, whatever its case, its accents and its kind of quote or dash.

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const LETTER = "[\\p{L}\\p{N}\\p{M}]";

function folded(text) {
  return text
    .toLowerCase()
    .normalize("NFKD")
    .replace(/[\u0300-\u036f\u00ad]/g, "")
    .replace(/[\p{Quotation_Mark}`ʼ′]/gu, "'")
    .replace(/\p{Dash}/gu, "-")
    .replaceAll("ς", "σ");
}

const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

// What was typed, as patterns that must all be found. Words in double quotes must stand together.
function partsOf(query) {
  const terms = [...query.matchAll(/["“„«]([^"“”»]+)["“”»]|\S+/g)].map((found) => folded(found[1] ?? found[0]).trim());
  return terms.filter(Boolean).map((term) => new RegExp(escaped(term).replace(/\s+/g, "\\s+"), "gu"));
}

// A script with no spaces has no edges to look for.
function wholeWord(word) {
  const spelt = escaped(folded(word));
  return new RegExp(UNSPACED.test(word) ? spelt : `(?<!${LETTER})${spelt}(?!${LETTER})`, "gu");
}

const holds = (foldedText, pattern) => foldedText.search(pattern) >= 0;

// Where the patterns are found, in code points of the text as it was written.
function placesOf(patterns, letters) {
  if (!patterns.length) return [];
  const pieces = letters.map((letter) => (letter < "\x80" && letter > "`" ? letter : folded(letter)));
  const origins = pieces.flatMap((piece, at) => Array(piece.length).fill(at));
  const whole = pieces.join("");
  return patterns.flatMap((pattern) =>
    [...whole.matchAll(pattern)].map((found) => {
      const end = found.index + found[0].length;
      return [origins[found.index], Math.max(origins[end - 1] + 1, origins[end] ?? letters.length)];
    }),
  );
}
