// A repo that is known only by name gets its details soon after it is first shown. This puts them in without a reload.
(() => {
  const WAITS = [1, 2, 3, 5, 10, 20, 30, 60]; // Seconds.
  const AT_ONCE = 40;
  const awaited = () => [...document.querySelectorAll("[data-awaited]")];
  let timer;

  function watch(round = 0) {
    clearTimeout(timer);
    if (round >= WAITS.length || !awaited().length) return;
    timer = setTimeout(() => ask().catch(() => {}).then(() => watch(round + 1)), 1000 * WAITS[round]);
  }

  async function ask() {
    const lines = awaited().slice(0, AT_ONCE);
    if (!lines.length) return;
    const query = new URLSearchParams(lines.map((line) => ["repo", line.dataset.awaited]));
    const reply = await fetch(`${lines[0].dataset.from}?${query}`);
    const cards = new DOMParser().parseFromString(await reply.text(), "text/html");
    for (const line of lines) {
      const card = cards.querySelector(`[data-name="${CSS.escape(line.dataset.awaited)}"]`);
      if (card) fill(line, card);
    }
  }

  // Only the facts change. The reasons, the buttons and the focus stay.
  function fill(line, card) {
    const place = line.parentNode;
    const pitch = card.querySelector(".pitch");
    line.textContent = pitch.textContent;
    line.classList.toggle("none", pitch.matches(".none"));
    delete line.dataset.awaited;
    if (!card.querySelector(".card")) return;
    place.querySelector(".facts")?.replaceWith(...card.querySelectorAll(".facts, .topics"));
    if (!place.matches(".card")) return;
    place.className = card.querySelector(".card").className;
    for (const part of ["h3 .owner", "h3 .name"]) place.querySelector(part).replaceWith(card.querySelector(part));
    place.querySelector("header").append(...card.querySelectorAll("header .badge"));
  }

  document.addEventListener("htmx:load", () => watch());
  watch();
})();
