// Keys for any number of fingers. Nearer the front is louder, and a finger may slide.

import { byId, clamp, html } from "./dom.js";
import { send } from "./link.js";

const NAMES = ["C", "C♯", "D", "D♯", "E", "F", "F♯", "G", "G♯", "A", "A♯", "B"];
const TYPED = [
  "KeyA",
  "KeyW",
  "KeyS",
  "KeyE",
  "KeyD",
  "KeyF",
  "KeyT",
  "KeyG",
  "KeyY",
  "KeyH",
  "KeyU",
  "KeyJ",
  "KeyK",
];
const WHITE_KEY_PIXELS = 44;

const down = new Map(); // From each finger, or letter, to its key.
let lowest = 48;

function play(finger, key, velocity = 0.8) {
  const before = down.get(finger);
  if (before === key) return;
  if (key === undefined) down.delete(finger);
  else down.set(finger, key);
  if (before !== undefined && ![...down.values()].includes(before))
    send("key", { key: before, velocity: 0 });
  if (key !== undefined) send("key", { key, velocity });
  const sounding = new Set(down.values());
  for (const each of document.querySelectorAll("[data-key]"))
    each.classList.toggle("down", sounding.has(+each.dataset.key));
}

function underFinger(event) {
  const element = document
    .elementFromPoint(event.clientX, event.clientY)
    ?.closest("#keyboard [data-key]");
  const box = element?.getBoundingClientRect();
  play(
    event.pointerId,
    element ? +element.dataset.key : undefined,
    box && clamp(0.35 + (0.65 * (event.clientY - box.top)) / box.height, 0.1),
  );
}

function build() {
  const octaves = clamp(Math.floor((innerWidth - 60) / (7 * WHITE_KEY_PIXELS)), 1, 4);
  const keys = Array.from({ length: 12 * octaves + 1 }, (_, n) => lowest + n).filter(
    (key) => key < 128,
  );
  const row = html("div", {
    class: "keys",
    role: "group",
    "aria-label": "Keyboard. The letters A to K play it",
  });
  for (const key of keys) {
    const name = NAMES[key % 12];
    row.append(
      html(
        "div",
        { class: name.length > 1 ? "black" : "white", "data-key": key },
        name === "C" && `C${key / 12 - 1}`,
      ),
    );
  }
  row.style.setProperty("--whites", row.querySelectorAll(".white").length);
  row.addEventListener("pointerdown", (event) => {
    row.setPointerCapture(event.pointerId);
    underFinger(event);
  });
  row.addEventListener(
    "pointermove",
    (event) => row.hasPointerCapture(event.pointerId) && underFinger(event),
  );
  row.addEventListener("lostpointercapture", (event) => play(event.pointerId));
  const shift = (by, text, label) =>
    html(
      "button",
      { "aria-label": label, onclick: () => ((lowest = clamp(lowest + by, 12, 96)), build()) },
      text,
    );
  liftAll();
  byId("keyboard").replaceChildren(
    html("div", { class: "octaves" }, shift(12, "+", "Octave up"), shift(-12, "−", "Octave down")),
    row,
  );
}

function liftAll() {
  for (const finger of [...down.keys()]) play(finger);
}

export function offerKeyboard() {
  let width = innerWidth;
  build();
  addEventListener("resize", () => width === (width = innerWidth) || build());
  addEventListener("blur", liftAll);
  addEventListener("keyup", ({ code }) => play(code));
  addEventListener("keydown", ({ code, target, ctrlKey, metaKey, altKey }) => {
    const isTyping = target.matches("input, select") || ctrlKey || metaKey || altKey;
    if (TYPED.includes(code) && !isTyping && !byId("keyboard").hidden)
      play(code, lowest + TYPED.indexOf(code));
  });
}
