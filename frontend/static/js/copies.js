// The edited copies of the photo being shown.

import { call } from "./api.js";
import { el } from "./dom.js";

export async function showCopies(section, path) {
  const heading = el("h2", {}, "Copies");
  section.replaceChildren(heading, el("p.quiet", {}, "Looking…"));
  section.hidden = false;
  try {
    const { results, notice } = await call("GET", path);
    const links = results.map(({ id, file, score, photo }) => {
      const title = `${file} in ${photo.dataset}, ${Math.round(score * 100)}% alike`;
      return el("a", { href: `/photos/${id}`, title }, el("img", { src: photo.thumbnail, alt: file }));
    });
    const remark = `${links.length ? "" : "None found."} ${notice}`;
    section.replaceChildren(heading, el("div.copies", {}, ...links), el("p.quiet", {}, remark));
  } catch (error) {
    section.replaceChildren(heading, el("p.error", {}, error.message));
  }
}
