// Starts the page: first the map, then the documents.

import { flyHome, homeView } from "./actions.js";
import { about } from "./atlas.js";
import { halt, jumpTo, viewport } from "./camera.js";
import { loadDocuments, loaded } from "./documents.js";
import { byId } from "./dom.js";
import { currentSearch, finishSearch } from "./focus.js";
import { listenToGestures } from "./gestures.js";
import { setUpLegend, showLegend } from "./legend.js";
import { showPanel } from "./panel.js";
import { canvas, fitCanvas, redraw, scene } from "./scene.js";
import { setUpSearchBox, showQuery } from "./searchbox.js";
import { onChange, readFragment, state, view } from "./state.js";
import { currentDots } from "./terrain.js";
import { prefersDark, theme } from "./theme.js";
import { keysIn } from "./tokens.js";

async function showAll() {
  document.documentElement.dataset.theme = theme().name;
  scene.pointedRow = -1;
  showQuery();
  showPanel();
  showLegend();
  redraw();
  if (await finishSearch()) await showAll();
}

function followAddress() {
  halt();
  const { x, y, zoom } = readFragment() ? view : homeView();
  jumpTo(x, y, zoom);
  showAll();
}

byId("title").textContent = about.title;
[viewport.width, viewport.height] = [canvas.clientWidth || 1, canvas.clientHeight || 1];
viewport.onMove = () => redraw(true);
setUpSearchBox();
setUpLegend();
listenToGestures();
onChange(showAll);
prefersDark.addEventListener("change", showAll);
addEventListener("popstate", followAddress);
const hadView = location.hash.includes("view=");
followAddress();
fitCanvas();
new ResizeObserver(fitCanvas).observe(canvas);
performance.mark("map drawn");

// What tests and the curious can read from the console.
Object.assign(window, { ccg: { state, view, scene, currentSearch, currentDots, loaded, keysIn } });

try {
  if (about.documents) await loadDocuments();
  byId("status").hidden = true;
  await showAll();
  // Which windows or islands there are to frame is only known now.
  if (!hadView && (state.document >= 0 || state.query)) flyHome();
  document.body.dataset.ready = "";
} catch (error) {
  byId("status").textContent = `The documents could not be read. ${error}`;
}
