// Writing queries.

/** A query for one tag. */
export const quoted = (word) =>
  /^[\p{L}\p{M}\p{N}]+$/u.test(word) && !["or", "not", "without"].includes(word)
    ? word
    : `"${word.replace(/["“”»\\]/g, "\\$&")}"`;

/** Where the tag that is being typed at the end may start, since a tag can have several parts. */
export function starts(text) {
  const quotes = [...text.matchAll(/\\.|"/g)].filter((found) => found[0] === '"');
  if (quotes.length % 2) return [quotes.at(-1).index];
  if (/(^|[\s,"-])$/.test(text)) return [];
  const after = quotes.at(-1)?.index ?? -1;
  const all = [...text.matchAll(/(?<=^|[\s,])-?(?=[^\s,"])/g)].map((found) => found.index + found[0].length);
  return all.filter((start) => start > after).slice(-2);
}

/** The query with one more word that every hit must match. */
export const narrowed = (query, word) =>
  query
    .trim()
    .split(/\s+or\s+(?=(?:[^"]*"[^"]*")*[^"]*$)/i)
    .map((alternative) => (alternative ? `${alternative}, ${quoted(word)}` : quoted(word)))
    .join(" OR ");
