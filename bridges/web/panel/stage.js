// The transport, the set list, what is under way, and what Claude has been doing.

import { byId, html, toast } from "./dom.js";
import { on, send } from "./link.js";

// Rebuilding a list under a finger would lose its tap.
function showList(id, items, build) {
  const [list, key] = [byId(id), JSON.stringify(items)];
  if (list.dataset.key !== key) list.replaceChildren(...items.map(build));
  list.dataset.key = key;
}

function showStatus(status) {
  byId("name").textContent = status.song ?? status.patch ?? "No patch";
  byId("subtitle").textContent = status.song
    ? `Song ${status.number} of ${status.songs}`
    : "Sideman";
  byId("notes").textContent = status.notes ?? "";
  byId("place").textContent = `${status.bar}.${Math.floor(status.beat)}`;
  byId("start").setAttribute("aria-pressed", status.running);
  const beats = Array.from(
    { length: Math.min(parseInt(status.metre), 12) },
    (_, n) => status.running && n + 1 === Math.floor(status.beat),
  );
  showList("beats", beats, (isLit) => html("i", { class: isLit ? "lit" : "" }));
  const facts = [
    status.clock && "MIDI clock",
    status.recording && "Recording",
    status.device,
    `${status.voices} voices`,
    `load ${(100 * status.load).toFixed(1)}%`,
    `${status.xruns} xruns`,
  ];
  byId("health").textContent = facts.filter(Boolean).join("  ·  ");
  byId("health").classList.toggle("trouble", status.xruns > 0 || status.load > 0.7);
  const learning = status.learning
    ? [`Move a MIDI control for ${status.learning.slice(1, -1)}`]
    : [];
  showList("warnings", [...learning, ...status.warnings], (text) => html("p", {}, text));
}

function showSongs(songs) {
  byId("set-list").hidden = !songs.length;
  showList("songs", songs, ({ number, name, playing }) =>
    html(
      "li",
      {},
      html(
        "button",
        { "aria-pressed": !!playing, onclick: () => send("goto", { song: `${number}` }) },
        html("small", {}, `${number}`),
        name,
      ),
    ),
  );
}

function showPending(changes) {
  byId("agenda").hidden = !changes.length;
  byId("fire").hidden = !changes.some(({ state }) => state === "armed");
  showList("pending", changes.slice(0, 12), ({ id, state, what }) =>
    html(
      "li",
      {},
      html("span", {}, html("small", {}, state), what),
      html(
        "button",
        { "aria-label": `Cancel ${what}`, onclick: () => send("cancel", { id }) },
        "✕",
      ),
    ),
  );
}

function showCalls(calls) {
  showList("calls", [...calls].reverse(), ({ what, outcome, ok }) =>
    html("li", { class: ok ? "" : "refused" }, what, outcome && html("small", {}, outcome)),
  );
}

function showReply({ ok, error, undone, redone }) {
  if (!ok) toast(`${error.message}. ${error.hint}`, true);
  else if (undone || redone) toast(undone ? `Undone: ${undone}` : `Redone: ${redone}`);
}

function showChanges(changes) {
  for (const { path, display } of changes) if (path === "/sideman/map") toast(display);
}

export function followStage() {
  on("status", showStatus);
  on("songs", showSongs);
  on("pending", showPending);
  on("calls", showCalls);
  on("reply", showReply);
  on("changes", showChanges);
  for (const button of document.querySelectorAll("[data-do]")) {
    const act = () => send(button.dataset.do);
    // These two cannot wait for the finger to lift. A click with no detail is from a key.
    const isPrompt = ["tap", "panic"].includes(button.dataset.do);
    if (isPrompt) button.addEventListener("pointerdown", act);
    button.addEventListener("click", ({ detail }) => (isPrompt && detail) || act());
  }
}
