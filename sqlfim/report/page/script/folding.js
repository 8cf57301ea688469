// Lets a search find "Crème d’été" from "creme d'ete".

const APOSTROPHES = /['‘’‛ʼʻ`´′＇]/g;
const ACCENTS = /[\u0300-\u036f]/g;
// Unicode does not take these letters apart into a plain one and an accent.
const PLAIN = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };

export function fold(text) {
  const bare = text.replace(APOSTROPHES, "").normalize("NFKD").replace(ACCENTS, "").toLowerCase();
  return bare.replace(/[ßæœøłđıς]/g, (letter) => PLAIN[letter]);
}

/** A test of whether some lists of items have, between them, every word of a search. */
export function matching(search) {
  const words = fold(search).split(/\s+/).filter(Boolean);
  const tests = words.map((word) => (items) => items.some((item) => item.searched.includes(word)));
  return (lists) => tests.every((hasWord) => lists.some(hasWord));
}
