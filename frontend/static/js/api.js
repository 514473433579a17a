// Calls to Annor's API. A failure becomes an Error whose message can be shown as it is.

const ROOT = "/api/v1";
const OFFLINE = "Annor cannot be reached. Check the connection and try again.";
const AT_ONCE = 500;
const csrf = () => document.querySelector("meta[name=csrf-token]").content;

/** `path` is relative to the API's root, or a `next` link from a paged list. */
export async function call(method, path, body) {
  const isForm = body instanceof FormData;
  const response = await fetch(path.startsWith("http") ? localPart(path) : ROOT + path, {
    method,
    headers: { "X-CSRFToken": csrf(), ...(!isForm && { "Content-Type": "application/json" }) },
    body: isForm ? body : body && JSON.stringify(body),
  }).catch(() => Promise.reject(new Error(OFFLINE)));
  const data = await response.json().catch(() => null);
  if (!response.ok) throw failure(response.status, data);
  return data;
}

/** Lists of at most as many ids as one call takes. */
export const batches = (ids) =>
  Array.from({ length: Math.ceil(ids.length / AT_ONCE) }, (_, place) => ids.slice(place * AT_ONCE, (place + 1) * AT_ONCE));

export function uploadPhoto(file, dataset, onProgress) {
  const form = new FormData();
  form.append("file", file);
  if (dataset) form.append("dataset", dataset);
  return sendForm("/photos", form, onProgress);
}

/** Only XMLHttpRequest reports the progress of an upload in every browser. */
export function sendForm(path, form, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", ROOT + path);
    request.responseType = "json";
    request.setRequestHeader("X-CSRFToken", csrf());
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onerror = () => reject(new Error(OFFLINE));
    request.onload = () =>
      request.status < 300 ? resolve(request.response) : reject(failure(request.status, request.response));
    request.send(form);
  });
}

function failure(status, data) {
  const signedOut = status === 401 && "You have been signed out. Reload the page to sign in.";
  const message = signedOut || data?.detail || `The server failed (error ${status}).`;
  return Object.assign(new Error(message), { status });
}

/** Behind a proxy, the server may not know the address that the browser uses. */
function localPart(url) {
  const { pathname, search } = new URL(url);
  return pathname + search;
}
