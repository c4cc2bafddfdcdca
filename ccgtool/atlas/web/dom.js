// Builds the page's elements. Strings always become text nodes, never markup.

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @typedef {Node | string | null | undefined | false} Child */

/** @param {string} tag With any classes, as in "div.card.wide". @param {Child[]} children */
export function make(tag, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  fill(element, ...children);
  return element;
}

/** @param {HTMLElement} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
}

/** @param {string} classes @param {() => void} action @param {Child[]} children */
export function button(classes, action, ...children) {
  const element = make(`button.${classes}`, ...children);
  element.addEventListener("click", action);
  return element;
}

/** A field that hands over its text on Enter. Esc puts it back as it was.
 * @param {string} label @param {string} value @param {(text: string) => void} action */
export function textField(label, value, action) {
  const field = document.createElement("input");
  Object.assign(field, { className: "field", value, placeholder: label, ariaLabel: label });
  field.addEventListener("keydown", ({ key, isComposing }) => {
    if (isComposing || !["Enter", "Escape"].includes(key)) return;
    const text = field.value.trim();
    field.value = value;
    byId("panel").focus({ preventScroll: true });
    if (key === "Enter" && text) action(text);
  });
  return field;
}

/** Sets the colour that the style sheet uses within an element.
 * @param {HTMLElement} element @param {string} colour */
export function tinted(element, colour) {
  element.style.setProperty("--tint", colour);
  return element;
}

/** @param {number} share From 0 to 1. */
export function bar(share) {
  const element = make("span.bar");
  element.style.setProperty("--share", `${100 * share}%`);
  return element;
}

/** @param {number} count */
export function figure(count) {
  return count.toLocaleString("en");
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} share */
export function percent(share) {
  return `${(100 * share).toFixed(share < 0.0995 ? 1 : 0)}%`;
}
