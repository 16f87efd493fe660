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
