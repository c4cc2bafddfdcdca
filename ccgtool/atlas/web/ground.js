// Paints the terrain and the dots. That is slow, so moving the view only shifts the last painting.
import { clamp, scatter } from "./arrays.js";
import { eachCopy } from "./camera.js";
import { colourColumn } from "./state.js";
import { currentDots, currentTerrain } from "./terrain.js";
import { blend, theme } from "./theme.js";
import { gap, HEIGHT, SIZE, WIDTH } from "./torus.js";

/** @typedef {import("./camera.js").Frame} Frame */

const OVERHANG = 260;
const PIXELS_PER_DOT = 110;

const sheet = document.createElement("canvas");
/** @type {{frame: Frame, showing: unknown[]} | undefined} */
let painted;

/** Calls `draw` once for each copy of the grid in the frame, clipped to it and in cell units.
 * @param {CanvasRenderingContext2D} pen @param {Frame} frame @param {() => void} draw */
export function eachTile(pen, { left, top, scale, width, height }, draw) {
  const ratio = pen.getTransform().a;
  /** Whole device pixels, or the copies would show a seam. @param {number} cells */
  const snapped = (cells) => Math.round(cells * scale * ratio) / ratio;
  for (let x = Math.floor(left / WIDTH) * WIDTH - left; x * scale < width; x += WIDTH) {
    for (let y = Math.floor(top / HEIGHT) * HEIGHT - top; y * scale < height; y += HEIGHT) {
      pen.save();
      pen.beginPath();
      const [x0, y0] = [snapped(x), snapped(y)];
      pen.rect(x0, y0, snapped(x + WIDTH) - x0, snapped(y + HEIGHT) - y0);
      pen.clip();
      pen.transform(scale, 0, 0, scale, x * scale, y * scale);
      draw();
      pen.restore();
    }
  }
}

/** The pixels of map for each dot, on average. @param {number} scale */
export function roomPerDot(scale) {
  return (SIZE * scale * scale) / (currentDots()?.rows.length || 1);
}

/** @param {number} scale */
export function dotRadius(scale) {
  return clamp(Math.sqrt(roomPerDot(scale)) / 13, 0.8, Math.min(3.6, 1.3 + scale / 40));
}

/** @param {CanvasRenderingContext2D} pen @param {Frame} frame */
function paintTerrain(pen, frame) {
  const { areas, colours, lowlands, borders } = currentTerrain();
  const { paper, tint } = theme();
  pen.fillStyle = pen.strokeStyle = paper;
  pen.fillRect(0, 0, frame.width, frame.height);
  eachTile(pen, frame, () => {
    areas.forEach((area, index) => {
      pen.fillStyle = blend(paper, colours[index], colourColumn() < 0 ? tint : 0.7 * tint);
      pen.fill(area);
    });
    pen.fillStyle = paper;
    pen.globalAlpha = 0.2;
    for (const lowland of lowlands) pen.fill(lowland);
    pen.globalAlpha = 1;
    pen.lineWidth = 2.5 / frame.scale;
    pen.lineJoin = "round";
    for (const border of borders) pen.stroke(border);
  });
}

/** @param {CanvasRenderingContext2D} pen @param {Frame} frame */
function paintDots(pen, frame) {
  const dots = currentDots();
  if (!dots) return;
  const radius = dotRadius(frame.scale);
  // Where they would bury the words, a fair sample stands for all until the reader zooms in.
  const shown = roomPerDot(frame.scale) / PIXELS_PER_DOT;
  const pixels = dots.colours.map(() => /** @type {number[]} */ ([]));
  for (const row of dots.rows) {
    if (scatter(row, 2) > shown) continue;
    eachCopy(frame, dots.xs[row], dots.ys[row], 4, (x, y) => pixels[dots.colourOf[row]].push(x, y));
  }
  pen.globalAlpha = colourColumn() >= 0 ? 0.85 : radius < 2.5 ? 0.45 : 0.58;
  pixels.forEach((coordinates, index) => {
    pen.fillStyle = blend(dots.colours[index], theme().ink, 0.12);
    for (let at = 0; at < coordinates.length; at += 2) {
      const [x, y] = [coordinates[at], coordinates[at + 1]];
      if (radius < 1.3) {
        pen.fillRect(x - radius, y - radius, 1.8 * radius, 1.8 * radius);
        continue;
      }
      pen.beginPath();
      pen.arc(x, y, radius, 0, 2 * Math.PI);
      pen.fill();
    }
  });
  pen.globalAlpha = 1;
}

/** @param {Frame} seen @param {number} ratio @param {number} overhang In pixels. */
function paint(seen, ratio, overhang) {
  const { scale } = seen;
  const [width, height] = [seen.width + 2 * overhang, seen.height + 2 * overhang];
  const [left, top] = [seen.left - overhang / scale, seen.top - overhang / scale];
  const frame = { left, top, scale, width, height };
  [sheet.width, sheet.height] = [width * ratio, height * ratio];
  const pen = /** @type {CanvasRenderingContext2D} */ (sheet.getContext("2d", { alpha: false }));
  pen.scale(ratio, ratio);
  paintTerrain(pen, frame);
  paintDots(pen, frame);
  return frame;
}

/** Where an earlier painting falls in the frame. @param {Frame} old @param {Frame} frame */
function placement(old, frame) {
  const stretch = frame.scale / old.scale;
  const [width, height] = [old.width * stretch, old.height * stretch];
  const [spareX, spareY] = [(width - frame.width) / 2, (height - frame.height) / 2];
  const x = gap(frame.left - spareX / frame.scale, old.left, WIDTH) * frame.scale - spareX;
  const y = gap(frame.top - spareY / frame.scale, old.top, HEIGHT) * frame.scale - spareY;
  const covers = x <= 0 && y <= 0 && x + width >= frame.width && y + height >= frame.height;
  return { x, y, width, height, stretch, covers };
}

/** @param {CanvasRenderingContext2D} pen @param {Frame} frame @param {boolean} isMoving */
export function drawGround(pen, frame, isMoving) {
  const ratio = pen.getTransform().a;
  const showing = [currentTerrain(), currentDots(), theme(), ratio];
  const isCurrent = painted?.showing.every((it, i) => it === showing[i]);
  const old = painted && isCurrent ? placement(painted.frame, frame) : null;
  if (!painted || !old?.covers || old.stretch > 2.5 || (old.stretch !== 1 && !isMoving)) {
    // A new picture is wanted at once, and gets its room for panning when the reader first pans.
    painted = { frame: paint(frame, ratio, isCurrent ? OVERHANG : 2), showing };
  }
  const { x, y, width, height } = placement(painted.frame, frame);
  pen.drawImage(sheet, Math.round(x * ratio) / ratio, Math.round(y * ratio) / ratio, width, height);
}
