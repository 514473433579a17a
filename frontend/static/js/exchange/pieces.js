// Dividing files among requests: many small ones to a request, and a large one over many.

export const MAX_BYTES = 16_000_000;
export const MAX_FILES = 90;

/** From `{name, file}` to `{offset, size, parts: [{name, blob}]}`. */
export function plan(files) {
  const requests = [];
  let open;
  for (const { name, file } of files) {
    if (file.size > MAX_BYTES) {
      for (let offset = 0; offset < file.size; offset += MAX_BYTES) {
        const blob = file.slice(offset, offset + MAX_BYTES);
        requests.push({ offset, size: blob.size, parts: [{ name, blob }] });
      }
      continue;
    }
    if (!open || open.parts.length === MAX_FILES || open.size + file.size > MAX_BYTES) {
      requests.push((open = { offset: 0, size: 0, parts: [] }));
    }
    open.parts.push({ name, blob: file });
    open.size += file.size;
  }
  return requests;
}
