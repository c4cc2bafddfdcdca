// The search box, which completes the word being typed.
import { searchFor } from "./actions.js";
import { about } from "./atlas.js";
import { byId, fill, make } from "./dom.js";
import { state } from "./state.js";
import { completions } from "./tokens.js";

const input = /** @type {HTMLInputElement} */ (byId("query"));
const menu = byId("completions");

/** @type {string[]} */
let suggestions = [];
let highlighted = -1;

/** @param {string} query */
function submit(query) {
  suggest([]);
  searchFor(query);
  if (matchMedia("(pointer: coarse)").matches) input.blur();
}

/** @param {string[]} queries */
function suggest(queries, highlight = -1) {
  [suggestions, highlighted] = [queries, highlight];
  const options = queries.map((query, index) => {
    const option = make("div", query);
    Object.assign(option, { id: `completion-${index}`, role: "option" });
    option.setAttribute("aria-selected", String(index === highlight));
    option.addEventListener("mousedown", (event) => event.preventDefault()); // Keeps the focus.
    option.addEventListener("click", () => submit(query));
    return option;
  });
  fill(menu, ...options);
  input.setAttribute("aria-expanded", String(queries.length > 0));
  input.setAttribute("aria-activedescendant", options[highlight]?.id ?? "");
}

function complete() {
  if (!input.value) return submit("");
  const start = input.value.search(/\S*$/);
  suggest(completions(input.value.slice(start)).map((word) => input.value.slice(0, start) + word));
}

/** @param {KeyboardEvent} event */
function steer(event) {
  if (event.isComposing) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const choices = suggestions.length + 1;
  if (step) suggest(suggestions, ((highlighted + 1 + step + choices) % choices) - 1);
  else if (event.key === "Enter") submit(suggestions[highlighted] ?? input.value);
  else if (event.key === "Escape" && suggestions.length) suggest([]);
  else if (event.key === "Escape") input.value = state.query;
  else return;
  event.preventDefault();
}

let shownQuery = "";

export function showQuery() {
  if (state.query !== shownQuery) input.value = shownQuery = state.query;
}

export function setUpSearchBox() {
  const example = about.leaves[0].words[0];
  input.placeholder = example ? `Search, such as “${example}”` : "Search a word";
  input.addEventListener("input", complete);
  input.addEventListener("keydown", steer);
  input.addEventListener("blur", () => suggest([]));
}
