// @ts-check
// What the editor and the photo page both need to draw a region.

// How many colours the stylesheet has.
const COLOURS = 10;

/** The class that colours the nth word. @param {number} index */
export const colour = (index) => `c${Math.max(0, index) % COLOURS}`;

/** Skips what is unchanged, since setting an attribute repaints. @param {Element} element @param {Record<string, string>} attributes */
export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
  return element;
}

/** @param {string} tag @param {Record<string, string>} attributes */
export const svg = (tag, attributes = {}) => set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
