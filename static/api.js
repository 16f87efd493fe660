// Sends the call that a form on the API's page describes, and shows the answer as text.
async function send(form) {
  const { method, csrf } = form.dataset;
  let path = form.dataset.path;
  const query = new URLSearchParams();
  for (const [name, value] of new FormData(form)) {
    if (path.includes(`{${name}}`)) path = path.replace(`{${name}}`, encodeURIComponent(value));
    else if (value) query.append(name, value);
  }
  const address = query.size ? `${path}?${query}` : path;
  const [status, answer] = form.querySelectorAll("[role=status], pre");
  status.textContent = `${method} ${address} …`;
  answer.hidden = true;
  try {
    const headers = { "Content-Type": "application/json", "X-CSRFToken": csrf };
    const response = await fetch(address, { method, headers, body: form.querySelector("textarea")?.value });
    answer.hidden = response.status === 204;
    answer.textContent = answer.hidden ? "" : JSON.stringify(await response.json(), null, 2);
    status.textContent = `${method} ${address} answered ${response.status}`;
  } catch {
    status.textContent = "The site did not answer. Try again in a moment.";
  }
}

for (const form of document.querySelectorAll("form[data-path]")) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    send(form);
  });
}
