import { type App, expect } from "./harness.ts";

/** Sets the size of the page in device-independent pixels, and waits for its layout. */
export async function setPageSize(app: App, width: number, height: number, zoom = 1): Promise<void> {
  await app.electron.evaluate(
    ({ BrowserWindow }, size) => {
      const window = BrowserWindow.getAllWindows().find(({ title }) => title === "Plainsight")!;
      window.setContentSize(size.width, size.height);
      window.webContents.setZoomFactor(size.zoom);
    },
    { width, height, zoom },
  );
  const getError = (expected: number[]) => Math.hypot(innerWidth - expected[0], innerHeight - expected[1]);
  await expect.poll(() => app.page.evaluate(getError, [width / zoom, height / zoom])).toBeLessThan(2);
}

/** Lists the text and controls that are cut off sideways without an ellipsis, and the buttons that left the window. */
export function listClippedContent(app: App): Promise<string[]> {
  return app.page.evaluate(() => {
    const root = document.querySelector("dialog[open]") ?? document.body;
    const problems: string[] = [];
    const checkBox = (element: Element, { left, right, width }: DOMRect, label: string) => {
      if (width === 0 || !element.checkVisibility() || element.closest("textarea, select *")) return;
      for (let parent: Element | null = element; parent; parent = parent.parentElement) {
        const style = getComputedStyle(parent);
        if (style.textOverflow === "ellipsis") return;
        if (style.overflowX === "visible" && parent !== root) continue;
        const box = parent.getBoundingClientRect();
        if (left < Math.max(0, box.left) - 1 || right > Math.min(innerWidth, box.right) + 1)
          return void problems.push(label.slice(0, 60));
      }
    };
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    const range = document.createRange();
    while (walker.nextNode()) {
      const node = walker.currentNode as Text;
      // A space may hang past the end of its line.
      for (const { 0: word, index } of node.data.matchAll(/\S+/g)) {
        range.setStart(node, index);
        range.setEnd(node, index + word.length);
        checkBox(node.parentElement!, range.getBoundingClientRect(), word);
      }
    }
    for (const control of root.querySelectorAll("button, input, select"))
      checkBox(control, control.getBoundingClientRect(), control.outerHTML);
    for (const control of root.querySelectorAll(
      ":is(.answers, dialog) > .buttons > *, .answers > :not(dialog) input",
    )) {
      const { x, y, width, height, bottom } = control.getBoundingClientRect();
      const isOnTop = control.contains(document.elementFromPoint(x + width / 2, y + height / 2));
      if (width > 0 && (bottom > innerHeight + 1 || !isOnTop)) problems.push(control.outerHTML.slice(0, 120));
    }
    return problems;
  });
}
