import type { Obstruction } from "../../app/protocol/bridge.ts";
import type { Bounds } from "./bounds-file.ts";

/** The page is scaled down to fit a small window. Below this size its text is no longer legible. */
const MIN_LEGIBLE_SIZE = { width: 240, height: 180 };
/** The page's padding in CSS pixels. It holds none of the request's text, so it may be off the screen. */
const PAGE_PADDING = 12;
const WHOLE_PAGE = { left: 0, top: 0, right: 1, bottom: 1 };

export interface WindowGeometry {
  /** The bounds of the page, without the window's frame and shadow. */
  page: Bounds;
  displays: Bounds[];
  /** False on Wayland, where `page.x` and `page.y` are meaningless. */
  isPositionKnown: boolean;
  zoomFactor: number;
}

/** Returns why the page cannot be read in full, or undefined if it can. */
export function findObstruction(geometry: WindowGeometry): Obstruction | undefined {
  const { page, displays, isPositionKnown, zoomFactor } = geometry;
  if (page.width < MIN_LEGIBLE_SIZE.width || page.height < MIN_LEGIBLE_SIZE.height)
    return { cause: "too-small", visibleArea: WHOLE_PAGE };
  const content = insetBounds(page, PAGE_PADDING * Math.min(1, zoomFactor));
  const desktop = getEnclosingBounds(displays);
  const isOversized = content.width > desktop.width || content.height > desktop.height;
  if (!isPositionKnown) return isOversized ? { cause: "too-large", visibleArea: WHOLE_PAGE } : undefined;
  if (displays.reduce(subtractBounds, [content]).length === 0) return undefined;
  return { cause: isOversized ? "too-large" : "off-screen", visibleArea: getVisibleArea(page, displays) };
}

/** Returns the largest part of `page` that is on one display. */
function getVisibleArea(page: Bounds, displays: Bounds[]): Obstruction["visibleArea"] {
  const [largest = page] = displays
    .flatMap((display) => intersectBounds(page, display) ?? [])
    .toSorted((first, second) => second.width * second.height - first.width * first.height);
  const left = (largest.x - page.x) / page.width;
  const top = (largest.y - page.y) / page.height;
  return { left, top, right: left + largest.width / page.width, bottom: top + largest.height / page.height };
}

/** Returns the parts of `regions` that lie outside `display`. */
function subtractBounds(regions: Bounds[], display: Bounds): Bounds[] {
  return regions.flatMap((region) => {
    const overlap = intersectBounds(region, display);
    if (!overlap) return region;
    const right = overlap.x + overlap.width;
    const bottom = overlap.y + overlap.height;
    return [
      { ...region, height: overlap.y - region.y },
      { ...region, y: bottom, height: region.y + region.height - bottom },
      { ...overlap, x: region.x, width: overlap.x - region.x },
      { ...overlap, x: right, width: region.x + region.width - right },
    ].filter(({ width, height }) => width > 0 && height > 0);
  });
}

function intersectBounds(first: Bounds, second: Bounds): Bounds | undefined {
  const x = Math.max(first.x, second.x);
  const y = Math.max(first.y, second.y);
  const width = Math.min(first.x + first.width, second.x + second.width) - x;
  const height = Math.min(first.y + first.height, second.y + second.height) - y;
  return width > 0 && height > 0 ? { x, y, width, height } : undefined;
}

function getEnclosingBounds(displays: Bounds[]): Bounds {
  const x = Math.min(...displays.map((display) => display.x));
  const y = Math.min(...displays.map((display) => display.y));
  const width = Math.max(...displays.map((display) => display.x + display.width)) - x;
  const height = Math.max(...displays.map((display) => display.y + display.height)) - y;
  return { x, y, width, height };
}

function insetBounds({ x, y, width, height }: Bounds, inset: number): Bounds {
  return { x: x + inset, y: y + inset, width: width - 2 * inset, height: height - 2 * inset };
}
