// The view of the whole grid: each name once, inside the frame and clear of the controls.
import { clamp } from "./arrays.js";
import { view } from "./state.js";
import { theme } from "./theme.js";
import { gap, HEIGHT, WIDTH } from "./torus.js";

/** A middle and a size, in pixels.
 * @typedef {{x: number, y: number, width: number, height: number}} Patch */

export function isWhole() {
  return view.zoom < 1.05;
}

/** @param {Patch} a @param {Patch} b */
export function collide(a, b) {
  return (
    2 * Math.abs(a.x - b.x) < a.width + b.width && 2 * Math.abs(a.y - b.y) < a.height + b.height
  );
}

/** @returns {Patch[]} */
function controlPatches() {
  return ["#select", "#legend", ".tools"].map((selector) => {
    const control = /** @type {HTMLElement} */ (document.querySelector(selector));
    const [width, height] = [control.offsetWidth, control.offsetHeight];
    return { x: control.offsetLeft + width / 2, y: control.offsetTop + height / 2, width, height };
  });
}

/** From places in cells to pixels. Each name takes the free spot that is nearest to its own.
 * @template {Patch} T @param {T[]} pins @param {import("./camera.js").Frame} frame */
export function framed(pins, { scale, width, height }) {
  const taken = controlPatches();
  return pins.flatMap((pin) => {
    const x = width / 2 + gap(view.x, pin.x, WIDTH) * scale;
    const y = height / 2 + gap(view.y, pin.y, HEIGHT) * scale;
    if (x < 0 || x > width || y < 0 || y > height) return [];
    for (let turn = 0; turn < 300; turn++) {
      const reach = 11 * Math.sqrt(turn);
      const spot = {
        ...pin,
        x: clamp(x + reach * Math.sin(2.4 * turn), pin.width / 2, width - pin.width / 2),
        y: clamp(y + reach * Math.cos(2.4 * turn), pin.height / 2, height - pin.height / 2),
      };
      if (taken.some((other) => collide(spot, other))) continue;
      taken.push(spot);
      return [spot];
    }
    return [];
  });
}

/** Fades the repeats around the middle copy of the grid.
 * @param {CanvasRenderingContext2D} pen @param {import("./camera.js").Frame} frame */
export function veilRepeats(pen, { scale, width, height }) {
  pen.beginPath();
  pen.rect(0, 0, width, height);
  pen.rect(
    (width - WIDTH * scale) / 2,
    (height - HEIGHT * scale) / 2,
    WIDTH * scale,
    HEIGHT * scale,
  );
  pen.fillStyle = `${theme().paper}a6`;
  pen.fill("evenodd");
}
