// What the other modules share: requests for pages, the busy state and the error notice.

export const $ = (selector) => document.querySelector(selector);

// The button that sends a form may have an address of its own.
export function post(form, body, button = null) {
  return fetch(button?.getAttribute("formaction") ?? form.action, { method: "POST", body });
}

let busy = false;
export const isBusy = () => busy;

export function setBusy(value) {
  busy = value;
  document.body.classList.toggle("busy", value);
}

export const notice = () => $("#problem span").textContent;

// Show an error, or close the notice if the text is empty.
export function say(text) {
  $("#problem").hidden = !text;
  $("#problem span").textContent = text;
}

export async function documentAt(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// Send a request, and return its response and page. If there is no page to show, say why.
export async function load(request) {
  try {
    const response = await request();
    const page = await documentAt(response);
    // Only our own pages have a main part. Anything else is a refusal in plain text.
    const error = page.querySelector("#error") ?? (page.querySelector("main") ? null : page.body);
    if (!error) return { response, page };
    say(error.textContent);
    return { response };
  } catch {
    say("leadfleet did not answer, so that may not have been done. Reload the page to see.");
    return {};
  }
}

// Put another page in the place of this one. The notice stays.
export function replacePage(page) {
  const text = notice();
  document.title = page.title;
  document.body.replaceWith(page.body);
  say(text);
}
