import fc from "fast-check";
import { expect, test } from "vitest";
import { previewForCard, redactApprovalDisplay } from "../../../app/inspect/index.ts";
import { getPropertyTestOptions } from "../property-options.ts";

const MARKUPS = ["plain", "slack", "discord", "telegram"] as const;

test("a short command is not truncated", () => {
  expect(previewForCard("ls -l")).toEqual({ text: "ls -l", complete: true });
});

test("a long command reports the number of omitted characters", () => {
  expect(previewForCard("a".repeat(100), { limit: 30 })).toEqual({
    text: `${"a".repeat(14)}⟨+86 more chars⟩`,
    complete: false,
  });
  expect(previewForCard("a".repeat(1000)).text).toHaveLength(200);
});

test("padding cannot push the rest of a command off the card", () => {
  expect(previewForCard(`echo ok${" ".repeat(300)}; id`)).toEqual({
    text: "echo ok ⟨+300 whitespace chars⟩; id",
    complete: true,
  });
});

test.each([
  [
    "slack",
    "echo <!channel> & <https://a.example|b>",
    "```echo &lt;!channel&gt; &amp; &lt;https\\x3a//a.example|b&gt;```",
  ],
  ["slack", "echo ``` @here", "```echo \\x60\\x60\\x60 \\x40here```"],
  ["discord", "echo ``` @everyone <@1>", "```\necho \\x60\\x60\\x60 \\x40everyone <\\x401>\n```"],
  ["telegram", "echo `a` \\ *b*", "```\necho \\`a\\` \\\\ *b*\n```"],
])("%s gets %j as inert text", (markup, input, text) => {
  expect(previewForCard(input, { markup })).toEqual({ text, complete: true });
});

test("bad options are refused", () => {
  expect(() => previewForCard("ls", { markup: "html" })).toThrow(/markup must be/);
  expect(() => previewForCard("ls", { limit: Number.NaN })).toThrow(/limit must be/);
});

const commands = fc
  .array(
    fc.constantFrom(
      "a",
      " ",
      "\n",
      "`",
      "```",
      "<@U1>",
      "@everyone",
      "&",
      "\\",
      "😀",
      "e\u0301",
      "🇳🇴",
      "\u200b",
      "\u{e0041}",
      " TOKEN=demo0000fake ",
    ),
    { maxLength: 80, size: "max" },
  )
  .map((parts) => parts.join(""));

test("a preview keeps to its limit, and its input cannot leave the code block", () => {
  fc.assert(
    fc.property(commands, fc.nat(300), fc.constantFrom(...MARKUPS), (command, limit, markup) => {
      const { text } = previewForCard(command, { limit, markup });
      expect(text.length).toBeLessThanOrEqual(limit);
      expect(text.isWellFormed()).toBe(true);
      if (markup === "plain" || /^(?:…\d*)?$/.test(text)) return;
      const inside = /^```([^]*)```$/.exec(text)![1];
      if (markup === "telegram") expect(inside.replace(/\\[`\\]/g, "")).not.toMatch(/[`\\]/);
      else expect(inside).not.toMatch(/`|<@|@everyone/);
    }),
    getPropertyTestOptions(1500),
  );
});

test("truncation splits no character or escape, and counts the omitted characters", () => {
  fc.assert(
    fc.property(commands, fc.integer({ min: 20, max: 200 }), (command, limit) => {
      const fullText = redactApprovalDisplay(command);
      const { text, complete } = previewForCard(command, { limit });
      if (complete) return void expect(text).toBe(fullText);
      const [, shown, omittedCount] = /^([^]*)⟨\+(\d+) more chars⟩$/.exec(text)!;
      const rest = fullText.slice(shown.length);
      expect(shown + rest).toBe(fullText);
      expect([...rest]).toHaveLength(Number(omittedCount));
      expect(rest).not.toMatch(/^(?:\u0301|🇴)/u);
      expect(shown).not.toMatch(/⟨[^⟩]*$|\\(?:u\w{0,3}|U\w{0,7})$/);
    }),
    getPropertyTestOptions(1500),
  );
});
