import { expect, test } from "vitest";
import { findObstruction } from "../../../main/window/obstruction.ts";

const createBounds = (x: number, y: number, width = 800, height = 600) => ({ x, y, width, height });
/** A tall display, a shorter one to its right, and one to its left after a gap. */
const DISPLAYS = [
  createBounds(0, 0, 1920, 1200),
  createBounds(1920, 0, 1280, 720),
  createBounds(-1400, 0, 1280, 720),
];
const GEOMETRY = { displays: DISPLAYS, isPositionKnown: true, zoomFactor: 1 };

test.each([
  ["maximized", createBounds(0, 0, 1920, 1200), undefined],
  ["with only its padding off the screen", createBounds(-8, -8, 1936, 1216), undefined],
  ["across two displays", createBounds(1500, 50), undefined],
  ["at negative coordinates", createBounds(-1300, 50), undefined],
  ["below the shorter display", createBounds(1500, 300), "off-screen"],
  ["across a gap", createBounds(-400, 50), "off-screen"],
  ["past the right edge", createBounds(2420, 50), "off-screen"],
  ["past the top edge", createBounds(100, -40), "off-screen"],
  ["on no display", createBounds(9000, 9000), "off-screen"],
  ["taller than every display", createBounds(0, 0, 800, 1400), "too-large"],
  ["too narrow", createBounds(0, 0, 200, 600), "too-small"],
  ["too short", createBounds(0, 0, 800, 150), "too-small"],
])("a page %s", (_name, page, expected) => {
  expect(findObstruction({ ...GEOMETRY, page })?.cause).toBe(expected);
});

test("without a position, only the size counts", () => {
  const geometry = { ...GEOMETRY, isPositionKnown: false };
  expect(findObstruction({ ...geometry, page: createBounds(9000, 9000) })).toBeUndefined();
  expect(findObstruction({ ...geometry, page: createBounds(0, 0, 800, 1400) })?.cause).toBe("too-large");
});

test("the padding shrinks with the zoom factor", () => {
  const page = createBounds(100, -8);
  expect(findObstruction({ ...GEOMETRY, page, zoomFactor: 0.5 })?.cause).toBe("off-screen");
});

test("the visible area is the part on a display", () => {
  const { visibleArea } = findObstruction({ ...GEOMETRY, page: createBounds(3000, 420) })!;
  expect(visibleArea).toEqual({ left: 0, top: 0, right: 0.25, bottom: 0.5 });
});
