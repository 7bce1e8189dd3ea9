import { control, follow, forgetControls, listenForValues, readout } from "./controls.js";
import { byId, html } from "./dom.js";
import { drawFlow } from "./flow.js";
import { offerKeyboard } from "./keyboard.js";
import { offerLearning } from "./learn.js";
import { connect, on, send } from "./link.js";
import { drawMeters } from "./meters.js";
import { offerMonitor } from "./monitor.js";
import { buildRack, lightScene, reveal, showScenes } from "./rack.js";
import { followStage } from "./stage.js";

let house = {};
let scenes = {};

function showView(view) {
  document.body.dataset.view = view;
  for (const tab of document.querySelectorAll("nav button"))
    tab.setAttribute("aria-pressed", tab.dataset.view === view);
}

function build(outline) {
  const scrolled = document.querySelector("main").scrollTop;
  const focused = document.activeElement.getAttribute("aria-label");
  house = Object.fromEntries(outline.house.map((each) => [each.labels.at(-1), each]));
  forgetControls();
  buildRack(outline);
  showScenes(scenes, house.morph);
  drawFlow(outline, (path) => (showView("controls"), reveal(path)));
  byId("master").replaceChildren(control(house.master, "master", "across"));
  byId("tempo").replaceChildren(readout(house.tempo), html("small", {}, "Tempo"));
  follow(house.show.path, (value) => byId("show-mode").setAttribute("aria-pressed", value > 0));
  byId("keyboard").hidden = !outline.has_voices;
  document.title = `${outline.patch ?? "No patch"} · Sideman`;
  document.querySelector("main").scrollTop = scrolled;
  if (focused)
    document.querySelector(`[aria-label="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}

// A control that is under a finger is not rebuilt until the finger lifts.
const fingers = new Set();
let unbuilt = null;

function buildWhenFree() {
  if (!unbuilt || fingers.size) return;
  build(unbuilt);
  unbuilt = null;
}

addEventListener("gotpointercapture", ({ target, pointerId }) => {
  if (target.closest("[data-path]")) fingers.add(pointerId);
});
addEventListener("lostpointercapture", ({ pointerId }) => {
  if (fingers.delete(pointerId)) setTimeout(buildWhenFree);
});

on("outline", (outline) => {
  unbuilt = outline;
  buildWhenFree();
});
on("scenes", (news) => showScenes((scenes = news), house.morph));
on("scene", lightScene);
on("sound", drawMeters);
listenForValues();
followStage();
offerLearning();
offerKeyboard();
offerMonitor();
for (const tab of document.querySelectorAll("nav button"))
  tab.addEventListener("click", () => showView(tab.dataset.view));
byId("show-mode").addEventListener("click", ({ currentTarget }) =>
  send("touch", {
    positions: { [house.show.path]: +(currentTarget.getAttribute("aria-pressed") !== "true") },
  }),
);
addEventListener("contextmenu", (event) => event.target.matches("input") || event.preventDefault());
connect();
