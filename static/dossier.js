// The dossier's map, which is drawn by the server. This adds zoom, names and ways to reach each place.

const MAX_ZOOM = 8;
const REACH = 22; // Pixels from a place within which the pointer means it.
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOM_KEYS = { "+": 1.6, "=": 1.6, "-": 0.625, 0: 0 };

function enliven(tasteMap) {
  const [pane, land, names, readout] = [".window", ".land", ".names", ".readout"].map((each) => tasteMap.querySelector(each));
  const places = [...land.querySelectorAll(".place")].map((link) => {
    const mark = link.firstElementChild;
    const [x, y] = ["x", "y"].map((axis) => parseFloat(mark.getAttribute(axis) ?? mark.getAttribute(`c${axis}`)) / 100);
    return { link, x, y, picked: link.matches(".picked"), ...link.dataset };
  });
  const tip = land.appendChild(text("tip"));
  let zoom = 1, chosen, drag, pinch, naming;

  function text(kind) {
    const made = document.createElementNS(land.namespaceURI, "text");
    made.setAttribute("class", kind);
    made.setAttribute("aria-hidden", "true");
    return made;
  }

  function write(label, place, words, dx, dy) {
    label.textContent = words;
    Object.entries({ x: `${100 * place.x}%`, y: `${100 * place.y}%`, dx, dy }).forEach((each) => label.setAttribute(...each));
    return label;
  }

  // The place for which `cost` is least, given its offset in pixels from a point of the drawing.
  function nearest(x, y, cost) {
    const { width, height } = land.getBoundingClientRect();
    const costs = places.map((place) => cost((place.x - x) * width, (place.y - y) * height));
    const least = Math.min(...costs);
    return least < Infinity ? places[costs.indexOf(least)] : undefined;
  }

  function under({ clientX, clientY }) {
    const { left, top, width, height } = land.getBoundingClientRect();
    const within = (dx, dy) => (Math.hypot(dx, dy) < REACH ? Math.hypot(dx, dy) : Infinity);
    return nearest((clientX - left) / width, (clientY - top) / height, within);
  }

  function choose(place) {
    if (!place || place === chosen) return;
    chosen?.link.classList.remove("chosen");
    (chosen = place).link.classList.add("chosen");
    places.forEach(({ link }) => (link.tabIndex = link === place.link ? 0 : -1)); // The map is one stop for Tab.
    write(tip, place, place.name, 0, -14).style.textAnchor = place.x < 0.3 ? "start" : place.x > 0.7 ? "end" : "middle";
    const [link, note, pitch] = readout.children;
    [link.textContent, link.href] = [place.name, place.link.getAttribute("href")];
    [note.textContent, pitch.textContent] = [place.note, place.pitch];
    readout.hidden = false;
    tasteMap.querySelector(".unchosen").hidden = true;
  }

  // Prints as many names as there is room for, picks and the best known first.
  function printNames() {
    const { width, height } = land.getBoundingClientRect();
    const taken = [...land.querySelectorAll(".region-name")].map((label) => label.getBBox());
    const around = (place, size) => ({ x: place.x * width - size, y: place.y * height - size, width: 2 * size, height: 2 * size });
    const meet = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
    taken.push(...places.map((place) => around(place, place.picked ? 7 : 2)));
    const [ruler, style] = [document.createElement("canvas").getContext("2d"), getComputedStyle(names)];
    names.replaceChildren();
    for (const place of places) {
      const words = place.name.split("/")[1];
      ruler.font = `${place.picked ? 600 : 400} ${style.fontSize} ${style.fontFamily}`;
      const half = ruler.measureText(words).width / 2 + 2;
      const sides = [[half + 8, -5], [-half - 8, -5], [0, 9], [0, -20]];
      const boxes = sides.map(([dx, dy]) => ({ x: place.x * width + dx - half, y: place.y * height + dy, width: 2 * half, height: 11, dx, dy }));
      const box = boxes.find((box) => box.x > 0 && box.x + box.width < width && !taken.some((other) => meet(box, other)));
      if (!box) continue;
      taken.push(box);
      names.append(write(text(place.picked ? "picked" : ""), place, words, box.dx, box.dy + 9));
    }
  }

  // The point under `at`, or else the middle of the window, stays where it is.
  function zoomBy(factor, at) {
    const frame = pane.getBoundingClientRect();
    const x = at ? at.clientX - frame.left : frame.width / 2, y = at ? at.clientY - frame.top : frame.height / 2;
    const [left, top, before] = [pane.scrollLeft + x, pane.scrollTop + y, zoom];
    zoom = Math.min(MAX_ZOOM, Math.max(1, zoom * factor));
    land.style.setProperty("--zoom", zoom);
    pane.classList.toggle("zoomed", zoom > 1);
    pane.scrollTo((left * zoom) / before - x, (top * zoom) / before - y);
  }

  function middleOf({ link }) {
    const { left, top, width, height } = link.getBoundingClientRect();
    return { clientX: left + width / 2, clientY: top + height / 2 };
  }

  pane.addEventListener("pointerdown", (event) => (drag = { moved: 0, touch: event.pointerType !== "mouse", before: chosen }));
  pane.addEventListener("dragstart", (event) => event.preventDefault());
  pane.addEventListener("pointermove", (event) => {
    if (event.pointerType !== "mouse") return; // Fingers scroll the window by themselves.
    if (event.buttons && drag) {
      drag.moved += Math.hypot(event.movementX, event.movementY);
      pane.scrollBy(-event.movementX, -event.movementY);
    } else {
      const place = under(event);
      pane.classList.toggle("pointing", Boolean(place));
      choose(place);
    }
  });
  // A click opens a place. A first tap only names it, and a second opens it.
  pane.addEventListener("click", (event) => {
    if (!event.detail || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const place = drag?.moved < 5 && under(event);
    if (place && (!drag.touch || place === drag.before)) location.assign(place.link.getAttribute("href"));
    choose(place);
  });
  pane.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return; // Otherwise the page could not be scrolled past the map.
    event.preventDefault();
    zoomBy(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 100), event);
  }, { passive: false });
  pane.addEventListener("touchstart", () => (pinch = undefined), { passive: true });
  pane.addEventListener("touchmove", (event) => {
    const [a, b] = event.touches;
    if (!b) return;
    if (event.cancelable) event.preventDefault();
    const span = Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    if (pinch) zoomBy(span / pinch, { clientX: (a.clientX + b.clientX) / 2, clientY: (a.clientY + b.clientY) / 2 });
    pinch = span;
  }, { passive: false });

  pane.addEventListener("focusin", ({ target }) => choose(places.find(({ link }) => link === target)));
  pane.addEventListener("keydown", (event) => {
    const from = places.find(({ link }) => link === event.target);
    if (!from || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) {
      const [right, down] = ARROWS[event.key];
      const ahead = (dx, dy) => (dx * right + dy * down > 1 ? Math.hypot(dx, dy) + Math.abs(dx * down + dy * right) : Infinity);
      nearest(from.x, from.y, ahead)?.link.focus();
    } else if (event.key in ZOOM_KEYS) {
      zoomBy(ZOOM_KEYS[event.key], middleOf(from));
    } else {
      return;
    }
    event.preventDefault();
  });

  tasteMap.querySelectorAll("[data-zoom]").forEach((button) => button.addEventListener("click", () => zoomBy(button.dataset.zoom)));
  tasteMap.querySelector(".zoom").hidden = false;
  places[0].link.tabIndex = 0;
  new ResizeObserver(() => {
    clearTimeout(naming);
    naming = setTimeout(printNames, 60);
  }).observe(land);
}

htmx.onLoad((loaded) => loaded.querySelectorAll(".taste-map").forEach(enliven));
