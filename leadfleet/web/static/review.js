// Connects the page's events to what they do. Every view and action works without scripts.

import * as comments from "./comments.js";
import * as drafts from "./drafts.js";
import { keepFresh } from "./live.js";
import { $, isBusy, say, setBusy } from "./page.js";
import * as visits from "./visits.js";

const isTyping = (element) => element.matches("textarea, select, input:not([type=checkbox])");

function closeMenu(unlessItHolds = null) {
  const menu = $(".menu[open]");
  if (menu && !menu.contains(unlessItHolds)) menu.open = false;
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  const file = form.querySelector("[data-max-bytes]");
  if (file?.files[0]?.size > Number(file?.dataset.maxBytes)) say(file.dataset.tooLarge);
  else if (form.id === "undo") visits.undo();
  else visits.submit(form, event.submitter);
});

document.addEventListener("click", (event) => {
  closeMenu(event.target);
  const control = event.target.closest("button, a");
  if (!control || event.ctrlKey || event.metaKey) return;
  if (control.matches("a:not([data-swaps])")) {
    if (!comments.saving) return;
    event.preventDefault();
    comments.saving.then((isSaved) => isSaved && control.click());
  } else if (event.detail > 1) {
    event.preventDefault(); // the second click of two may land on the next company
    if (control.matches("#undo button")) say("A double click undoes one step. Click again for the next.");
  } else if (control.matches("#problem button")) {
    say("");
  } else if (control.matches("#draft button")) {
    drafts.forgetIcp(control.form);
    location.reload();
  } else if (control.matches("[data-back]")) {
    history.back();
  } else if (control.matches("[data-swaps]")) {
    event.preventDefault();
    visits.follow(control);
  }
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (isTyping(event.target)) leaveBoxOnKey(event);
  else if (!event.repeat) actOnKey(event);
});

function leaveBoxOnKey(event) {
  if (event.key === "Escape" || (event.target.id === "comment" && event.key === "Enter")) {
    event.preventDefault();
    event.target.blur();
  }
}

// A control says which key works it: data-key="f". Z may come before its button is there.
function actOnKey(event) {
  const key = event.key.toLowerCase();
  if (key === "z" && $("#last")) return visits.undo();
  if (key === "escape") {
    closeMenu();
    return say("");
  }
  const control = [...document.querySelectorAll("[data-key]")].find((c) => c.dataset.key === key);
  if (!control) return;
  event.preventDefault();
  if (!isTyping(control)) return control.click();
  control.focus();
  control.setSelectionRange(control.value.length, control.value.length);
}

document.addEventListener("focusout", ({ target }) => target.id === "comment" && comments.saveChangedComment());

document.addEventListener("input", ({ target }) => {
  const form = target.form;
  if (target.matches("[data-ticks-all]")) {
    form.querySelectorAll("tbody [type=checkbox]").forEach((box) => (box.checked = target.checked));
  }
  if (!form || isBusy()) return;
  if (form.id === "decide") comments.keepComment();
  if (form.id === "many") drafts.keepTicks(form);
  if (form === drafts.editor()) drafts.keepIcp(form);
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submits]")) target.form.requestSubmit();
  if (target.dataset.presses) target.form.requestSubmit(document.getElementById(target.dataset.presses));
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
  setBusy(true);
  setTimeout(() => setBusy(false), 3000); // the person may have chosen to stay
});
addEventListener("pageshow", (event) => event.persisted && location.reload());
addEventListener("beforeunload", (event) => comments.hasUnsavedComment() && event.preventDefault());

visits.restoreDrafts();
keepFresh();
