// One control for each parameter. The engine knows the scales, so these deal in positions, 0 to 1.

import { clamp, holdable, html, svg, words } from "./dom.js";
import { heldButtons, on, send, touch } from "./link.js";

const TRAVEL = 220; // Pixels for a knob's whole range.
const RESTING_MS = 200; // After this, a finger no longer outranks what the engine says.
const KEY_STEPS = {
  ArrowUp: 1,
  ArrowRight: 1,
  ArrowDown: -1,
  ArrowLeft: -1,
  PageUp: 10,
  PageDown: -10,
  Home: -100,
  End: 100,
};

let shown = new Map(); // From each path to its controls' redraws.
let values = {};
let mappings = {};

export function forgetControls() {
  shown = new Map();
}

export function follow(path, redraw) {
  shown.set(path, [...(shown.get(path) ?? []), redraw]);
  if (values[path]) redraw(...values[path]);
}

export function listenForValues() {
  on("values", (moved) => {
    Object.assign(values, moved);
    for (const path in moved) for (const redraw of shown.get(path) ?? []) redraw(...moved[path]);
  });
  on("mappings", (all) => {
    mappings = all;
    for (const cell of document.querySelectorAll(".cell")) label(cell);
  });
  on("changes", (changes) => {
    for (const { path } of changes.filter(({ source }) => source === "mcp" || source === "voice")) {
      for (const cell of document.querySelectorAll(`[data-path="${CSS.escape(path)}"]`)) {
        cell.animate({ background: ["#4cd7e640", "transparent"] }, 1800);
      }
    }
  });
}

function label(cell) {
  cell.dataset.midi = mappings[cell.dataset.path] ?? "";
}

// The value as text, which turns into a field for typing one.
export function readout({ path, labels }) {
  const field = html("input", {
    class: "readout",
    "aria-label": `Type ${labels.slice(1).join(" ")}`,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    enterkeyhint: "done",
    onfocus: () => field.select(),
    onblur: () => (field.value = values[path]?.[2] ?? ""),
    onkeydown: ({ key }) => {
      if (key === "Enter") send("set", { values: { [path]: field.value } });
      if (key === "Enter" || key === "Escape") field.blur();
    },
  });
  follow(
    path,
    (_value, _position, text) => document.activeElement === field || (field.value = text),
  );
  return field;
}

function slider(parameter, shape, draw, distance) {
  const { path, min, max, step } = parameter;
  let position = 0;
  let finger = null;
  let movedAt = -Infinity;
  let unheeded = null;
  const catchUp = () => {
    if (!unheeded || (finger && performance.now() - movedAt < RESTING_MS)) return;
    draw((position = unheeded.at), unheeded.goal);
    unheeded = null;
  };
  const move = (by) => {
    catchUp();
    movedAt = performance.now();
    unheeded = null;
    draw((position = clamp(position + by)));
    touch(path, position);
  };
  const element = html("div", {
    class: shape,
    role: "slider",
    tabindex: 0,
    "aria-label": parameter.labels.slice(1).join(" "),
    "aria-valuemin": min,
    "aria-valuemax": max,
    onpointerdown: (event) => {
      finger = event;
      element.setPointerCapture(event.pointerId);
    },
    // It moves from where it is, so a stray touch never makes it leap.
    onpointermove: (event) => {
      if (event.pointerId !== finger?.pointerId) return;
      const moved = distance(
        event.clientX - finger.clientX,
        finger.clientY - event.clientY,
        element,
      );
      finger = event;
      if (moved) move(moved * (event.shiftKey ? 0.1 : 1));
    },
    onlostpointercapture: () => {
      finger = null;
      catchUp();
    },
    onkeydown: (event) => {
      const size = Math.max(event.shiftKey ? 0.001 : 0.01, step / (max - min));
      if (event.key in KEY_STEPS) move(KEY_STEPS[event.key] * size);
      else if (event.key === "Delete" || event.key === "Backspace")
        send("set", { values: { [path]: parameter.default_text } });
      else if (event.key === "Enter") element.parentNode.querySelector("input").focus();
      else return;
      event.preventDefault();
    },
  });
  follow(path, (value, at, text, goal) => {
    unheeded = { at, goal };
    catchUp();
    element.classList.toggle("ramping", goal !== undefined);
    element.setAttribute("aria-valuenow", value);
    element.setAttribute("aria-valuetext", text);
  });
  return element;
}

function arc(from, to) {
  const [first, last] = [Math.min(from, to), Math.max(from, to)].map(
    (at) => (at * 1.5 - 0.75) * Math.PI,
  );
  const point = (angle) =>
    `${(28 * Math.sin(angle)).toFixed(2)} ${(-28 * Math.cos(angle)).toFixed(2)}`;
  return `M${point(first)}A28 28 0 ${+(last - first > Math.PI)} 1 ${point(last)}`;
}

function knob(parameter) {
  const [value, ahead] = ["value", "ahead"].map((name) => svg("path", { class: name }));
  const pointer = svg("line", { class: "pointer", y1: -8, y2: -18 });
  const draw = (at, goal = at) => {
    value.setAttribute("d", arc(parameter.zero, at));
    ahead.setAttribute("d", arc(at, goal));
    pointer.setAttribute("transform", `rotate(${at * 270 - 135})`);
  };
  const element = slider(parameter, "knob", draw, (right, up) => (right + up) / TRAVEL);
  const track = svg("path", { class: "track", d: arc(0, 1) });
  element.append(
    svg(
      "svg",
      { viewBox: "-32 -32 64 60" },
      track,
      value,
      ahead,
      svg("circle", { r: 21 }),
      pointer,
    ),
  );
  return element;
}

function fader(parameter, isAcross) {
  const parts = html(
    "div",
    { class: "slot" },
    ["fill", "unity", "ahead", "cap"].map((name) => html("i", { class: name })),
  );
  const draw = (at, goal = at) => {
    for (const [name, number] of Object.entries({ at, goal, unity: parameter.zero }))
      parts.style.setProperty(`--${name}`, number);
  };
  const distance = (right, up, { clientWidth, clientHeight }) =>
    isAcross ? right / clientWidth : up / Math.max(clientHeight, TRAVEL);
  const element = slider(parameter, isAcross ? "fader across" : "fader upright", draw, distance);
  element.append(parts);
  return element;
}

export function pad({ path, kind, labels }, text) {
  const element = html(
    "button",
    { class: "pad", "data-path": path, "aria-label": labels.slice(1).join(" ") },
    text,
  );
  const put = (position) => send("touch", { positions: { [path]: position } });
  follow(path, (value) => element.setAttribute("aria-pressed", value > 0));
  if (kind === "toggle") element.addEventListener("click", () => put(+!values[path]?.[0]));
  else
    holdable(
      element,
      () => heldButtons.add(path) && put(1),
      () => heldButtons.delete(path) && put(0),
    );
  return element;
}

function menu({ path, choices, labels }) {
  const onchange = () =>
    send("touch", { positions: { [path]: element.selectedIndex / (choices.length - 1) } });
  const options = choices.map((name) => html("option", {}, name));
  const element = html("select", { "aria-label": labels.slice(1).join(" "), onchange }, options);
  follow(path, (value) => (element.selectedIndex = value));
  return element;
}

function meter({ path, choices }) {
  const [bar, text] = [
    html("div", { class: "gauge" }, html("i")),
    html("output", { "aria-live": "off" }),
  ];
  follow(path, (_value, at, said) => {
    bar.style.setProperty("--at", at);
    text.textContent = said;
  });
  return choices.length ? [text] : [bar, text];
}

export function control(parameter, name = parameter.labels.at(-1), shape = "") {
  const { path, kind, scale, help } = parameter;
  const isFader = shape === "across" || (scale === "fader" && shape !== "large");
  const parts = {
    number: () => [
      isFader ? fader(parameter, shape === "across") : knob(parameter),
      readout(parameter),
    ],
    choice: () => [menu(parameter)],
    meter: () => meter(parameter),
  }[kind]?.() ?? [pad(parameter, html("i", { class: "lamp" }))];
  const properties = {
    class: `cell ${kind} ${shape}`,
    "data-path": kind === "meter" ? undefined : path,
    title: help,
  };
  const cell = html("div", properties, html("span", { class: "name" }, words(name)), parts);
  label(cell);
  return cell;
}
