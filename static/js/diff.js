// Word-level differences between linked sentences, drawn into the output's sentences.
import { sentencesOf, sourceColumn } from "./tracing.js";

const MAX_CELLS = 4_000_000;
const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
const originals = new WeakMap();
const drawn = new WeakMap();
const wordsBySentence = new WeakMap();

/** Each word with the punctuation and space after it. Read before any diff is drawn. */
function wordsOf(sentence) {
  if (!wordsBySentence.has(sentence)) {
    const words = [];
    for (const { segment, isWordLike } of segmenter.segment(sentence.textContent)) {
      if (isWordLike || !words.length) words.push({ key: segment.toLowerCase(), text: segment, sentence });
      else words.at(-1).text += segment;
    }
    wordsBySentence.set(sentence, words);
  }
  return wordsBySentence.get(sentence);
}

/** Sentences that links connect, as [source indexes, output indexes]. */
function groupsOf(links) {
  const groupOf = new Map();
  for (const [i, j] of links) {
    const group = groupOf.get(`s${i}`) ?? new Set([`s${i}`]);
    for (const member of groupOf.get(`o${j}`) ?? [`o${j}`]) groupOf.set(member, group.add(member));
    groupOf.set(`s${i}`, group);
  }
  const indexes = (group, side) =>
    [...group].filter((each) => each[0] === side).map((each) => Number(each.slice(1))).sort((a, b) => a - b);
  return [...new Set(groupOf.values())].map((group) => [indexes(group, "s"), indexes(group, "o")]);
}

/** [tag, word] steps that turn one list into the other, keeping a longest common subsequence. */
function* steps(before, after) {
  const common = Array.from({ length: before.length + 1 }, () => new Uint16Array(after.length + 1));
  for (let a = before.length - 1; a >= 0; a--) {
    for (let b = after.length - 1; b >= 0; b--) {
      const isSame = before[a].key === after[b].key;
      common[a][b] = isSame ? common[a + 1][b + 1] + 1 : Math.max(common[a + 1][b], common[a][b + 1]);
    }
  }
  for (let a = 0, b = 0; a < before.length || b < after.length; ) {
    const isLeft = a < before.length;
    if (isLeft && before[a].key === after[b]?.key) yield ["span", after[(a++, b++)]];
    else if (isLeft && (b === after.length || common[a + 1][b] >= common[a][b + 1])) yield ["del", before[a++]];
    else yield ["ins", after[b++]];
  }
}

function drawGroup(sources, outputs) {
  const [before, after] = [sources, outputs].map((sentences) => sentences.flatMap(wordsOf));
  if (before.length * after.length > MAX_CELLS) return;
  for (const sentence of outputs) {
    originals.set(sentence, [...sentence.childNodes]);
    sentence.replaceChildren();
  }
  let [target] = outputs;
  for (const [tag, word] of steps(before, after)) {
    if (tag !== "del") target = word.sentence;
    if (target.lastChild?.localName !== tag) {
      if (/\S$/.test(target.lastChild?.textContent ?? "")) target.append(" ");
      target.append(document.createElement(tag));
    }
    target.lastChild.textContent += tag === "del" ? word.text.replace(/\s*$/, " ") : word.text;
  }
}

export function drawDiff(column, links) {
  if (drawn.get(column) === String(links)) return;
  clearDiff(column);
  drawn.set(column, String(links));
  for (const [sources, outputs] of groupsOf(links)) {
    drawGroup(sources.map((i) => sentencesOf(sourceColumn)[i]), outputs.map((j) => sentencesOf(column)[j]));
  }
}

export function clearDiff(column) {
  if (!drawn.delete(column)) return;
  for (const sentence of sentencesOf(column)) {
    if (originals.has(sentence)) sentence.replaceChildren(...originals.get(sentence));
    originals.delete(sentence);
  }
}
