// Forms and keys. Every view and action works without this file.
//
// A form is sent from here and its answer swapped in, so that the page never stops hearing keys.
// While one is on its way, no key decides: it could only mean a company that is not on screen yet.

import { documentAt, keepFresh, morph, typed } from "./live.js";

const TOO_SOON = "The page was still at work, so that did nothing. Do it again if you meant it.";

let isBusy = false;
let canBeUndone = false; // what is on its way is a decision, or the undoing of one
let wantsUndo = false; // Z was pressed meanwhile
let saving = null; // a changed comment on its way; whatever is done next waits for it
let amending; // a button that was pressed to change the decision that is on its way
let hasDraft = false; // of an ICP
const unsaved = new Map(); // comments typed before any decision, by their form's action

const $ = (selector) => document.querySelector(selector);
const isTyping = (element) => element.matches("textarea, select, input:not([type=checkbox])");
const blurred = (box) => new Promise((resolve) => box.addEventListener("blur", resolve, { once: true }));
const post = (form, body) => fetch(form.action, { method: "POST", body });

function say(problem) {
  $("#problem").textContent = problem;
  $("#problem").hidden = !problem;
}

// Gives the answer's page, or says why there is none.
async function pageOf(request) {
  try {
    const response = await request();
    const page = await documentAt(response);
    // Only our own pages have a main part. Anything else is a refusal in plain text.
    const problem = page.querySelector("#error") ?? (page.querySelector("main") ? null : page.body);
    if (!problem) return { page, response };
    say(problem.textContent);
  } catch {
    say("leadfleet did not answer, so that may not have been done. Reload the page to see.");
  }
}

async function visit(request, form) {
  if (isBusy) return say(TOO_SOON);
  isBusy = true;
  canBeUndone = ["decide", "many", "undo"].includes(form?.id);
  const focused = document.activeElement.id;
  const comment = $("#comment")?.value;
  const editor = $("form:has(.starts)") ?? {};
  editor.inert = true; // what was typed into it now would be wiped by the answer
  document.body.classList.add("busy");
  const isSaved = !saving || (await saving);
  if (isSaved) say("");
  const answer = isSaved && (await pageOf(request));
  if (answer?.response?.isALink) showNext(answer, comment);
  else if (answer) show(answer, focused);
  isBusy = editor.inert = false;
  document.body.classList.remove("busy");
  if (wantsUndo && answer?.response?.ok) $('[data-key="z"]')?.click();
  wantsUndo = false;
  amending = undefined;
}

function show({ page, response }, focused) {
  const isAView = response.redirected || response.isALink;
  const isAnother = isAView && response.url !== location.href;
  const problem = $("#problem").textContent;
  if (isAnother) history.pushState(null, "", response.url);
  document.title = page.title;
  document.body.replaceWith(page.body);
  say(problem);
  typed.clear();
  hasDraft = !isAView && Boolean($(".starts")) && (hasDraft || !$("#cost"));
  if (isAnother) scrollTo(0, 0);
  if ($("#comment") && !$("#save")) $("#comment").value ||= unsaved.get($("#decide").action) ?? "";
  const mayKeepFocus = !isAView && focused && focused !== "comment";
  ($("[autofocus]") ?? (mayKeepFocus ? document.getElementById(focused) : null))?.focus();
}

// What was typed after a skip is meant for the company that comes next.
function showNext(answer, commentBefore) {
  const box = $("#comment");
  const [text, hasFocus] = [box.value.replace(commentBefore, ""), document.activeElement === box];
  box.value = commentBefore;
  if (!$("#save")) keepUnsaved(box);
  show(answer);
  if (!$("#comment")) return;
  $("#comment").value += text;
  if (hasFocus) $("#comment").focus();
}

function keepUnsaved(box) {
  if (box.value) unsaved.set(box.form.action, box.value);
  else unsaved.delete(box.form.action);
}

async function send(form, button) {
  const box = form.querySelector("#comment");
  const sent = box?.value;
  let response = await post(form, new FormData(form, button));
  if (box && response.ok) {
    // A comment begun after the key belongs to the company that is still on screen, as does a
    // click on another of its buttons that ends it.
    const next = document.activeElement === box ? (await blurred(box)).relatedTarget : null;
    if (next?.form === form && next.name === "segment") amending = next;
    if (box.value !== sent || amending) response = await post(form, new FormData(form, amending ?? button));
    unsaved.delete(form.action);
  }
  return response;
}

// The page stays as it is, or a click that has just left the box would come to nothing.
async function saveComment(box) {
  const body = new FormData(box.form, $("#save"));
  body.delete("following");
  const answer = await pageOf(() => post(box.form, body));
  saving = null;
  if (!answer) return false;
  if (!answer.response.ok) {
    show(answer); // someone else has decided it meanwhile
    return false;
  }
  const fresh = answer.page.getElementById("decide").elements;
  for (const name of ["step", "seen"]) box.form.elements[name].value = fresh[name].value;
  box.defaultValue = body.get("comment");
  morph($("#last"), answer.page.getElementById("last"));
  return true;
}

async function follow(link) {
  return Object.assign(await fetch(link.href), { isALink: true });
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  const file = form.querySelector("[data-max-bytes]");
  if (file?.files[0]?.size > Number(file?.dataset.maxBytes)) say(file.dataset.tooLarge);
  else if (event.submitter !== amending) visit(() => send(form, event.submitter), form);
});

document.addEventListener("click", (event) => {
  const control = event.target.closest("button, a");
  if (!control || event.ctrlKey || event.metaKey) return;
  if (control.matches("a:not([data-swaps])")) {
    if (!saving) return;
    event.preventDefault();
    saving.then((isSaved) => isSaved && control.click());
  } else if (event.detail > 1) {
    event.preventDefault(); // the second click of two may land on the next company
  } else if (control.matches("[data-back]")) {
    history.back();
  } else if (control.matches("[data-swaps]")) {
    event.preventDefault();
    visit(() => follow(control));
  }
});

// A control says which key works it: data-key="f".
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (isTyping(event.target)) {
    if (event.key === "Escape" || (event.target.id === "comment" && event.key === "Enter")) {
      event.preventDefault();
      event.target.blur();
    }
    return;
  }
  const key = event.key.toLowerCase();
  if (event.repeat) return;
  if (key === "z" && isBusy && canBeUndone) {
    wantsUndo = true;
    return;
  }
  const control = [...document.querySelectorAll("[data-key]")].find((c) => c.dataset.key === key);
  if (!control) return;
  event.preventDefault();
  if (!isTyping(control)) return control.click();
  control.focus();
  control.setSelectionRange(control.value.length, control.value.length);
});

document.addEventListener("focusout", (event) => {
  const box = event.target;
  if (box.id !== "comment") return;
  if (!$("#save")) return keepUnsaved(box);
  if (box.value === box.defaultValue || isBusy) return; // a decision on its way takes it along
  saving = saving ? saving.then(() => (saving = saveComment(box))) : saveComment(box);
});

document.addEventListener("input", ({ target }) => (hasDraft ||= Boolean(target.closest("form:has(.starts)"))));

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submits]")) target.form.requestSubmit();
  if (target.dataset.presses) target.form.requestSubmit(document.getElementById(target.dataset.presses));
  if (target.matches("[data-ticks-all]")) {
    target.form.querySelectorAll("tbody [type=checkbox]").forEach((box) => (box.checked = target.checked));
  }
});

document.addEventListener("dragover", (event) => $(".drop") && event.preventDefault());
document.addEventListener("drop", (event) => {
  if (!$(".drop") || !event.dataTransfer.files.length) return;
  event.preventDefault();
  $("#file").files = event.dataTransfer.files;
  $(".drop").requestSubmit();
});

// Back shows what is true now, and not what was on screen then.
addEventListener("popstate", () => {
  location.reload();
  isBusy = true;
  setTimeout(() => (isBusy = false), 3000); // the person may have chosen to stay
});
addEventListener("pageshow", (event) => event.persisted && location.reload());
addEventListener("beforeunload", (event) => {
  const box = $("#comment");
  if (hasDraft || unsaved.size || (box && box.value !== box.defaultValue)) event.preventDefault();
});

keepFresh(() => isBusy);
