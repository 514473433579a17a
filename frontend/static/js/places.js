// Showing where the chosen tag is. Finding out runs a network, so nothing is asked until someone chooses a tag.

import { call } from "./api.js";
import { $ } from "./dom.js";
import { drawSource } from "./source.js";

const ASK_AGAIN = 1500;

let wanted = false;
let photo;
let tag;
// The last answer, and the photo's tags as they were when it was asked for.
let places;
let askedOf;

export function wantPlaces() {
  wanted = true;
}

/** `shown` is the photo as last loaded. Each correction loads it anew, and may move the outlines. */
export function showPlace(shown, chosen) {
  [photo, tag] = [shown, chosen];
  if (wanted && tag && !tag.geometry && askedOf !== photo) ask(photo);
  draw();
}

async function ask(about) {
  askedOf = about;
  const path = `/photos/${about.id}/places?method=${about.method}`;
  const answer = await call("GET", path).catch((error) => ({ results: [], notice: error.message, failed: true }));
  if (about !== askedOf) return;
  places = { ...answer, about };
  if (answer.failed) askedOf = undefined; // Choosing a tag tries again.
  if (answer.pending) setTimeout(() => about === askedOf && ask(about), ASK_AGAIN);
  draw();
}

function draw() {
  const [geometry, caption] = view();
  drawSource($("#source"), geometry);
  $("#source").classList.toggle("place", !tag?.geometry);
  $("#caption").textContent = caption;
}

function view() {
  if (tag?.geometry) return [tag.geometry, "The lit parts matched photos with this tag. They are its reason, not its outline."];
  if (!wanted || !tag || (!tag.score && tag.origin !== "suggestion")) return [null, ""];
  const word = `“${tag.tag}”`;
  const place = places?.results.find((each) => each.tag === tag.tag);
  if (place) return [place.geometry, place.drawn ? `${word}, as it was outlined.` : `Where ${word} seems to be.`];
  if (places?.about !== photo || places.pending) return [null, `Looking for ${word}…`];
  return [null, places.notice || `No outline: ${word} has no particular place, or too few labelled photos show where.`];
}
