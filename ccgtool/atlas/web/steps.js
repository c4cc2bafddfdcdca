// One history: "Back", Esc and the browser's Back all undo the same step.
import { currentFragment, link, state } from "./state.js";

/** A notebook's frame has no address of its own, so there the steps are only kept here. */
const hasAddress = location.protocol !== "about:";
/** @type {string[]} */
const fragments = [];

export const steps = {
  /** How many steps the reader has taken in this page. @type {number} */
  depth: history.state?.depth ?? 0,
  /** Whether the last step was back or forward, to a place seen before. */
  isReturn: false,
  onChange: () => {},
  onReturn: (/** @type {string} */ _fragment) => {},
};

export function keepAddress() {
  fragments[steps.depth] = currentFragment();
  if (hasAddress) history.replaceState({ depth: steps.depth }, "", currentFragment());
}

/** @param {Partial<import("./state.js").State>} changes */
export function update(changes, isStep = true) {
  if (JSON.stringify({ ...state, ...changes }) === JSON.stringify(state)) return;
  keepAddress();
  Object.assign(state, changes);
  link.missing = [];
  steps.isReturn = false;
  if (isStep) steps.depth++;
  if (isStep && hasAddress) history.pushState(null, "");
  keepAddress();
  steps.onChange();
}

/** With no step to undo, as after a link, it leaves the document, selection or search. */
export function stepBack() {
  if (steps.depth && hasAddress) history.back();
  else if (steps.depth) returnTo(steps.depth - 1, fragments[steps.depth - 1]);
  else if (state.document >= 0) update({ document: -1 }, false);
  else update(state.select ? { select: "" } : { query: "" }, false);
}

/** @param {number | undefined} depth None for an address that was typed. @param {string} fragment */
function returnTo(depth, fragment) {
  steps.isReturn = depth !== undefined;
  steps.depth = depth ?? steps.depth + 1;
  steps.onReturn(fragment);
}

addEventListener("popstate", (event) => returnTo(event.state?.depth, location.hash));
