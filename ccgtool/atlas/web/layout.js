// Places words so that none overlap. Each step of zoom has its own layout, made for the step's
// smallest scale and only where the reader has been, so words hold still while the map pans.
import { clamp, range, scatter } from "./arrays.js";
import { about } from "./atlas.js";
import { eachCopy, isZoomedOut } from "./camera.js";
import { collide, framed, isWhole } from "./framing.js";
import { view } from "./state.js";
import { FONT } from "./theme.js";
import { currentTopics } from "./topics.js";
import { cellAt, cornerOf, gap, HEIGHT, SIZE, WIDTH, WINDOW_WIDTH, wrap } from "./torus.js";
import { currentWording, weightiestIn } from "./wording.js";

const MOST_WORDS = 500;
const STEPS_PER_DOUBLING = 3;
const BUCKET = 48;

/** A label's middle is in cells, and its size in pixels.
 * @typedef {{x: number, y: number, width: number, height: number, size: number}} Spot */
/** @typedef {Spot & {offer: import("./wording.js").Offer, text: string}} Word */
/** @typedef {Spot & {pin: import("./wording.js").Pin}} PlacedPin */
/** @typedef {import("./camera.js").Frame} Frame */

const ruler = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);
/** @type {Map<string, number>} */
const widths = new Map();

/** @param {number} size @param {number} weight */
export function font(size, weight = 400) {
  return `${weight} ${size}px ${FONT}`;
}

/** @param {string} text @param {number} size @param {number} weight */
export function measure(text, size, weight = 400) {
  const key = `${size} ${weight} ${text}`;
  if (!widths.has(key)) {
    ruler.font = font(size, weight);
    widths.set(key, ruler.measureText(text).width);
  }
  return widths.get(key) ?? 0;
}

class Layout {
  /** @param {Frame} frame @param {number} scale */
  constructor(frame, scale) {
    this.scale = scale;
    this.across = Math.max(1, Math.floor((WIDTH * scale) / BUCKET));
    this.down = Math.max(1, Math.floor((HEIGHT * scale) / BUCKET));
    /** @type {Map<number, Spot[]>} */
    this.buckets = new Map();
    /** @type {Word[][]} For each cell that has been laid out. */
    this.wordsOfCell = [];
    /** @type {Map<string, Spot[]>} */
    this.copiesOfWord = new Map();
    /** @type {PlacedPin[]} */
    this.pins = [];

    const perCell = MOST_WORDS / ((frame.width * frame.height) / scale ** 2);
    this.perCell = perCell;
    this.offered = Math.min(250, Math.ceil(4 * perCell + 1));
    // Sizes are relative to the weight of about the last word that there is room for.
    const sample = range(Math.min(SIZE, 150)).map((i) => Math.floor(scatter(i, 3) * SIZE));
    const weights = sample.flatMap((cell) => weightiestIn(cell, this.offered));
    weights.sort((a, b) => b.weight - a.weight);
    const last = Math.min(weights.length - 1, Math.floor(1.5 * perCell * sample.length));
    this.leastWeight = weights[last]?.weight ?? 1;
    this.patch = Math.max(2, Math.min(1.75 * WINDOW_WIDTH, 1100 / scale));

    const { pins, isLasting } = currentWording();
    this.isPlain = !isLasting;
    this.hasNames = !isLasting && isZoomedOut();
    for (const pin of isLasting || this.hasNames ? pins : []) this.placePin(pin);
  }

  /** @param {Spot} spot */
  *bucketsOf({ x, y, width, height }) {
    const [reachX, reachY] = [width / 2 / this.scale, height / 2 / this.scale];
    const [perX, perY] = [this.across / WIDTH, this.down / HEIGHT];
    for (let i = Math.floor((x - reachX) * perX); i <= (x + reachX) * perX; i++) {
      for (let j = Math.floor((y - reachY) * perY); j <= (y + reachY) * perY; j++) {
        yield wrap(j, this.down) * this.across + wrap(i, this.across);
      }
    }
  }

  /** @param {Spot} spot */
  isFree(spot) {
    if (spot.width > WIDTH * this.scale || spot.height > HEIGHT * this.scale) return false;
    for (const bucket of this.bucketsOf(spot)) {
      for (const other of this.buckets.get(bucket) ?? []) {
        const apartX = 2 * Math.abs(gap(spot.x, other.x, WIDTH)) * this.scale;
        const apartY = 2 * Math.abs(gap(spot.y, other.y, HEIGHT)) * this.scale;
        if (apartX < spot.width + other.width && apartY < spot.height + other.height) return false;
      }
    }
    return true;
  }

  /** Moves a spot along a spiral until it is free, and takes that room.
   * @param {Spot} spot @param {number} reach In cells. @param {number} tries */
  claim(spot, reach, tries) {
    const { x, y } = spot;
    for (let turn = 0; turn < tries; turn++) {
      const distance = reach * Math.sqrt(turn / tries);
      spot.x = x + distance * Math.sin(2.4 * turn);
      spot.y = y + distance * Math.cos(2.4 * turn);
      if (!this.isFree(spot)) continue;
      for (const bucket of this.bucketsOf(spot)) {
        this.buckets.set(bucket, [...(this.buckets.get(bucket) ?? []), spot]);
      }
      return true;
    }
    return false;
  }

  /** @param {import("./wording.js").Pin} pin */
  placePin(pin) {
    const room = Math.sqrt(SIZE / currentTopics().list.length) * this.scale;
    const size = pin.badge ? 14 : Math.round(clamp(room / 8.5, 13, 24));
    const shown = room < 95 ? { ...pin, subtitle: "" } : pin;
    const title = measure(pin.title, size, 700);
    const width = pin.badge
      ? measure(pin.badge, size, 700) + 18 + (title && title + 16)
      : Math.max(title, measure(shown.subtitle, Math.round(0.68 * size), 500)) + 12;
    const height = pin.badge ? 30 : size * (shown.subtitle ? 2.3 : 1.4);
    const spot = { x: pin.x, y: pin.y, width, height, size, pin: shown };
    if (!this.claim(spot, (pin.badge ? 50 : room) / this.scale, pin.badge ? 14 : 200)) return;
    this.pins.push(spot);
    // A topic's name stands for its words in that patch.
    for (const text of pin.badge ? [] : [pin.title, ...shown.subtitle.split(" · ")]) {
      this.copiesOfWord.set(text, [...(this.copiesOfWord.get(text) ?? []), spot]);
    }
  }

  /** @param {import("./wording.js").Offer} offer */
  placeWord(offer) {
    const { word, cell, weight, bold, middle } = offer;
    const corner = cornerOf(cell);
    const { x, y } = middle ?? {
      x: corner.x + scatter(word, cell),
      y: corner.y + scatter(cell, word + 7),
    };
    const text = about.words[word];
    const copies = this.copiesOfWord.get(text) ?? [];
    /** @param {Spot} copy */
    const isNear = (copy) => Math.hypot(gap(x, copy.x, WIDTH), gap(y, copy.y, HEIGHT)) < this.patch;
    if (copies.some(isNear)) return;
    const most = this.hasNames ? clamp((this.pins[0]?.size ?? 18) - 3, 11, 16) : 32;
    const size = Math.round(clamp(11 * (weight / this.leastWeight) ** 0.4, bold ? 13 : 11, most));
    const width = measure(text, size, bold ? 700 : 400) + 6 + size / 3;
    const spot = { x, y, width, height: 1.3 * size + 3, size, offer, text };
    const reach = middle
      ? Math.max(WINDOW_WIDTH / 2 - width / 3 / this.scale, 32 / this.scale)
      : 0.7;
    if (!this.claim(spot, reach, bold ? 120 : 7)) return;
    this.copiesOfWord.set(text, [...copies, spot]);
    this.wordsOfCell[cell].push(spot);
  }

  /** The words of the cells in and around a frame, laying out those that are new.
   * @param {Frame} frame */
  wordsAround(frame) {
    /** @param {number} margin */
    const cellsWithin = (margin) => {
      const [left, top] = [frame.left - margin, frame.top - margin];
      const across = Math.min(WIDTH, Math.ceil(frame.width / frame.scale + 2 * margin) + 1);
      const down = Math.min(HEIGHT, Math.ceil(frame.height / frame.scale + 2 * margin) + 1);
      return range(across * down).map((i) =>
        cellAt(left + (i % across), top + Math.floor(i / across)),
      );
    };
    const margin = 0.7 + 60 / frame.scale;
    const cells = cellsWithin(margin);
    if (cells.some((cell) => !this.wordsOfCell[cell])) {
      const fresh = cellsWithin(margin + 120 / frame.scale).filter(
        (cell) => !this.wordsOfCell[cell],
      );
      for (const cell of fresh) this.wordsOfCell[cell] = [];
      const offers = fresh.flatMap((cell) => currentWording().offersOf(cell, this.offered));
      // Far down the ranking nothing would be shown, and placing it all would delay the frame.
      const most = 200 + fresh.length * 8 * this.perCell;
      offers.sort((a, b) => b.rank - a.rank);
      for (const offer of offers.slice(0, this.isPlain ? most : undefined)) this.placeWord(offer);
    }
    return cells.flatMap((cell) => this.wordsOfCell[cell] ?? []);
  }
}

/** @type {WeakMap<object, Map<string, Layout>>} */
const layouts = new WeakMap();

/** The pins and the weightiest words in view, with `x` and `y` in pixels. @param {Frame} frame */
export function labelsIn(frame) {
  const step = Math.floor(Math.log2(view.zoom) * STEPS_PER_DOUBLING + 1e-9);
  const scale = (frame.scale / view.zoom) * 2 ** (step / STEPS_PER_DOUBLING);
  const key = [step, frame.width, frame.height, isZoomedOut()].join();
  const known = layouts.get(currentWording()) ?? new Map();
  /** @type {Layout} */
  const layout = known.get(key) ?? new Layout(frame, scale);
  layouts.set(currentWording(), known.set(key, layout));

  /** @template {Spot} T @param {T[]} spots */
  const inView = (spots) => {
    /** @type {T[]} */
    const seen = [];
    for (const spot of spots) {
      eachCopy(frame, spot.x, spot.y, spot.width / 2, (x, y) => {
        if (y > -spot.height / 2 && y < frame.height + spot.height / 2)
          seen.push({ ...spot, x, y });
      });
    }
    return seen;
  };
  const words = inView(layout.wordsAround(frame)).sort((a, b) => b.offer.rank - a.offer.rank);
  if (!isWhole() || !layout.hasNames) {
    return { pins: inView(layout.pins), words: words.slice(0, MOST_WORDS) };
  }
  const pins = framed(layout.pins, frame);
  const clear = words.filter((word) => !pins.some((pin) => collide(word, pin)));
  return { pins, words: clear.slice(0, MOST_WORDS) };
}
