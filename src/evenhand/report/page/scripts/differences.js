// Which words differ between texts that are nearly the same.

const MOST_COMPARED = 8;
const MOST_WORDS = 1000;
const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });

function wordsOf(text) {
  let end = 0;
  const pieces = Array.from(segmenter.segment(text), ({ segment }) => ({ segment, place: [end, (end += [...segment].length)] }));
  return pieces.filter(({ segment }) => segment.trim());
}

// The positions in `own` of a longest run of words that `other` has in the same order.
function sharedWords(own, other) {
  const same = (i, j) => own[i].segment === other[j].segment;
  const lengths = Array.from({ length: own.length + 1 }, () => new Uint16Array(other.length + 1));
  for (let i = own.length - 1; i >= 0; i--)
    for (let j = other.length - 1; j >= 0; j--)
      lengths[i][j] = same(i, j) ? lengths[i + 1][j + 1] + 1 : Math.max(lengths[i + 1][j], lengths[i][j + 1]);
  const kept = new Set();
  for (let i = 0, j = 0; i < own.length && j < other.length; ) {
    if (same(i, j)) kept.add(i++), j++;
    else if (lengths[i + 1][j] >= lengths[i][j + 1]) i++;
    else j++;
  }
  return kept;
}

// For each text, the places of the words that its nearest neighbour lacks. Texts that share too few words get none.
function differences(texts, leastLikeness) {
  const words = texts.map(wordsOf).map((own, at) => (at < MOST_COMPARED && own.length <= MOST_WORDS ? own : []));
  return words.map((own, index) => {
    let nearest = null, likeness = leastLikeness;
    words.forEach((other, at) => {
      if (texts[at] === texts[index]) return;
      const kept = sharedWords(own, other);
      const share = (2 * kept.size) / (own.length + other.length);
      if (share > likeness) (nearest = kept), (likeness = share);
    });
    return nearest ? own.filter((_, at) => !nearest.has(at)).map(({ place }) => place) : [];
  });
}
