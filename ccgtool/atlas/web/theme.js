// The colours of the canvas, in the light and the dark theme.

export const FONT = 'system-ui, -apple-system, "Segoe UI", Roboto, "Noto Sans", sans-serif';
export const prefersDark = matchMedia("(prefers-color-scheme: dark)");

const LIGHT = { name: "light", paper: "#fcfbf8", ink: "#171b23", tint: 0.6 };
const DARK = { name: "dark", paper: "#10141b", ink: "#f3f5f8", tint: 0.58 };

let isSwitched = false;

export function theme() {
  return prefersDark.matches === isSwitched ? LIGHT : DARK;
}

export function switchTheme() {
  isSwitched = !isSwitched;
}

/** @param {string} from @param {string} to @param {number} part Of the way to `to`. */
export function blend(from, to, part) {
  const channels = [1, 3, 5].map((at) => {
    const [a, b] = [from, to].map((colour) => parseInt(colour.slice(at, at + 2), 16));
    return Math.round(a + (b - a) * part);
  });
  return `#${channels.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
}
