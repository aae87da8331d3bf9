// Parts marked data-live follow the server. They are changed in place, so the focus, the scroll
// position and what is being typed all stay.

const REFRESH_MS = 1500;

const keyOf = (node) =>
  [node.nodeName, node.id, ...["action", "name"].map((name) => node.getAttribute?.(name))].join();

// A form may be gone for a while, as a sample's is during a refresh, and comes back as it was left.
export const typed = new Map();
const boxes = () => document.querySelectorAll("[data-live] [name=budget], [data-live] [name=batch]");
const nameOf = (box) => `${box.form.action} ${box.name}`;

export function morph(old, fresh) {
  if (!(old instanceof Element)) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || old.getAttribute(name) === value) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const unmatched = [...old.childNodes];
  const pairs = [...fresh.childNodes].map((child) => {
    const place = unmatched.findIndex((node) => keyOf(node) === keyOf(child));
    return [place < 0 ? null : unmatched.splice(place, 1)[0], child];
  });
  unmatched.forEach((node) => node.remove());
  let at = old.firstChild;
  for (const [kept, child] of pairs) {
    if (kept) morph(kept, child);
    if (kept?.contains(document.activeElement)) at = kept; // moving it would take the focus away
    if (kept && kept === at) at = at.nextSibling;
    else old.insertBefore(kept ?? child, at);
  }
}

export async function documentAt(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

async function refresh(isBusy) {
  const main = document.querySelector("main");
  const response = await fetch(main.dataset.source || location.pathname + location.search);
  if (response.status === 404) return location.reload(); // to the page that says it is gone
  if (!response.ok) throw new Error(response.statusText);
  const latest = await documentAt(response);
  if (isBusy() || !main.isConnected) return;
  for (const box of boxes()) {
    const isChanged = box.value !== box.defaultValue || box.checked !== box.defaultChecked;
    if (isChanged) typed.set(nameOf(box), { value: box.value, checked: box.checked });
    else typed.delete(nameOf(box));
  }
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = latest.getElementById(part.id);
    // A form that is being filled in keeps what it says the person has seen.
    const isDeciding = part.querySelector("tbody :checked, #comment:focus");
    if (fresh && !isDeciding) morph(part, fresh);
  }
  for (const box of boxes()) if (box !== document.activeElement) Object.assign(box, typed.get(nameOf(box)));
}

export async function keepFresh(isBusy) {
  await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
  if (document.querySelector('[data-live=""]') && !document.hidden && !isBusy()) {
    const reached = await refresh(isBusy).then(() => true, () => false);
    document.getElementById("offline").hidden = reached;
  }
  keepFresh(isBusy);
}
