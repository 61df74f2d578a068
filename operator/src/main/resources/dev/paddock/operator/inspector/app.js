// htmx fetches details and keeps #live fresh. This adds local wording of times, keys, and care for the reader's place.
"use strict";

const all = (selector) => [...document.querySelectorAll(selector)];
const toast = (id, shown) => (document.getElementById(id).hidden = !shown);

const relative = new Intl.RelativeTimeFormat("en");
const UNITS = Object.entries({ day: 86400, hour: 3600, minute: 60 });

function showTimes() {
  for (const time of all("time")) {
    const seconds = (Date.parse(time.dateTime) - Date.now()) / 1000;
    const [unit, length] = UNITS.find(([, each]) => Math.abs(seconds) >= 2 * each) ?? ["second", 1];
    const text = Math.abs(seconds) < 2 ? "just now" : relative.format(Math.trunc(seconds / length), unit);
    if (time.textContent !== text) time.textContent = text;
  }
}

let shown = document.getElementById("live")?.outerHTML;
let opened = [];

document.addEventListener("htmx:beforeRequest", (event) => {
  const { target } = event.detail;
  const needless = target.id === "live" ? document.hidden : !target.querySelector(".loading");
  if (needless) event.preventDefault();
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.target.id !== "live") {
    if (detail.isError) detail.target.firstElementChild.textContent = "This could not be loaded. Reload the page.";
    return;
  }
  const { status } = detail.xhr;
  // The right to see it is gone, or it is.
  if (status === 403 || status === 404) return location.reload();
  toast("offline", detail.isError);
  if (detail.isError) return;

  const page = new DOMParser().parseFromString(detail.serverResponse, "text/html");
  const next = page.getElementById("live").outerHTML;
  document.getElementById("waiting").textContent = page.getElementById("waiting").textContent;
  // No request may slide under a pointer that is about to approve another.
  const deciding = detail.target.querySelector(".decision button") !== null;
  toast("changed", deciding && next !== shown);
  detail.shouldSwap = next !== shown && !deciding && getSelection().isCollapsed;
  if (detail.shouldSwap) {
    shown = next;
    opened = all("#live details[id]").map(({ id, open }) => [id, open]);
  }
});

document.addEventListener("htmx:afterSettle", () => {
  for (const [id, open] of opened.splice(0)) document.getElementById(id)?.toggleAttribute("open", open);
});
document.addEventListener("htmx:afterSwap", showTimes);
document.addEventListener("htmx:sendError", () => toast("offline", true));

document.addEventListener("click", async ({ target }) => {
  if (!target.dataset?.copy) return;
  await navigator.clipboard.writeText(target.dataset.copy);
  target.classList.add("copied");
  setTimeout(() => target.classList.remove("copied"), 1200);
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  const step = { j: 1, k: -1 }[event.key];
  const items = all(".item");
  const search = document.getElementById("search");
  if (step) {
    items[items.findIndex((item) => item.contains(document.activeElement)) + step]?.focus();
  } else if (event.key === "/" && search) {
    event.preventDefault();
    search.focus();
  }
});

showTimes();
setInterval(showTimes, 1000);
