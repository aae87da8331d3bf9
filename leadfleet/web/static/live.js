// Parts marked data-live follow the server. They are changed in place, so the focus, the scroll
// position and what is being typed all stay.

import { documentAt, isBusy } from "./page.js";
import { Idiomorph } from "./vendor/idiomorph-0.8.0.esm.js";

const REFRESH_MS = 1500;

// A form may be gone for a while, as a sample's is during a refresh, and comes back as it was left.
export const typed = new Map();
const boxes = () => document.querySelectorAll("[data-live] [name=budget], [data-live] [name=batch]");
const nameOf = (box) => `${box.form.action} ${box.name}`;

function isEdited(control) {
  if (control.type === "checkbox") return control.checked !== control.defaultChecked;
  return control.value !== control.defaultValue;
}

// Update an element to match the server's. Left alone, Idiomorph would also reset what the person
// has typed, ticked or opened.
export function morph(old, fresh) {
  const edited = new Set([...old.querySelectorAll("input, textarea")].filter(isEdited));
  function beforeAttributeUpdated(name, element) {
    if (name === "value" || name === "checked") return !edited.has(element);
    return name !== "open";
  }
  Idiomorph.morph(old, fresh, { callbacks: { beforeAttributeUpdated } });
}

async function refresh() {
  const main = document.querySelector("main");
  const response = await fetch(main.dataset.source || location.pathname + location.search);
  if (response.status === 404) return location.reload(); // to the page that says it is gone
  if (!response.ok) throw new Error(response.statusText);
  const latest = await documentAt(response);
  if (isBusy() || !main.isConnected) return;
  for (const box of boxes()) {
    if (isEdited(box)) typed.set(nameOf(box), { value: box.value, checked: box.checked });
    else typed.delete(nameOf(box));
  }
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = latest.getElementById(part.id);
    // A form that is being filled in keeps what it says the person has seen.
    const isDeciding = part.querySelector("tbody :checked, #comment:focus");
    if (fresh && !isDeciding) morph(part, fresh);
  }
  for (const box of boxes()) {
    if (box !== document.activeElement) Object.assign(box, typed.get(nameOf(box)));
  }
}

export async function keepFresh() {
  await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
  if (document.querySelector('[data-live=""]') && !document.hidden && !isBusy()) {
    const reached = await refresh().then(() => true, () => false);
    document.getElementById("offline").hidden = reached;
  }
  keepFresh();
}
