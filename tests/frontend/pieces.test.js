import assert from "node:assert/strict";
import { test } from "node:test";

import { MAX_BYTES, MAX_FILES, plan } from "../../frontend/static/js/exchange/pieces.js";

const sized = (name, size) => ({ name, file: new Blob([new Uint8Array(size)]) });

test("small files share requests, and a large one is cut into pieces that meet", () => {
  const small = Array.from({ length: MAX_FILES + 1 }, (_, number) => sized(`${number}.txt`, number));
  const requests = plan([sized("a.zip", MAX_BYTES + 5), ...small]);
  assert.deepEqual(
    requests.map(({ offset, size, parts }) => [offset, size, parts.length]),
    [[0, MAX_BYTES, 1], [MAX_BYTES, 5, 1], [0, (MAX_FILES * (MAX_FILES - 1)) / 2, MAX_FILES], [0, MAX_FILES, 1]],
  );
});
