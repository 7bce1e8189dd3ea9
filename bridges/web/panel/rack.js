// The patch as modules: those to perform with first, then a row for each group.

import { control, follow, pad } from "./controls.js";
import { byId, groupBy, html, words } from "./dom.js";
import { send } from "./link.js";

const MOST_OPEN = 90; // Parameters. In a larger patch, groups start folded.
const opened = new Map();
const revealers = new Map(); // By node.

const moduleOf = (title, note, ...parts) =>
  html(
    "section",
    { class: "module" },
    html("h3", {}, html("b", {}, words(title)), html("small", {}, note)),
    html("div", { class: "cells" }, parts.flat()),
  );

function nodeModule({ path, type, parameters }, title) {
  const nameOf = (each) =>
    each.path
      .slice(path.length + 1)
      .replace("/mod/", " ← ")
      .replace(/^(in|out)\//, "");
  const bypass = parameters.find((each) => nameOf(each) === "bypass");
  const rest = parameters
    .filter((each) => each !== bypass)
    .sort((a, b) => (a.kind === "meter") - (b.kind === "meter"));
  const module = moduleOf(
    title,
    type === title || type === "group" || type === "pattern" ? "" : type,
    rest.map((each) => control(each, nameOf(each).includes(" ") ? nameOf(each) : undefined)),
  );
  module.dataset.node = path;
  if (bypass) {
    module.firstChild.append(pad(bypass, "Bypass"));
    follow(bypass.path, (value) => module.classList.toggle("bypassed", value > 0));
  }
  return module;
}

function looperModule({ path, parameters }) {
  const pads = parameters
    .filter(({ kind }) => kind === "button")
    .map((each) => pad(each, each.labels.at(-1)));
  const meters = parameters.filter(({ kind }) => kind === "meter").map((each) => control(each));
  return moduleOf(path.split("/").at(-1), "looper", html("div", { class: "pads" }, pads), meters);
}

// Each parameter belongs to the nearest node or pattern above it.
function nodesOf({ nodes, patterns, parameters }) {
  const holders = [...nodes, ...patterns.map((path) => ({ path, type: "pattern" }))];
  const byPath = new Map(holders.map((node) => [node.path, { ...node, parameters: [] }]));
  for (const each of parameters.filter(({ is_macro }) => !is_macro)) {
    let path = each.path;
    while (path && !byPath.has(path)) path = path.slice(0, path.lastIndexOf("/"));
    byPath.get(path)?.parameters.push(each);
  }
  return [...byPath.values()].filter((node) => node.parameters.length);
}

function groupOf(node, root) {
  const [, patch, first, ...rest] = node.path.split("/");
  if (`/${patch}` !== root) return patch;
  if (node.type === "pattern") return "patterns";
  return first && (rest.length || node.type === "group") && first !== "out" ? first : "";
}

export function buildRack(outline) {
  const nodes = nodesOf(outline);
  const macros = outline.parameters
    .filter(({ is_macro }) => is_macro)
    .map((each) => control(each, undefined, "large"));
  const switches = nodes
    .filter(({ type }) => type === "pattern")
    .map(({ parameters }) => parameters[0]);
  const patterns = html(
    "div",
    { class: "pads" },
    switches.map((each) => pad(each, words(each.labels.at(-2)))),
  );
  byId("perform").replaceChildren(
    ...[
      macros.length && moduleOf("Macros", "", macros),
      html("section", { id: "scenes", class: "module" }),
      switches.length && moduleOf("Patterns", "", patterns),
      ...nodes.filter(({ type }) => type === "looper").map(looperModule),
    ].filter(Boolean),
  );

  const isOfTheRig = ({ path }) => !`${path}/`.startsWith(`${outline.root}/`);
  const groups = groupBy(
    nodes.sort((a, b) => isOfTheRig(a) - isOfTheRig(b)),
    (node) => groupOf(node, outline.root),
  );
  let room = MOST_OPEN;
  revealers.clear();
  byId("groups").replaceChildren(
    ...[...groups].map(([name, members]) => {
      const rack = html("div", { class: "rack" });
      const titleOf = ({ path }) =>
        path
          .split("/")
          .slice(2)
          .filter((part, depth) => depth || part !== name)
          .join(" · ") ||
        name ||
        "out";
      const build = () =>
        rack.firstChild || rack.append(...members.map((node) => nodeModule(node, titleOf(node))));
      const group = html(
        "details",
        {},
        html(
          "summary",
          { onclick: () => opened.set(name, !group.open) },
          words(name || outline.patch),
        ),
        rack,
      );
      group.addEventListener("toggle", () => group.open && build());
      for (const { path } of members)
        revealers.set(path, () => (build(), (group.open = true), group));
      if ((group.open = opened.get(name) ?? room > 0)) build();
      room -= members.reduce((sum, node) => sum + node.parameters.length, 0);
      return group;
    }),
  );
}

export function reveal(path) {
  const group = [...revealers].find(([node]) => `${node}/`.startsWith(`${path}/`))?.[1]();
  const module = group?.querySelector(`[data-node="${CSS.escape(path)}"]`) ?? group;
  module?.scrollIntoView({ block: "center" });
  module?.animate({ outline: ["2px solid #ffb13c", "2px solid transparent"] }, 1500);
}

let litScene = "";

export function lightScene(name) {
  litScene = name;
  for (const pad of document.querySelectorAll("[data-scene]"))
    pad.setAttribute("aria-pressed", pad.dataset.scene === name);
}

export function showScenes({ scenes = [], morph = [] }, morphParameter) {
  const names = scenes.map(({ name }) => name);
  const pads = names.map((name) =>
    html(
      "button",
      { class: "pad", "data-scene": name, onclick: () => send("scene", { name }) },
      name,
    ),
  );
  const field = html("input", {
    placeholder: "Capture as",
    "aria-label": "Capture a scene as",
    enterkeyhint: "done",
  });
  field.addEventListener("keydown", ({ key }) => {
    if (key === "Enter" && field.value.trim()) send("capture", { name: field.value.trim() });
  });
  const ends = morph.map((chosen, end) => {
    const onchange = () => send("morph", { name: ends[0].value, to: ends[1].value });
    const menu = html(
      "select",
      { "aria-label": `Morph ${end ? "to" : "from"}`, onchange },
      names.map((name) => html("option", { value: name }, name)),
    );
    menu.value = chosen;
    return menu;
  });
  const fader =
    ends.length &&
    html("div", { class: "morph" }, ends[0], control(morphParameter, "morph", "across"), ends[1]);
  byId("scenes").replaceChildren(
    ...moduleOf("Scenes", "", html("div", { class: "pads" }, pads, field), fader).children,
  );
  lightScene(litScene);
}
