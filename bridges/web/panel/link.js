// The socket to Sideman. Nothing is queued while it is down: a late command is worse than none.

const RETRY_MS = 500;
const SILENCE_MS = 4000;

const listeners = [];
let socket;
let heardAt = 0;
let positions = null;

export const heldButtons = new Set();

export const address = (name) => `ws://${location.host}/%20panel/${name}${location.search}`;

export const on = (key, listener) => listeners.push([key, listener]);

export function send(command, given = {}) {
  if (socket?.readyState !== WebSocket.OPEN) return;
  socket.send(JSON.stringify({ command, arguments: given, held: [...heldButtons] }));
}

// All fingers' moves in one frame go as one message.
export function touch(path, position) {
  if (!positions) {
    positions = {};
    requestAnimationFrame(() => {
      send("touch", { positions });
      positions = null;
    });
  }
  positions[path] = position;
}

function retry() {
  socket.onclose = socket.onmessage = null;
  socket.close();
  heardAt = Infinity;
  document.body.classList.add("offline");
  setTimeout(connect, RETRY_MS);
}

export function connect() {
  heardAt = performance.now();
  socket = new WebSocket(address("socket"));
  socket.onclose = retry;
  socket.onmessage = ({ data }) => {
    const news = JSON.parse(data);
    heardAt = performance.now();
    if ("is_lost" in news) document.body.classList.toggle("offline", news.is_lost);
    for (const [key, listener] of listeners) if (key in news) listener(news[key]);
  };
}

// A network that drops away closes nothing.
setInterval(() => performance.now() - heardAt > SILENCE_MS && retry(), RETRY_MS);
