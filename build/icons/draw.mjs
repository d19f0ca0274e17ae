/** Draws the PNG icons from icon.svg. Run it after changing that file; it needs rsvg-convert. */
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const icon = readFileSync(join(import.meta.dirname, "icon.svg"), "utf8");

/** macOS draws a template image in the menu bar's own color, from its shape alone. */
const template = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 128 128">
  <g fill="none" stroke="#000" stroke-width="10" stroke-linecap="round" stroke-linejoin="round">
    <path d="M7 64c14-25 33-38 57-38s43 13 57 38c-14 25-33 38-57 38S21 89 7 64z"/><path d="M45 51l15 13-15 13M69 78h15"/>
  </g></svg>`;

/** @type {Record<string, [color: string, shape: string]>} */
const BADGES = {
  idle: ["", ""],
  waiting: [
    '<circle cx="98" cy="30" r="27" fill="#ffb020" stroke="#3a2500" stroke-width="5"/>',
    '<circle cx="104" cy="24" r="22"/>',
  ],
  paused: [
    '<circle cx="92" cy="92" r="35" fill="#30363e"/><path d="M80 74v36M104 74v36" stroke="#fff" stroke-width="13"/>',
    '<path d="M16 116L112 12" stroke="#000" stroke-width="12" stroke-linecap="round"/>',
  ],
};

/** @param {string} svg @param {string} name @param {number} size */
function renderPng(svg, name, size) {
  execFileSync("rsvg-convert", ["-w", String(size), "-o", join(import.meta.dirname, name)], { input: svg });
}

mkdirSync(join(import.meta.dirname, "runtime"), { recursive: true });
renderPng(icon, "icon.png", 1024);
renderPng(icon, "runtime/window.png", 128);
for (const [state, [color, shape]] of Object.entries(BADGES)) {
  renderPng(icon.replace("</svg>", `${color}</svg>`), `runtime/tray-${state}.png`, 64);
  renderPng(template.replace("</svg>", `${shape}</svg>`), `runtime/tray-${state}Template.png`, 18);
  renderPng(template.replace("</svg>", `${shape}</svg>`), `runtime/tray-${state}Template@2x.png`, 36);
}
