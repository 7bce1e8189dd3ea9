// While Learn is on, a touch chooses what the next MIDI control will move, and moves nothing.

import { byId, toast } from "./dom.js";
import { on, send } from "./link.js";

export function offerLearning() {
  const button = byId("learn");
  const isOn = () => document.body.classList.contains("learning");
  const turn = (wanted) => {
    document.body.classList.toggle("learning", wanted);
    button.setAttribute("aria-pressed", wanted);
  };
  let isWaiting = false;
  on("status", (status) => (isWaiting = "learning" in status));
  button.addEventListener("click", () => {
    if (isWaiting) return send("map", { remove: true });
    turn(!isOn());
    if (isOn()) toast("Touch a control, then move a knob");
  });

  const intercept = (event) => {
    const chosen = isOn() && event.target.closest("[data-path], [data-scene], [data-do]");
    const isOtherKey = event.type === "keydown" && event.key !== "Enter";
    if (!chosen || isOtherKey) return;
    // Panic works whatever else is going on.
    if (chosen.id !== "panic") event.stopPropagation();
    event.preventDefault();
    if (event.type === "pointerdown") return;
    const { path, scene } = chosen.dataset;
    send("map", path ? { path } : scene ? { scene } : { do: chosen.dataset.do });
    turn(false);
  };
  for (const name of ["pointerdown", "click", "keydown"])
    document.addEventListener(name, intercept, true);
}
