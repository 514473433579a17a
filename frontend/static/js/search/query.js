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
export function narrowed(query, word) {
  const more = `, ${quoted(word)}`;
  // In "without cats or dogs", the "or" starts no alternative.
  const listing = (before) => !query.includes(" OR ") && /(^|\s)(without|not?)\s[^,]*$/i.test(before);
  const each = (or, at) => (listing(query.slice(0, at)) ? or : more + or);
  return query.trim() ? query.trimEnd().replace(/\s+or\s+(?=(?:[^"]*"[^"]*")*[^"]*$)/gi, each) + more : quoted(word);
}
