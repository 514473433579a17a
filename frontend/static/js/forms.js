// Forms that call the API and then redraw the page's parts. A form, or the button pressed, says how in `data-`:
//   call     the method and path               ask      a question to put first
//   done     what to say afterwards            then     a page to go to afterwards
//   offer    on 409, show the reason and offer to go ahead
//   undo     the body for /bin/restore that takes it back
// A field whose name ends in [] is sent as a list. The form then gets a `called` event with the answer.

import { call } from "./api.js";
import { refreshParts, reporting, toast } from "./dom.js";
import { offerUndo } from "./undo.js";

function bodyOf(form, button) {
  const body = {};
  for (const [name, value] of new FormData(form, button)) {
    if (name.endsWith("[]")) (body[name.slice(0, -2)] ??= []).push(value);
    else if (value || !(form.elements[name] instanceof HTMLSelectElement)) body[name] = value;
  }
  return body;
}

/** Like `call`, for one that may need confirming. Resolves to undefined if the user declines. */
export async function callOrAsk(method, path, body) {
  try {
    return await call(method, path, body);
  } catch (error) {
    if (error.status !== 409) throw error;
    if (confirm(error.message)) return call(method, path, { ...body, confirm: true });
  }
}

document.addEventListener(
  "submit",
  reporting(async (event) => {
    const { target: form, submitter } = event;
    // A field named "dataset" hides the form's own property of that name.
    const how = { ...Reflect.get(HTMLElement.prototype, "dataset", form), ...submitter?.dataset };
    if (!how.call) return;
    event.preventDefault();
    if (form.ariaBusy || (how.ask && !confirm(how.ask))) return;
    form.ariaBusy = "true";
    const send = "offer" in how ? callOrAsk : call;
    const result = await send(...how.call.split(" "), bodyOf(form, submitter)).finally(() => (form.ariaBusy = null));
    if (result === undefined) return;
    if (how.undo) offerUndo(how.done, JSON.parse(how.undo), { onNextPage: Boolean(how.then) });
    else if (how.done) toast(how.done);
    if (how.then) return location.assign(how.then);
    form.reset();
    form.dispatchEvent(new CustomEvent("called", { detail: result, bubbles: true }));
    await refreshParts();
  }),
);
