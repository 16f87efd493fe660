// The chat works without this file. It brings each new turn into view, and keeps the cursor in the question field.

document.addEventListener("htmx:load", ({ target }) => {
  if (!target.matches(".turn")) return;
  target.scrollIntoView({ block: "start" });
  if (document.activeElement === document.body) document.getElementById("question").focus({ preventScroll: true });
});
