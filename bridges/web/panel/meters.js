// Levels and the spectrum.

import { byId, clamp } from "./dom.js";

const FLOOR_DB = -60;
const MARKS_DB = [-48, -36, -24, -12, -6, 0];
const MARKS_HZ = { 100: "100", 1000: "1k", 10000: "10k" };
const FALL_DB = 1.5; // Each frame.

let bands = [];

function canvasContext(id) {
  const canvas = byId(id);
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "10px system-ui";
  context.textBaseline = "top";
  return [context, width, height];
}

function gradient(context, line, stops) {
  const made = context.createLinearGradient(...line);
  for (const [at, colour] of stops) made.addColorStop(at, colour);
  return made;
}

function drawLevels({ outputs, inputs }) {
  const named = (levels, name) => levels.map((level, n) => [`${name}${n + 1}`, level]);
  const heard = ([, level], n) => n < 2 || level > FLOOR_DB;
  const rows = [...named(outputs, "").filter(heard), ...named(inputs, "in ").filter(heard)].slice(
    0,
    8,
  );
  const [context, width, height] = canvasContext("levels");
  const [left, pitch] = [26, Math.min((height - 14) / rows.length, 18)];
  const x = (level) => left + clamp(1 - level / FLOOR_DB) * (width - left - 4);
  const colours = gradient(
    context,
    [left, 0, width, 0],
    [
      [0, "#2f9e6b"],
      [0.7, "#6fe09a"],
      [0.86, "#ffb13c"],
      [0.97, "#ff4d4f"],
    ],
  );
  rows.forEach(([name, level], row) => {
    context.fillStyle = "#8d93a1";
    context.fillText(name, 0, row * pitch + 1);
    context.fillStyle = "#08090b";
    context.fillRect(left, row * pitch, x(0) - left, pitch - 3);
    context.fillStyle = colours;
    context.fillRect(left, row * pitch, x(level) - left, pitch - 3);
  });
  context.fillStyle = "#8d93a1";
  context.textAlign = "center";
  for (const level of MARKS_DB) context.fillText(level, x(level), height - 11);
}

function drawSpectrum({ spectrum }) {
  bands = spectrum.map((level, n) => Math.max(level, (bands[n] ?? level) - FALL_DB));
  const [context, width, height] = canvasContext("spectrum");
  for (const [hertz, name] of Object.entries(MARKS_HZ)) {
    const x = (width * Math.log(hertz / 30)) / Math.log(20000 / 30);
    context.fillStyle = "#22252d";
    context.fillRect(x, 0, 1, height);
    context.fillStyle = "#8d93a1";
    context.fillText(name, x + 4, 4);
  }
  context.moveTo(-2, height + 2);
  bands.forEach((level, n) =>
    context.lineTo((width * n) / (bands.length - 1), (height + 2) * clamp(level / -96)),
  );
  context.lineTo(width + 2, height + 2);
  context.fillStyle = gradient(
    context,
    [0, 0, 0, height],
    [
      [0, "#ffb13c90"],
      [1, "#ffb13c08"],
    ],
  );
  context.strokeStyle = "#ffb13c";
  context.lineWidth = 1.5;
  context.lineJoin = "round";
  context.fill();
  context.stroke();
}

export function drawMeters(sound) {
  if (!sound.spectrum || !byId("levels").clientWidth) return;
  byId("limiting").classList.toggle("lit", sound.limiting);
  drawLevels(sound);
  drawSpectrum(sound);
}
