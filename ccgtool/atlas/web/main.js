// Starts the page: first the map, then the documents.

import { flyHome, homeView } from "./actions.js";
import { about } from "./atlas.js";
import { halt, jumpTo, viewport } from "./camera.js";
import { loadDocuments, loaded } from "./documents.js";
import { byId } from "./dom.js";
import { showEdits } from "./editor.js";
import { editing } from "./edits.js";
import { currentSearch, finishSearch } from "./focus.js";
import { listenToGestures } from "./gestures.js";
import { showLabels } from "./labelling.js";
import { setUpLegend, showLegend } from "./legend.js";
import { showPanel } from "./panel.js";
import { canvas, fitCanvas, redraw, scene } from "./scene.js";
import { setUpSearchBox, showQuery } from "./searchbox.js";
import { findAwaitedDocument, readFragment, state, view } from "./state.js";
import { steps } from "./steps.js";
import { currentDots } from "./terrain.js";
import { prefersDark, switchTheme, theme } from "./theme.js";
import { setUpTimeline, showTimeline } from "./timeline.js";
import { keysIn } from "./tokens.js";
import { currentTopics } from "./topics.js";

async function showAll() {
  document.documentElement.dataset.theme = theme().name;
  scene.pointedRow = -1;
  showQuery();
  showPanel();
  showLabels();
  showEdits();
  showLegend();
  showTimeline();
  redraw();
  if (await finishSearch()) await showAll();
}

/** @param {string} fragment */
function followAddress(fragment) {
  halt();
  const { x, y, zoom } = readFragment(fragment) ? view : homeView();
  jumpTo(x, y, zoom);
  showAll();
}

byId("title").textContent = about.title;
[viewport.width, viewport.height] = [canvas.clientWidth || 1, canvas.clientHeight || 1];
viewport.onMove = () => redraw(true);
setUpSearchBox();
setUpLegend();
setUpTimeline();
listenToGestures();
steps.onChange = editing.onChange = showAll;
byId("theme").addEventListener("click", () => {
  switchTheme();
  showAll();
});
prefersDark.addEventListener("change", showAll);
steps.onReturn = followAddress;
const hadView = location.hash.includes("view=");
followAddress(location.hash);
fitCanvas();
new ResizeObserver(fitCanvas).observe(canvas);
performance.mark("map drawn");

// What tests and the curious can read from the console.
Object.assign(window, {
  ccg: { state, view, scene, currentSearch, currentDots, currentTopics, loaded, keysIn },
});

try {
  if (about.documents) await loadDocuments();
  findAwaitedDocument();
  byId("status").hidden = true;
  await showAll();
  // Which windows or islands there are to frame is only known now.
  if (!hadView && (state.document >= 0 || state.query)) flyHome();
  document.body.dataset.ready = "";
} catch (error) {
  byId("status").textContent = `The documents could not be read. ${error}`;
}
