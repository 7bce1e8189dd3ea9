// Elements are built from text and attributes, never from markup, so a patch's names stay text.

export const byId = (id) => document.getElementById(id);

function fill(element, properties, children) {
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== undefined) element.setAttribute(key, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

export const html = (tag, properties = {}, ...children) =>
  fill(document.createElement(tag), properties, children);

export const svg = (tag, properties = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);

export const clamp = (number, low = 0, high = 1) => Math.max(low, Math.min(number, high));

export const words = (name) => name.replaceAll("_", " ");

// Map.groupBy is too new for many tablets.
export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items)
    (groups.get(keyOf(item)) ?? groups.set(keyOf(item), []).get(keyOf(item))).push(item);
  return groups;
}

let toastTimer;

export function toast(text, isError = false) {
  const box = byId("toast");
  box.textContent = text;
  box.className = isError ? "error" : "";
  box.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.hidden = true), isError ? 6000 : 2500);
}

// Calls `down` and `up` for a finger, the mouse, or the space and enter keys.
export function holdable(element, down, up) {
  let isDown = false;
  const change = (wanted, event) => {
    if (wanted !== isDown) (isDown = wanted) ? down(event) : up(event);
  };
  const isKey = (event) => event.key === " " || event.key === "Enter";
  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    change(true, event);
  });
  element.addEventListener("keydown", (event) => isKey(event) && change(true, event));
  element.addEventListener("keyup", (event) => isKey(event) && change(false, event));
  for (const name of ["lostpointercapture", "blur"]) {
    element.addEventListener(name, (event) => change(false, event));
  }
  return element;
}
