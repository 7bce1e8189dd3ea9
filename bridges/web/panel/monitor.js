// Plays the output in the browser. An audio worklet would need HTTPS, so it queues buffers instead.

import { byId } from "./dom.js";
import { address, on } from "./link.js";

const LEAD_SECONDS = 0.12;
const LONGEST_LEAD_SECONDS = 0.6;

let rate = 48000;
let playing = null;

function start() {
  const context = new AudioContext({ sampleRate: rate });
  const socket = new WebSocket(address("audio"));
  let next = 0; // In frames, so that the pieces join exactly.
  socket.binaryType = "arraybuffer";
  socket.onmessage = ({ data }) => {
    const samples = new Int16Array(data);
    const buffer = context.createBuffer(2, samples.length / 2, rate);
    for (const side of [0, 1]) {
      buffer.copyToChannel(
        Float32Array.from({ length: buffer.length }, (_, n) => samples[2 * n + side] / 32767),
        side,
      );
    }
    const lead = next / rate - context.currentTime;
    if (lead > LONGEST_LEAD_SECONDS) return;
    if (lead < 0.005) next = Math.round((context.currentTime + LEAD_SECONDS) * rate);
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    source.start(next / rate);
    next += buffer.length;
  };
  socket.onclose = () => {
    context.close();
    setTimeout(() => playing === socket && start(), 500);
  };
  playing = socket;
}

export function offerMonitor() {
  on("status", (status) => (rate = status.rate));
  byId("monitor").addEventListener("click", () => {
    const socket = playing;
    playing = null;
    if (socket) socket.close();
    else start();
    byId("monitor").setAttribute("aria-pressed", !socket);
  });
}
