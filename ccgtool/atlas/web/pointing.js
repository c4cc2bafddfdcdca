// What lies under the pointer, and what a click there does.
import { choose, flyToWindow, openDocument, searchFor } from "./actions.js";
import { about } from "./atlas.js";
import { currentFrame, isZoomedOut, placeAt, viewport } from "./camera.js";
import { loaded, textOf } from "./documents.js";
import { byId, fill, make } from "./dom.js";
import { currentSearch } from "./focus.js";
import { dotRadius, roomPerDot } from "./ground.js";
import { snippet } from "./listing.js";
import { canvas, redraw, scene } from "./scene.js";
import { state } from "./state.js";
import { currentDots } from "./terrain.js";
import { currentTopics } from "./topics.js";
import { cellAt, gap, HEIGHT, WIDTH, WINDOW_HEIGHT, WINDOW_WIDTH, wrap } from "./torus.js";

/** With less room than this, dots are too thick to aim at. */
const LEAST_ROOM_PER_DOT = 250;
const tip = byId("tip");

/** @param {number} x @param {number} y */
function dotAt(x, y) {
  const [dots, { scale }, place] = [currentDots(), currentFrame(), placeAt(x, y)];
  if (!dots || state.document >= 0 || roomPerDot(scale) < LEAST_ROOM_PER_DOT) return -1;
  let [nearest, least] = [-1, (dotRadius(scale) + 3) / scale];
  for (const row of dots.rows) {
    const across = gap(place.x, dots.xs[row], WIDTH);
    if (Math.abs(across) > least) continue;
    const distance = Math.hypot(across, gap(place.y, dots.ys[row], HEIGHT));
    if (distance < least) [nearest, least] = [row, distance];
  }
  return nearest;
}

/** @param {import("./torus.js").Box} box */
export function chooseBox({ x, y, width, height }) {
  const sides = [Math.min(width, WIDTH), Math.min(height, HEIGHT)];
  choose(`box:${[wrap(x, WIDTH), wrap(y, HEIGHT), ...sides]}`);
}

/** Picks the island, the topic or, zoomed in, the window at a pixel.
 * @param {number} x @param {number} y */
export function choosePlace(x, y) {
  const place = placeAt(x, y);
  const cell = cellAt(place.x, place.y);
  const island = currentSearch()?.ofCell[cell] ?? -1;
  const topic = currentTopics().list[currentTopics().ofCell[cell]];
  const [width, height] = [WINDOW_WIDTH, WINDOW_HEIGHT];
  if (island >= 0) choose(`island:${island + 1}`);
  else if (isZoomedOut() && topic) choose(`topic:${topic.id}`);
  else {
    const corner = { x: Math.round(place.x - width / 2), y: Math.round(place.y - height / 2) };
    chooseBox({ ...corner, width, height });
  }
}

/** @param {number} x @param {number} y
 * @returns {{act: () => void, row?: number, hint?: string}} */
export function targetAt(x, y) {
  /** @param {import("./layout.js").Spot} spot */
  const isUnder = (spot) =>
    Math.abs(spot.x - x) < spot.width / 2 - 4 && Math.abs(spot.y - y) < spot.height / 2 - 3;
  const select = scene.labels.pins.find(isUnder)?.pin.select;
  if (select === "window") {
    const place = placeAt(x, y + (WINDOW_HEIGHT * currentFrame().scale) / 2);
    return { act: () => flyToWindow(place), hint: "Zoom to this window" };
  }
  if (select) return { act: () => choose(select), hint: "Show what is here" };
  // Zoomed out, a click is meant for the region, unless a search has left few dots.
  const row = isZoomedOut() && !state.query ? -1 : dotAt(x, y);
  if (row >= 0) return { act: () => openDocument(row), row };
  // Zoomed out, words cover the regions, and a click there is meant for the region.
  const word = isZoomedOut() ? undefined : scene.labels.words.find(isUnder);
  if (word) return { act: () => searchFor(word.text), hint: `Search for “${word.text}”` };
  return { act: () => choosePlace(x, y) };
}

export function hideTip() {
  tip.hidden = true;
  if (scene.pointedRow >= 0) redraw();
  scene.pointedRow = -1;
}

/** @param {number} x @param {number} y */
export async function hover(x, y) {
  const { row = -1, hint } = targetAt(x, y);
  canvas.classList.toggle("pointing", row >= 0 || Boolean(hint));
  if (row < 0) hideTip();
  if (row < 0 && !hint) return;
  if (hint) fill(tip, hint);
  else {
    scene.pointedRow = row;
    redraw();
    const text = await textOf(row);
    if (scene.pointedRow !== row) return;
    const group = state.color >= 0 && loaded().cells[state.color][row];
    const heading = make("strong", loaded().ids[row], group && ` · ${group}`);
    fill(tip, about.documents && heading, ...snippet(text, currentSearch()?.keywords ?? []));
  }
  tip.hidden = false;
  const left = Math.min(x + 14, viewport.width - tip.offsetWidth - 8);
  const isLow = y + 18 + tip.offsetHeight > viewport.height;
  tip.style.translate = `${left}px ${isLow ? y - 12 - tip.offsetHeight : y + 18}px`;
}
