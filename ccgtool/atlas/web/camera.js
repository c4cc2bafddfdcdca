// Between cells and pixels, and moving the view.
import { argmax, clamp, largest, range } from "./arrays.js";
import { view } from "./state.js";
import { keepAddress } from "./steps.js";
import { gap, HEIGHT, WIDTH, wrap } from "./torus.js";

const MOST_PIXELS_PER_CELL = 640;
const isCalm = matchMedia("(prefers-reduced-motion: reduce)");

/** The canvas in CSS pixels, and what to call when the view moves. */
export const viewport = { width: 1, height: 1, onMove: () => {} };

/** A view as pixels: `left` and `top` are the cell coordinates of the first pixel.
 * @typedef {{left: number, top: number, scale: number, width: number, height: number}} Frame */

/** Pixels per cell when the whole grid shows, unless it is so long that it would only repeat. */
function wholeScale() {
  const fits = [viewport.width / WIDTH, viewport.height / HEIGHT];
  return Math.max(Math.min(...fits), Math.max(...fits) / 2.2);
}

/** @returns {Frame} */
export function currentFrame() {
  const { width, height } = viewport;
  const scale = wholeScale() * view.zoom;
  return {
    left: view.x - width / 2 / scale,
    top: view.y - height / 2 / scale,
    scale,
    width,
    height,
  };
}

/** Zoomed out, the map shows the topics' names and a click picks a topic. */
export function isZoomedOut() {
  return view.zoom < 1.9;
}

/** @param {number} x @param {number} y In pixels. */
export function placeAt(x, y) {
  const { left, top, scale } = currentFrame();
  return { x: left + x / scale, y: top + y / scale };
}

/** Calls `visit` with the pixel of each copy of a place that is within `margin` of the frame.
 * @param {Frame} frame @param {number} x @param {number} y @param {number} margin
 * @param {(x: number, y: number) => void} visit */
export function eachCopy({ left, top, scale, width, height }, x, y, margin, visit) {
  const firstX = wrap((x - left) * scale + margin, WIDTH * scale) - margin;
  const firstY = wrap((y - top) * scale + margin, HEIGHT * scale) - margin;
  for (let px = firstX; px < width + margin; px += WIDTH * scale) {
    for (let py = firstY; py < height + margin; py += HEIGHT * scale) visit(px, py);
  }
}

let motion = 0;
let settling = 0;

/** @param {number} zoom */
const allowedZoom = (zoom) => clamp(zoom, 1, Math.max(3, MOST_PIXELS_PER_CELL / wholeScale()));

/** @param {number} x @param {number} y @param {number} zoom */
export function jumpTo(x, y, zoom) {
  Object.assign(view, { x: wrap(x, WIDTH), y: wrap(y, HEIGHT), zoom: allowedZoom(zoom) });
  viewport.onMove();
  clearTimeout(settling);
  settling = setTimeout(keepAddress, 150);
}

/** @param {number} right @param {number} down In pixels. */
export function panBy(right, down) {
  const { scale } = currentFrame();
  jumpTo(view.x + right / scale, view.y + down / scale, view.zoom);
}

/** Zooms while the place under a pixel stays put.
 * @param {number} factor @param {number} x @param {number} y */
export function zoomAbout(factor, x = viewport.width / 2, y = viewport.height / 2) {
  const [fixed, zoom] = [placeAt(x, y), allowedZoom(view.zoom * factor)];
  const kept = view.zoom / zoom;
  jumpTo(fixed.x + (view.x - fixed.x) * kept, fixed.y + (view.y - fixed.y) * kept, zoom);
}

export function halt() {
  cancelAnimationFrame(motion);
}

/** Calls `step` with parts that add up to 1, quickly at first.
 * @param {number} milliseconds @param {(part: number) => void} step */
export function animate(milliseconds, step) {
  halt();
  const start = performance.now();
  let done = 0;
  const advance = () => {
    const time = isCalm.matches ? 1 : Math.min(1, (performance.now() - start) / milliseconds);
    const eased = 1 - (1 - time) ** 3;
    step(eased - done);
    done = eased;
    if (time < 1) motion = requestAnimationFrame(advance);
  };
  motion = requestAnimationFrame(advance);
}

/** @param {number} x @param {number} y @param {number} zoom */
export function flyTo(x, y, zoom) {
  const [right, down] = [gap(view.x, x, WIDTH), gap(view.y, y, HEIGHT)];
  const factor = allowedZoom(zoom) / view.zoom;
  animate(500, (part) =>
    jumpTo(view.x + right * part, view.y + down * part, view.zoom * factor ** part),
  );
}

/** The view that best shows some places: its edges keep furthest from them.
 * @param {import("./torus.js").Place[]} places
 * @param {number} margin Cells to show around them; by default, the whole grid. */
export function viewOf(places, margin = Infinity) {
  /** @param {number[]} values @param {number} extent */
  const along = (values, extent) => {
    const room = range(extent).map((edge) =>
      Math.min(...values.map((value) => Math.abs(gap(edge, value, extent)))),
    );
    return { middle: argmax(room) + extent / 2, span: extent + 2 * (margin - largest(room)) };
  };
  const across = along(
    places.map((place) => place.x),
    WIDTH,
  );
  const down = along(
    places.map((place) => place.y),
    HEIGHT,
  );
  const scale = Math.min(viewport.width / across.span, viewport.height / down.span);
  return { x: across.middle, y: down.middle, zoom: clamp(scale / wholeScale(), 1, 3) };
}
