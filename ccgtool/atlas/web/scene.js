// Draws the map: the ground, the selection, an open document's windows, and the labels.
import { remembered } from "./arrays.js";
import { currentFrame, eachCopy, viewport } from "./camera.js";
import { areasOf } from "./contours.js";
import { byId } from "./dom.js";
import { currentExplanation, currentSelection, searchKey } from "./focus.js";
import { veilRepeats } from "./framing.js";
import { dotRadius, drawGround, eachTile } from "./ground.js";
import { font, labelsIn, measure } from "./layout.js";
import { state } from "./state.js";
import { currentDots } from "./terrain.js";
import { blend, theme } from "./theme.js";
import { topicsKey } from "./topics.js";
import { middleOf, windowAt } from "./torus.js";

export const canvas = /** @type {HTMLCanvasElement} */ (byId("map"));
const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));

/** What is on screen now. */
export const scene = {
  /** @type {ReturnType<typeof labelsIn>} */
  labels: { pins: [], words: [] },
  /** The box being dragged. @type {import("./torus.js").Box?} */
  sweep: null,
  /** The document to ring, as the pointer is on its dot or on its entry in a list. */
  pointedRow: -1,
};

const selectedArea = remembered(
  () => [state.select, searchKey(), topicsKey()],
  () => {
    const selection = currentSelection();
    if (!selection || ["all", "elsewhere"].includes(selection.kind) || selection.box) return null;
    const [outside, inside] = areasOf(selection.inside, 2);
    return { outside, inside };
  },
);

/** @param {import("./torus.js").Box} box @param {string} colour @param {number} thickness */
function drawBox(box, colour, thickness) {
  const [frame, middle] = [currentFrame(), middleOf(box)];
  const [width, height] = [box.width * frame.scale, box.height * frame.scale];
  context.strokeStyle = colour;
  context.fillStyle = `${colour}1f`;
  context.lineWidth = thickness;
  eachCopy(frame, middle.x, middle.y, Math.max(width, height), (x, y) => {
    context.beginPath();
    context.roundRect(x - width / 2, y - height / 2, width, height, 7);
    context.fill();
    context.stroke();
  });
}

/** @param {import("./layout.js").Word[]} words */
function drawWords(words) {
  let current = "";
  for (const { text, x, y, size, offer } of words.toSorted((a, b) => a.size - b.size)) {
    const wanted = font(size, offer.bold ? 700 : 400);
    if (wanted !== current) context.font = current = wanted;
    context.fillStyle = offer.colour;
    context.fillText(text, x, y);
  }
}

/** @param {import("./layout.js").PlacedPin} placed */
function drawName({ pin, x, y, size }) {
  const { ink, paper } = theme();
  /** @param {string} text @param {string} style @param {number} down @param {number} depth */
  const write = (text, style, down, depth) => {
    context.font = style;
    context.strokeText(text, x, y + down);
    context.fillStyle = blend(pin.colour, ink, depth);
    context.fillText(text, x, y + down);
  };
  context.strokeStyle = `${paper}b8`;
  context.lineWidth = 4;
  write(pin.subtitle, font(Math.round(0.68 * size), 500), 0.62 * size, 0.68);
  write(pin.title, font(size, 700), pin.subtitle ? -0.42 * size : 0, 0.8);
}

/** @param {import("./layout.js").PlacedPin} placed */
function drawBadge({ pin, x, y, width, size }) {
  const [left, badge] = [x - width / 2 + 1, measure(pin.badge, size, 700) + 16];
  /** @param {number} length @param {string} colour */
  const pill = (length, colour) => {
    context.fillStyle = colour;
    context.beginPath();
    context.roundRect(left, y - 12.5, length, 25, 12.5);
    context.fill();
  };
  pill(width - 2, theme().paper);
  context.strokeStyle = pin.colour;
  context.lineWidth = 1.5;
  context.stroke();
  pill(badge, blend(pin.colour, "#000000", 0.22));
  context.font = font(size, 700);
  context.fillStyle = "#ffffff";
  context.fillText(pin.badge, left + badge / 2, y + 0.5);
  context.fillStyle = theme().ink;
  context.fillText(pin.title, left + (badge + width) / 2 - 2, y + 0.5);
}

/** @param {number} row */
function drawRing(row) {
  const [dots, frame] = [currentDots(), currentFrame()];
  if (!dots || !(dots.xs[row] >= 0)) return;
  eachCopy(frame, dots.xs[row], dots.ys[row], 10, (x, y) => {
    context.beginPath();
    context.arc(x, y, dotRadius(frame.scale) + 3, 0, 2 * Math.PI);
    [context.fillStyle, context.strokeStyle, context.lineWidth] = [theme().ink, theme().paper, 2.5];
    context.fill();
    context.stroke();
  });
}

/** @param {boolean} isMoving */
function drawScene(isMoving) {
  const [frame, { ink, paper }] = [currentFrame(), theme()];
  const ratio = canvas.width / frame.width;
  context.setTransform(ratio, 0, 0, ratio, 0, 0);
  Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
  drawGround(context, frame, isMoving);

  const [explanation, area] = [currentExplanation(), selectedArea()];
  if (explanation) {
    context.fillStyle = `${paper}c4`;
    context.fillRect(0, 0, frame.width, frame.height);
    for (const { position, colour, share } of explanation) {
      drawBox(windowAt(position), colour, 1 + 14 * share);
    }
  } else if (area) {
    eachTile(context, frame, () => {
      [context.fillStyle, context.strokeStyle] = [`${paper}8c`, ink];
      context.lineWidth = 2 / frame.scale;
      context.fill(area.outside);
      context.stroke(area.inside);
    });
  }
  const box = scene.sweep ?? (explanation ? null : currentSelection()?.box);
  if (box) drawBox(box, ink, 2);

  scene.labels = labelsIn(frame);
  drawWords(scene.labels.words);
  veilRepeats(context, frame);
  for (const placed of scene.labels.pins) (placed.pin.badge ? drawBadge : drawName)(placed);
  drawRing(scene.pointedRow);
}

let pendingFrame = 0;
let pendingRest = 0;

/** Draws at the next frame; while the view is moving, again once it has come to rest. */
export function redraw(isMoving = false) {
  clearTimeout(pendingRest);
  cancelAnimationFrame(pendingFrame);
  pendingFrame = requestAnimationFrame(() => {
    drawScene(isMoving);
    if (isMoving) pendingRest = setTimeout(redraw, 140);
  });
}

export function fitCanvas() {
  const ratio = Math.min(devicePixelRatio, 2);
  viewport.width = Math.max(1, canvas.clientWidth);
  viewport.height = Math.max(1, canvas.clientHeight);
  [canvas.width, canvas.height] = [viewport.width * ratio, viewport.height * ratio];
  drawScene(false);
}
