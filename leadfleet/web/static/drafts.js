// Keeps what was typed or ticked but not sent in the browser's storage, so that leaving a view
// loses nothing.

import { $, post } from "./page.js";

const MAX_AGE_MS = 7 * 24 * 3600 * 1000;

// Holds drafts of one kind, each under a key, for a week.
export class Drafts {
  constructor(storage, kind) {
    this.storage = storage;
    this.name = `leadfleet ${kind}`;
  }

  get(key) {
    return this.#all()[key]?.value;
  }

  // An empty value removes the draft.
  set(key, value) {
    const all = this.#all();
    if (value) all[key] = { value, at: Date.now() };
    else delete all[key];
    this.storage.setItem(this.name, JSON.stringify(all));
  }

  #all() {
    const stored = Object.entries(JSON.parse(this.storage.getItem(this.name) ?? "{}"));
    return Object.fromEntries(stored.filter(([, draft]) => Date.now() - draft.at < MAX_AGE_MS));
  }
}

// The ticks in the table, and the comment that goes with them.

const ticks = new Drafts(sessionStorage, "ticks");
const ticksKey = (form) => `${form.action} ${form.elements.back.value}`;

export function keepTicks(form) {
  const companies = new FormData(form).getAll("company");
  ticks.set(ticksKey(form), companies.length && { companies, comment: form.elements.comment.value });
}

export const forgetTicks = (form) => ticks.set(ticksKey(form), null);

// A box's value names the decision that was seen, so a company decided since is not ticked again.
export function restoreTicks() {
  const form = $("#many");
  const draft = form && ticks.get(ticksKey(form));
  if (!draft) return;
  for (const box of form.querySelectorAll("[name=company]")) box.checked = draft.companies.includes(box.value);
  form.elements.comment.value = draft.comment;
}

// The form that holds the ICP's editor. Its draft outlasts the browser's tab. It is the form's
// fields, whatever they are, and the server builds the form from them as after any of its buttons.

const icps = new Drafts(localStorage, "ICPs");
export const editor = () => $("form:has(.starts)");

function fieldsOf(form) {
  const texts = [...new FormData(form)].filter(([, value]) => typeof value === "string");
  return new URLSearchParams(texts).toString();
}

export const keepIcp = (form) => icps.set(form.action, fieldsOf(form));
export const forgetIcp = (form) => icps.set(form.action, null);

// Keep the editor as one of its buttons has left it. A preview alone changes nothing.
export function keepEditedIcp() {
  const form = editor();
  if (!form || ($("#cost") && !icps.get(form.action))) return;
  keepIcp(form);
  $("#draft").hidden = false;
}

// Return the request that brings back the editor's draft, if it has one that differs.
export function requestForIcpDraft() {
  const form = editor();
  const draft = form && icps.get(form.action);
  if (draft && draft !== fieldsOf(form)) return () => post(form, new URLSearchParams(draft));
}
