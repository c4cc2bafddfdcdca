// A bar for each period, to brush, and the small trend lines of topics.
import { keepOnly } from "./actions.js";
import { clamp, largest } from "./arrays.js";
import { about } from "./atlas.js";
import { byId, counted, fill, make } from "./dom.js";
import { sizesOnOffer, timeColumn } from "./filters.js";
import { currentMatches } from "./focus.js";
import { state } from "./state.js";

const strip = byId("timeline");
/** Where a drag or a Shift-click reaches from. */
let brushStart = 0;

/** @param {number} from @param {number} to Places on the timeline. */
function brush(from, to) {
  const { timeline } = about.columns[timeColumn];
  const span = timeline.slice(Math.min(from, to), Math.max(from, to) + 1).filter((it) => it >= 0);
  keepOnly(timeColumn, String(span) === String(state.only[timeColumn]) ? [] : span);
}

/** @param {(place: number) => boolean} isKept */
function markPeriods(isKept) {
  for (const [place, period] of [...strip.children].entries()) {
    period.setAttribute("aria-pressed", String(isKept(place)));
  }
}

export function showTimeline() {
  if (timeColumn < 0) return;
  const { timeline, groups } = about.columns[timeColumn];
  const sizes = sizesOnOffer(timeColumn, currentMatches());
  const most = largest(timeline.map((group) => sizes[group] ?? 0)) || 1;
  timeline.forEach((group, place) => {
    const period = /** @type {HTMLElement} */ (strip.children[place]);
    period.style.setProperty("--share", `${(100 * (sizes[group] ?? 0)) / most}%`);
    period.title = `${groups[group] ?? "An empty period"}: ${counted(sizes[group] ?? 0, "document")}`;
  });
  markPeriods((place) => state.only[timeColumn].includes(timeline[place]));
}

export function setUpTimeline() {
  if (timeColumn < 0) return;
  const { timeline, groups } = about.columns[timeColumn];
  const periods = timeline.map((_, place) =>
    Object.assign(make("button.period"), { tabIndex: place ? -1 : 0 }),
  );
  fill(strip, ...periods);
  const named = timeline.flatMap((group) => groups[group] ?? []);
  fill(byId("time-ends"), make("span", named[0]), make("span", named.at(-1)));
  byId("time").hidden = false;

  /** @param {PointerEvent} event */
  const placeOf = ({ clientX }) => {
    const { left, width } = strip.getBoundingClientRect();
    return clamp(Math.floor(((clientX - left) / width) * periods.length), 0, periods.length - 1);
  };
  strip.addEventListener("pointerdown", (event) => {
    if (!event.shiftKey) brushStart = placeOf(event);
    strip.setPointerCapture(event.pointerId);
  });
  strip.addEventListener("pointermove", (event) => {
    const end = placeOf(event);
    if (strip.hasPointerCapture(event.pointerId))
      markPeriods((it) => (it - brushStart) * (it - end) <= 0);
  });
  strip.addEventListener("pointerup", (event) => {
    if (strip.hasPointerCapture(event.pointerId)) brush(brushStart, placeOf(event));
    showTimeline();
  });
  strip.addEventListener("keydown", (event) => {
    const place = periods.indexOf(/** @type {HTMLElement} */ (event.target));
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step) periods[place + step]?.focus();
    else if (["Enter", " "].includes(event.key)) {
      if (!event.shiftKey) brushStart = place;
      brush(brushStart, place);
    } else return;
    event.stopPropagation();
  });
}

/** @param {number[]} shares In each period. */
export function trendLine(shares) {
  const [picture, line] = ["svg", "polyline"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  const top = largest(shares) || 1;
  const points = shares.map((share, i) => [
    1 + (42 * i) / (shares.length - 1),
    17 - (16 * share) / top,
  ]);
  line.setAttribute("points", points.join(" "));
  picture.setAttribute("class", "trend");
  picture.setAttribute("aria-hidden", "true");
  picture.append(line);
  return picture;
}
