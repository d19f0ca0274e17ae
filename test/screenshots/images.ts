import { execFileSync } from "node:child_process";
import { switchToWindow } from "../e2e/desktop.ts";
import type { App } from "../e2e/harness.ts";

export const XTERM_OPTIONS = [
  "-fa",
  "DejaVu Sans Mono",
  "-fs",
  "11",
  "-bg",
  "#16191d",
  "-fg",
  "#e6e8eb",
  "-b",
  "8",
];

/** Saves a screenshot of the focused window, with a content area of `size` pixels. */
export async function captureWindow(app: App, path: string, size: number[]) {
  await app.electron.evaluate(
    ({ BrowserWindow }, [width, height]) => BrowserWindow.getAllWindows()[0].setContentSize(width, height),
    size,
  );
  switchToWindow();
  await app.page.waitForTimeout(1000);
  await app.page.screenshot({ path });
}

/** Writes the images in `pathsByCaption` side by side to `outputPath`. */
export function joinCaptionedImages(outputPath: string, pathsByCaption: Record<string, string>) {
  const style = "-background #eef0f3 -font Noto-Sans-Bold -pointsize 18".split(" ");
  const frame = "-bordercolor #b9bfc7 -border 1 -gravity NorthWest -splice 0x34 -annotate +0+4".split(" ");
  const margin = "-bordercolor #eef0f3 -border 14".split(" ");
  const images = Object.entries(pathsByCaption).flatMap(([caption, path]) => [
    "(",
    path,
    ...frame,
    caption,
    ...margin,
    ")",
  ]);
  execFileSync("convert", [...style, ...images, "+append", "-strip", outputPath]);
}
