import { ELECTRON, expect, ROOT, test } from "../e2e/harness.ts";

/** Every character that the sanitizer passes, by the Unicode tables of the Electron that shows it. */
const LIST_PASSED = `
  const { sanitizeCommandForDisplay } = require(process.argv[1]);
  const passed = [];
  for (let point = 0; point <= 0x10ffff; point++) {
    const character = String.fromCodePoint(point);
    if (sanitizeCommandForDisplay(character) === character && !/\\p{White_Space}/u.test(character)) passed.push(point);
  }
  console.log(JSON.stringify(passed));`;

test("every character that the sanitizer passes draws something, whitespace aside", async ({ app }) => {
  const listed = await app.exec([
    "env",
    "ELECTRON_RUN_AS_NODE=1",
    ELECTRON,
    "-e",
    LIST_PASSED,
    `${ROOT}/dist/library/index.cjs`,
  ]);
  const passed: number[] = JSON.parse(listed.stdout);
  expect(passed.length).toBeGreaterThan(140_000);
  app.ask("echo fonts");
  await app.requestText.waitFor();

  /**
   * Returns the code points that change no pixel when drawn after a letter, which a combining mark needs as its
   * base.
   */
  const findBlankCodePoints = (codePoints: number[]) =>
    app.requestText.evaluate((element, batch) => {
      const context = new OffscreenCanvas(96, 64).getContext("2d", { willReadFrequently: true })!;
      context.font = `18px ${getComputedStyle(element).fontFamily}`;
      const renderPixels = (text: string) => {
        context.clearRect(0, 0, 96, 64);
        context.fillText(text, 24, 40);
        return new Uint32Array(context.getImageData(0, 0, 96, 64).data.buffer);
      };
      const basePixels = renderPixels("x");
      return batch.filter((codePoint) =>
        renderPixels(`x${String.fromCodePoint(codePoint)}`).every(
          (pixel, index) => pixel === basePixels[index],
        ),
      );
    }, codePoints);

  expect(await findBlankCodePoints([0x200b, 0x2800, 0x20, 0x61, 0x301])).toEqual([0x200b, 0x2800, 0x20]);
  const blank: number[] = [];
  for (let from = 0; from < passed.length; from += 5000)
    blank.push(...(await findBlankCodePoints(passed.slice(from, from + 5000))));
  console.log(`${passed.length} characters drawn`);
  expect(blank.map((codePoint) => `U+${codePoint.toString(16)}`)).toEqual([]);
});
