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

// Feedback swaps a card for a slip with an undo button, or back. Focus goes to whichever took the other's place.
document.addEventListener("htmx:afterSwap", ({ target }) => {
  if (target.matches("[data-repo]")) focusIn(target);
});

function focusIn(place) {
  place?.querySelector(place.matches(".slip") ? "button" : "a")?.focus({ preventScroll: true });
}

// The shelf is then ranked again. The slip, or else the focus, stays at the same place in it.
let kept;
document.addEventListener("htmx:beforeSwap", ({ detail: { target } }) => {
  const place = document.activeElement.closest("#shelf [data-repo]");
  if (target.id === "shelf") kept = place && { place, index: [...place.parentNode.children].indexOf(place) };
});
document.addEventListener("htmx:afterSettle", ({ target }) => {
  if (target.id !== "shelf" || !kept) return;
  const cards = target.querySelector(".cards");
  if (kept.place.matches(".slip")) {
    cards.insertBefore(kept.place, cards.children[kept.index] ?? null);
    htmx.process(kept.place);
  }
  focusIn(cards.querySelector(`[data-repo="${CSS.escape(kept.place.dataset.repo)}"]`) ?? cards.children[kept.index]);
});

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
