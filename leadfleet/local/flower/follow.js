// Added to each of Flower's pages: the progress of one run, and a list of its tasks that keeps up.

const EVERY_MS = 2000;

// A link names the run after its #. Flower's own links do not, so the tab remembers it.
if (/^#[0-9a-f]+$/.test(location.hash)) sessionStorage.setItem("leadfleet-run", location.hash.slice(1));
const QUERY = `?run=${sessionStorage.getItem("leadfleet-run") ?? ""}`;
addEventListener("hashchange", () => /^#[0-9a-f]+$/.test(location.hash) && location.reload());

const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const progress = element("span");
const toReview = element("a", { textContent: "Open it in leadfleet", className: "alert-link ms-3", hidden: true });
const line = element("p", { className: "alert alert-primary py-2 mb-2" });
const otherRuns = element("p", { className: "small mb-2" });
const panel = element("div", { id: "leadfleet-runs", className: "container-fluid pt-3" });
line.append(progress, toReview);
panel.append(line, otherRuns);
document.querySelector("main").prepend(panel);

function show({ says, url = "", others = [] }) {
  progress.textContent = says;
  Object.assign(toReview, { href: url, hidden: !url });

  // Replacing a link that has not changed could swallow a click on it.
  const listed = JSON.stringify(others);
  if (otherRuns.dataset.listed === listed) return;
  otherRuns.dataset.listed = listed;
  const links = others.map((run) => element("a", { href: `/tasks#${run.id}`, textContent: run.says, className: "ms-3" }));
  otherRuns.replaceChildren(links.length ? "Other runs:" : "", ...links);
}

async function follow() {
  if (!document.hidden) {
    try {
      show(await (await fetch(`/leadfleet/runs${QUERY}`)).json());
      if (document.getElementById("tasks-table") && getSelection().isCollapsed) {
        const table = jQuery("#tasks-table").DataTable();
        table.settings()[0].oFeatures.bProcessing = false; // or its spinner would flash each time
        table.ajax.reload(null, false);
      }
    } catch {
      show({ says: "leadfleet is not answering, so this page may be old." });
    }
  }
  setTimeout(follow, EVERY_MS);
}

jQuery.ajaxPrefilter((request) => {
  if (request.url.endsWith("/tasks/datatable")) request.url += QUERY;
});
jQuery(() => setTimeout(follow));
