import { expect, test } from "vitest";
import { sanitizeText } from "../../../app/display/sanitize.ts";

const repeatSpace = (count: number) => " ".repeat(count);

test.each([
  ["a\0b\x07\x7f\x85", String.raw`a\x00b\x07\x7f\x85`],
  ["a\r\nb", "a\\r\nb"],
  ["\ufeffls", String.raw`\ufeffls`],
  ["a\u2028b\u2029", String.raw`a\u2028b\u2029`],
  ["\u3164\u115f\uffa0\u2800\u{1d159}", String.raw`\u3164\u115f\uffa0\u2800\U0001d159`],
  ["\ue000\u0378\u{10ffff}", String.raw`\ue000\u0378\U0010ffff`],
  ["a\ud800b\udc80", String.raw`a\ud800b\udc80`],
  ["\u200b".repeat(3), String.raw`\u200b\u200b\u200b`],
  ["\u200b".repeat(4), String.raw`⟨\u200b ×4⟩`],
  ["\u{e0041}".repeat(5) + "\r".repeat(4), String.raw`⟨\U000e0041 ×5⟩⟨\r ×4⟩`],
  [`a${"\t".repeat(21)}b`, "a ⟨+21 whitespace chars⟩b"],
  [`a${repeatSpace(30)}`, "a ⟨+30 whitespace chars⟩"],
  [`${repeatSpace(64)}a`, `${repeatSpace(64)}a`],
  [`${repeatSpace(65)}a`, "⟨+65 whitespace chars⟩a"],
  ["a\n \n\t\n\u3000\n\nb", "a\n⟨+4 blank lines⟩\nb"],
  ["\n\n\n\na", "⟨+4 blank lines⟩\na"],
  ["a\n\n\n\n\n", "a\n⟨+4 blank lines⟩\n"],
  [`a\n${repeatSpace(70)}\n\n\n\nb`, "a\n⟨+4 blank lines⟩\nb"],
  ["a\r\n\r\n\r\n\r\n\r\nb", "a\\r\n⟨+4 blank lines⟩\nb"],
  [`e${"\u0301".repeat(4)}`, `e${"\u0301".repeat(4)}`],
  [`e${"\u0301".repeat(40)}x`, `e${"\u0301".repeat(4)}⟨\\u0301 ×36⟩x`],
  ["Tiếng Việt, ภาษาไทย, हिन्दी, בְּרֵאשִׁית, བསྒྲུབས", "Tiếng Việt, ภาษาไทย, हिन्दी, בְּרֵאשִׁית, བསྒྲུབས"],
  ["a\u00a0b \ufffd", "a\u00a0b \ufffd"],
])("%j shows as %j", (input, displayText) => {
  expect(sanitizeText(input)).toBe(displayText);
});

test.each([
  ["61ff62", "a⟨byte 0xff⟩b"],
  ["c0af", "⟨byte 0xc0⟩⟨byte 0xaf⟩"],
  ["eda080", "⟨byte 0xed⟩⟨byte 0xa0⟩⟨byte 0x80⟩"],
  ["e280", "⟨byte 0xe2⟩⟨byte 0x80⟩"],
  ["f4908080", "⟨byte 0xf4⟩⟨byte 0x90⟩⟨byte 0x80⟩⟨byte 0x80⟩"],
  ["efbfbdf09f988080", "\ufffd😀⟨byte 0x80⟩"],
  ["efbbbf6c73", String.raw`\ufeffls`],
])("the bytes %s show as %j", (hex, displayText) => {
  expect(sanitizeText(Buffer.from(hex, "hex"))).toBe(displayText);
});

test("of all 1,114,112 code points, no control, format or default-ignorable one gets through, tab and LF aside", () => {
  const unsafe = /[[\p{C}\p{Default_Ignorable_Code_Point}\p{Zl}\p{Zp}]--[\t\n]]/v;
  const passed: string[] = [];
  const altered: string[] = [];
  for (let codePoint = 0; codePoint <= 0x10ffff; codePoint++) {
    const text = `a${String.fromCodePoint(codePoint)}b`;
    const displayText = sanitizeText(text);
    if (unsafe.test(displayText)) passed.push(codePoint.toString(16));
    if (displayText !== text && !unsafe.test(text)) altered.push(codePoint.toString(16));
  }
  expect(passed).toEqual([]);
  expect(altered).toEqual(["2800", "303f", "fffc", "13441", "13442", "16fe4", "1d159"]);
});

test("input that is not a string or a Uint8Array throws a TypeError", () => {
  for (const input of [undefined, null, 7, {}, ["ls"]]) expect(() => sanitizeText(input)).toThrow(TypeError);
});
