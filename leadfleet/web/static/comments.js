// The comment on one company. It is a draft until the company is decided. After that, a change to
// it is saved as soon as its box is left.

import { Drafts } from "./drafts.js";
import { morph } from "./live.js";
import { $, isBusy, load, post, replacePage, say } from "./page.js";

const drafts = new Drafts(sessionStorage, "comments"); // by the URL that decides the company
const urlOf = (form) => form.getAttribute("action");
const hasFocus = (box) => document.activeElement === box;
const blurred = (box) => new Promise((resolve) => box.addEventListener("blur", resolve, { once: true }));

// While a changed comment is on its way, this promises whether it was saved.
export let saving = null;

export const forgetComment = (form) => drafts.set(urlOf(form), null);

// Undoing a decision makes its comment a draft again.
export function keepUndoneComment({ dataset }) {
  if (dataset.comment) drafts.set(dataset.commentFor, dataset.comment);
}

export function keepComment() {
  const box = $("#comment");
  if (box && !$("#save")) drafts.set(urlOf(box.form), box.value);
}

export function restoreComment() {
  const box = $("#comment");
  if (box) box.value ||= drafts.get(urlOf(box.form)) ?? "";
}

export function hasUnsavedComment() {
  return Boolean($("#save")) && $("#comment").value !== $("#comment").defaultValue;
}

export function saveChangedComment() {
  if (isBusy() || !hasUnsavedComment()) return;
  const box = $("#comment");
  saving = saving ? saving.then(() => (saving = save(box))) : save(box);
}

// The page stays as it is, or a click that has just left the box would come to nothing.
async function save(box) {
  const body = new FormData(box.form, $("#save"));
  body.delete("following");
  const { response, page } = await load(() => post(box.form, body));
  saving = null;
  if (!page) return false;
  if (!response.ok) {
    replacePage(page); // it has been decided elsewhere meanwhile
    return false;
  }
  const fresh = page.getElementById("decide").elements;
  for (const name of ["step", "seen"]) box.form.elements[name].value = fresh[name].value;
  box.defaultValue = body.get("comment");
  forgetComment(box.form);
  for (const id of ["last", "decided"]) morph(document.getElementById(id), page.getElementById(id));
  return true;
}

// Return what has been typed since the box held `before`, while `nextPage` was on its way.
export async function typedSince(before, nextPage) {
  const box = $("#comment");
  if (!box) return null;
  // With no box to go on in, the rest of the comment would be taken for keys such as Z.
  if (hasFocus(box) && !nextPage.getElementById("comment")) await blurred(box);
  const added = box.value.startsWith(before) ? box.value.slice(before.length) : box.value;
  return { url: urlOf(box.form), text: box.value, added, hadFocus: hasFocus(box) };
}

// What was typed after a decision or a skip is meant for the company that has come up since.
export function resumeTyping({ url, text, added, hadFocus }) {
  const box = $("#comment");
  if (!box) {
    if (added) say(`No company came next, so this comment was not saved: “${added}”`);
    return;
  }
  if (added) box.value = urlOf(box.form) === url ? text : box.value + added;
  if (hadFocus) box.focus();
  else if (added) saveChangedComment();
}
