// Pages work without this file. It reports failed requests, and keeps your place when the shelf is redrawn.

const trouble = document.getElementById("trouble");

function report(text) {
  trouble.textContent = text;
  setTimeout(() => trouble.textContent === text && trouble.replaceChildren(), 10000);
}

document.addEventListener("htmx:sendError", () => report("The site can't be reached. Check your connection and try again."));
document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const plain = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  report(plain ? xhr.responseText : "That didn't work. Reload the page and try again.");
});

// A page that Back restores from memory may be older than feedback given since.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

// A double click posts a form once.
const DOUBLE_CLICK_MS = 1500;
const posted = new WeakMap();
document.addEventListener("submit", (event) => {
  if (event.defaultPrevented || event.target.method !== "post") return;
  if (event.timeStamp - posted.get(event.target) < DOUBLE_CLICK_MS) event.preventDefault();
  else posted.set(event.target, event.timeStamp);
});

// Feedback swaps a card for a slip with an undo button, or back. The slip takes the card's room, and the focus.
let room;
document.addEventListener("htmx:beforeSwap", ({ detail: { target } }) => {
  if (target.matches("[data-repo]")) room = target.offsetHeight;
});
document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.matches(".slip")) target.style.minHeight = `${room}px`;
  if (target.matches("[data-repo]")) focusIn(target);
});

function focusIn(place) {
  place?.querySelector(place.matches(".slip") ? "button" : "a")?.focus({ preventScroll: true });
}

// The shelf then redraws itself, under somebody who is reading it. So slips stay, cards that are still picks keep
// their places, new picks fill the gaps, and the place that they are looking at doesn't move on the screen.
let before;
document.addEventListener("htmx:beforeSwap", ({ detail: { target, requestConfig } }) => {
  if (target.id !== "shelf") return;
  const places = [...target.querySelector(".cards").children];
  const focused = places.findIndex((place) => place.contains(document.activeElement));
  const seen = focused >= 0 && onScreen(places[focused]) ? focused : places.findIndex(onScreen);
  const busy = places.filter((place) => place.matches(".slip, :has(.htmx-request)"));
  before = requestConfig.elt === target && { places, busy, focused, seen, top: places[seen]?.getBoundingClientRect().top };
});
document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.id !== "shelf" || !before) return;
  const { places, busy, focused, seen, top } = before;
  const cards = target.querySelector(".cards");
  cards.replaceChildren(...merged(places, busy, focused, [...cards.children]));
  if (scrollY && cards.children[seen]) scrollBy(0, cards.children[seen].getBoundingClientRect().top - top);
  focusIn(cards.children[focused]);
});

function onScreen(place) {
  const { top, bottom } = place.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

function merged(places, busy, focused, picks) {
  const same = (one, among) => among.find((other) => other.dataset.repo === one.dataset.repo);
  const arrivals = picks.filter((pick) => !same(pick, places));
  const successors = places.map((place) => {
    if (busy.includes(place)) return place;
    const pick = same(place, picks);
    if (place.querySelector("details[open]")) pick?.querySelector("details")?.toggleAttribute("open", true);
    return pick ?? (place === places[focused] ? place : arrivals.shift()); // A card that Undo brought back stays.
  });
  // After an undo there are more places than picks. The last card fills the gap, so that the others don't move up.
  const gap = successors.indexOf(undefined), last = successors.findLastIndex((place) => place && !busy.includes(place));
  if (gap >= 0 && last > Math.max(gap, focused)) [successors[gap]] = successors.splice(last, 1);
  return [...successors.filter(Boolean), ...arrivals];
}

// Arrow keys walk the typeahead's suggestions, and Escape or a click elsewhere closes them.
const closeSuggestions = () => document.getElementById("suggestions")?.replaceChildren();
document.addEventListener("click", ({ target }) => target.closest(".typeahead") || closeSuggestions());
document.addEventListener("keydown", (event) => {
  const stops = [...(event.target.closest(".typeahead")?.querySelectorAll("#typed, #suggestions button") ?? [])];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!stops.length) return;
  if (step) {
    event.preventDefault();
    stops.at((stops.indexOf(event.target) + step) % stops.length).focus();
  } else if (event.key === "Escape") {
    stops[0].focus();
    closeSuggestions();
  }
});
