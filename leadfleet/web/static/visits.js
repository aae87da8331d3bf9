// Sends forms and follows links without a page load, so that the page never stops hearing keys.
//
// While one is on its way, no key decides: it could only mean a company that is not on screen yet.
// Only Z waits its turn, and only behind what it would undo.

import * as comments from "./comments.js";
import * as drafts from "./drafts.js";
import { typed } from "./live.js";
import { $, isBusy, load, notice, post, replacePage, say, setBusy } from "./page.js";

const TOO_SOON = "The page was still at work, so that did nothing. Do it again if you meant it.";

let canQueueUndo = false; // the last thing asked for is on its way, and is a decision or an undo
let queuedUndos = 0;

export function submit(form, button) {
  if (mayStart()) send(form, button);
}

export function follow(link) {
  if (mayStart()) visit(() => loadView(link.href));
}

export function undo() {
  if (isBusy() && canQueueUndo) queuedUndos += 1;
  else if (mayStart()) undoLast();
}

// Bring back what was left unsent in the view that the browser has just loaded.
export function restoreDrafts() {
  comments.restoreComment();
  drafts.restoreTicks();
  const request = drafts.requestForIcpDraft();
  if (request) visit(() => load(request));
}

function mayStart() {
  canQueueUndo = false;
  say(isBusy() ? TOO_SOON : "");
  return !isBusy();
}

function undoLast() {
  if ($("#undo")) return send($("#undo"));
  queuedUndos = 0;
  say("There is nothing more to undo.");
}

async function send(form, button) {
  canQueueUndo = form.matches("[data-undoable]");
  const isDone = await visit(() => loadAnswer(form, button));
  if (!queuedUndos) return;
  if (isDone) {
    queuedUndos -= 1;
    undoLast();
  } else {
    queuedUndos = 0;
    say(`${notice()} The Z that you pressed after that did nothing.`);
  }
}

async function loadView(url) {
  return { ...(await load(() => fetch(url))), isAView: true };
}

async function loadAnswer(form, button) {
  const answer = await load(() => post(form, new FormData(form, button), button));
  const isAView = Boolean(answer.response?.redirected);
  if (answer.page && form.id === "decide") comments.forgetComment(form);
  if (isAView && form.id === "undo") comments.keepUndoneComment(form);
  if (isAView && form.id === "many") drafts.forgetTicks(form);
  if (isAView && form === drafts.editor()) drafts.forgetIcp(form);
  // After a conflict the page is out of date, and the same key would only be refused again.
  const isOutOfDate = answer.response?.status === 409 && !answer.page && form.matches("[data-undoable]");
  return isOutOfDate ? { ...(await loadView(location.href)), isRefused: true } : { ...answer, isAView };
}

// Show the page that `loadPage` gives, and return whether the server did as it was asked.
async function visit(loadPage) {
  const focusedId = document.activeElement.id;
  const commentBefore = $("#comment")?.value;
  const editor = drafts.editor() ?? {};
  editor.inert = true; // what was typed into it now would be wiped by the answer
  setBusy(true);

  const isCommentSaved = !comments.saving || (await comments.saving);
  const answer = isCommentSaved ? await loadPage() : {};
  const typing = answer.page && (await comments.typedSince(commentBefore, answer.page));
  if (answer.page) show(answer, focusedId);

  editor.inert = false;
  setBusy(false);
  if (typing) comments.resumeTyping(typing);
  comments.keepComment();
  return Boolean(answer.page) && answer.response.ok && !answer.isRefused;
}

function show({ page, response, isAView }, focusedId) {
  const isAnotherView = isAView && response.url !== location.href;
  if (isAnotherView) history.pushState(null, "", response.url);
  replacePage(page);
  if (isAnotherView) scrollTo(0, 0);
  typed.clear();
  comments.restoreComment();
  drafts.restoreTicks();
  if (!isAView) drafts.keepEditedIcp();
  const mayKeepFocus = !isAView && focusedId && focusedId !== "comment";
  ($("[autofocus]") ?? (mayKeepFocus ? document.getElementById(focusedId) : null))?.focus();
}
