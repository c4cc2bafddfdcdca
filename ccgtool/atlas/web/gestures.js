// Mouse, touch, keyboard and the buttons on the map.
import { flyToWhole } from "./actions.js";
import { clamp } from "./arrays.js";
import { about } from "./atlas.js";
import { animate, halt, panBy, placeAt, viewport, zoomAbout } from "./camera.js";
import { saveFile } from "./csv.js";
import { byId } from "./dom.js";
import { undo } from "./edits.js";
import { labelByKey } from "./labelling.js";
import { chooseBox, choosePlace, hideTip, hover, targetAt } from "./pointing.js";
import { canvas, redraw, scene } from "./scene.js";
import { stepBack, steps } from "./steps.js";

const SLACK = 5;
const selectButton = byId("select");

/** @type {Map<number, {x: number, y: number}>} */
const pointers = new Map();
const drag = { x: 0, y: 0, hasMoved: false, isSweep: false, speedX: 0, speedY: 0, time: 0 };

/** A double click means only to zoom, so it undoes what its first click did. */
let firstClick = { time: -Infinity, depth: 0, x: 0, y: 0 };

/** @param {boolean} isOn */
function setSelecting(isOn) {
  selectButton.setAttribute("aria-pressed", String(isOn));
  canvas.classList.toggle("selecting", isOn);
}

/** @param {number} factor @param {number} [x] @param {number} [y] */
function glideZoom(factor, x, y) {
  animate(260, (part) => zoomAbout(factor ** part, x, y));
}

/** @param {number} right @param {number} down */
function glidePan(right, down, milliseconds = 220) {
  animate(milliseconds, (part) => panBy(right * part, down * part));
}

/** The whole cells between where the drag began and a pixel.
 * @param {number} x @param {number} y */
function sweptBox(x, y) {
  const from = placeAt(Math.min(x, drag.x), Math.min(y, drag.y));
  const to = placeAt(Math.max(x, drag.x), Math.max(y, drag.y));
  const [left, top] = [Math.floor(from.x), Math.floor(from.y)];
  return {
    x: left,
    y: top,
    width: Math.floor(to.x) + 1 - left,
    height: Math.floor(to.y) + 1 - top,
  };
}

/** @param {PointerEvent} event */
function press(event) {
  if (event.button) return;
  const { offsetX: x, offsetY: y } = event;
  halt();
  hideTip();
  canvas.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, { x, y });
  const isSweep = pointers.size === 1 && (event.shiftKey || canvas.matches(".selecting"));
  Object.assign(drag, { x, y, isSweep, hasMoved: pointers.size > 1, speedX: 0, speedY: 0 });
  scene.sweep = null;
}

/** @param {PointerEvent} event */
function move(event) {
  const { offsetX: x, offsetY: y } = event;
  const last = pointers.get(event.pointerId);
  if (!last) return void hover(x, y);
  drag.hasMoved ||= Math.hypot(x - drag.x, y - drag.y) > SLACK;
  if (!drag.hasMoved) return;
  const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
  pointers.set(event.pointerId, { x, y });
  if (other) {
    panBy((last.x - x) / 2, (last.y - y) / 2);
    const [before, after] = [last, { x, y }].map((at) =>
      Math.hypot(at.x - other.x, at.y - other.y),
    );
    zoomAbout(after / (before || after || 1) || 1, (x + other.x) / 2, (y + other.y) / 2);
  } else if (drag.isSweep) {
    scene.sweep = sweptBox(x, y);
    redraw();
  } else {
    panBy(last.x - x, last.y - y);
    const elapsed = Math.max(8, event.timeStamp - drag.time);
    drag.speedX = (drag.speedX + (last.x - x) / elapsed) / 2;
    drag.speedY = (drag.speedY + (last.y - y) / elapsed) / 2;
    drag.time = event.timeStamp;
  }
}

/** @param {PointerEvent} event */
function release(event) {
  if (!pointers.delete(event.pointerId) || pointers.size) return;
  const { sweep } = scene;
  scene.sweep = null;
  if (event.type === "pointercancel") redraw();
  else if (sweep) {
    setSelecting(false);
    chooseBox(sweep);
  } else if (!drag.hasMoved) {
    const { offsetX: x, offsetY: y, timeStamp: time } = event;
    if (time - firstClick.time < 500 && Math.hypot(x - firstClick.x, y - firstClick.y) < SLACK)
      return;
    firstClick = { time, depth: steps.depth, x, y };
    targetAt(event.offsetX, event.offsetY).act();
  } else if (event.pointerType === "touch" && event.timeStamp - drag.time < 60) {
    glidePan(200 * drag.speedX, 200 * drag.speedY, 600);
  }
}

/** @param {WheelEvent} event */
function wheel(event) {
  event.preventDefault();
  halt();
  hideTip();
  // A pinch on a trackpad arrives as a wheel with Ctrl and small steps.
  const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 4 : 1);
  const factor = 2 ** (-clamp(pixels, -400, 400) / 350);
  zoomAbout(factor, event.offsetX, event.offsetY);
}

/** @type {Record<string, () => void>} */
const KEYS = {
  ArrowLeft: () => glidePan(-120, 0),
  ArrowRight: () => glidePan(120, 0),
  ArrowUp: () => glidePan(0, -120),
  ArrowDown: () => glidePan(0, 120),
  "+": () => glideZoom(1.6),
  "=": () => glideZoom(1.6),
  "-": () => glideZoom(1 / 1.6),
  0: flyToWhole,
  "/": () => byId("query").focus(),
  Enter: () => choosePlace(viewport.width / 2, viewport.height / 2),
  Escape: () => {
    if (!scene.sweep && !canvas.matches(".selecting")) return stepBack();
    setSelecting(false);
    pointers.clear();
    scene.sweep = null;
    redraw();
  },
  l: () => document.getElementById("new-label")?.focus(),
  u: undo,
};

/** @param {KeyboardEvent} event */
function key(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  const isTyping =
    target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey;
  const isForPanel = event.key.startsWith("Arrow") && target.closest("aside");
  const isForOther = event.key === "Enter" && target !== canvas;
  if (!isTyping && /^[1-9]$/.test(event.key)) labelByKey(Number(event.key), target);
  if (isTyping || isForPanel || isForOther || !Object.hasOwn(KEYS, event.key)) return;
  event.preventDefault();
  KEYS[event.key]();
}

export function listenToGestures() {
  canvas.addEventListener("pointerdown", press);
  canvas.addEventListener("pointermove", move);
  canvas.addEventListener("pointerup", release);
  canvas.addEventListener("pointercancel", release);
  canvas.addEventListener("pointerleave", hideTip);
  canvas.addEventListener("wheel", wheel, { passive: false });
  canvas.addEventListener("dblclick", (event) => {
    const { offsetX: x, offsetY: y } = event;
    const zoom = () => glideZoom(2, x, y);
    if (steps.depth === firstClick.depth) return zoom();
    stepBack();
    // The browser goes back a moment later, and that would stop the zoom.
    if (steps.depth === firstClick.depth) zoom();
    else addEventListener("popstate", zoom, { once: true });
  });
  document.addEventListener("keydown", key);
  byId("zoom-in").addEventListener("click", KEYS["+"]);
  byId("zoom-out").addEventListener("click", KEYS["-"]);
  byId("whole").addEventListener("click", KEYS[0]);
  selectButton.addEventListener("click", () => setSelecting(!canvas.matches(".selecting")));
  byId("picture").addEventListener("click", () =>
    canvas.toBlob((picture) => picture && saveFile(picture, about.title, "png")),
  );
  byId("legend").addEventListener("toggle", () => redraw());
  byId("grip").addEventListener("click", () =>
    byId("grip").setAttribute("aria-expanded", String(document.body.classList.toggle("pulled"))),
  );
}
