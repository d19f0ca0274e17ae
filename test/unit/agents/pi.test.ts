import { expect, test } from "vitest";
import { parseHookEvent } from "../../../app/agents/hooks.ts";
import { renderRemoteSettings } from "../../../app/agents/connection.ts";
import { buildTerminalPrompt } from "../../../app/agents/pi/terminal-prompt.ts";

function parseAskEvent(toolName: string, input: object, preview?: object) {
  const payload = { phase: "ask", sessionId: "s", cwd: "/shop", toolName, input, preview };
  const event = parseHookEvent("pi", payload, new URLSearchParams());
  if (event?.type !== "ask") throw new Error(`Expected an ask event for ${toolName}`);
  return event;
}

test("only a person or a rule allows, and a hand-back asks in the terminal", () => {
  const { answer } = parseAskEvent("bash", { command: "touch a\u200bb" });
  const prompt = { action: "confirm", toolName: "bash", pages: [String.raw`touch a\u200bb`] };
  expect(answer({ decision: "allow", by: "rule" })).toEqual({ action: "allow" });
  expect(answer({ decision: "deny", by: "user", reason: "no", stopsTurn: true })).toEqual({
    action: "block",
    reason: "The user denied this in Plainsight: no",
    stopsTurn: true,
  });
  expect(answer({ decision: "pass", by: "user" })).toEqual(prompt);
  expect(answer({ decision: "deny", by: "timeout" })).toEqual(prompt);
  expect(answer({ decision: "pass", by: "app" })).toBeUndefined();
});

test("a write to a file URL names the decoded path", () => {
  const { subject } = parseAskEvent("write", { path: "file:///home/me/%2Ebashrc", content: "x" }).request;
  expect(subject).toEqual({
    kind: "edit",
    changes: [{ action: "write", path: "/home/me/.bashrc", content: "x" }],
  });
});

test("an edit is its preview, or else its replacements with Pi's line breaks", () => {
  const input = { path: "a", edits: [{ oldText: "x", newText: "# y\rz" }] };
  const preview = { path: "/shop/a", patch: "--- a\n+++ a\n@@ -1,1 +1,2 @@\n-x\n+# y\n+z\n" };
  expect(parseAskEvent("edit", input, preview).request.subject).toMatchObject({
    changes: [{ action: "patch", path: "/shop/a", lines: "@@ -1,1 +1,2 @@\n-x\n+# y\n+z" }],
  });
  expect(parseAskEvent("edit", input).request.subject).toMatchObject({
    changes: [{ action: "replace", path: "a", before: "x", after: "# y\nz" }],
  });
});

test("only built-in readers are read-only, and other tools list every argument", () => {
  expect(parseAskEvent("read", { path: "a" }).request.subject).toMatchObject({ readOnly: true });
  const { subject, arguments: toolArguments } = parseAskEvent("deploy", { target: "live" }).request;
  expect(subject).toEqual({ kind: "tool", name: "deploy" });
  expect(toolArguments).toEqual({ target: "live" });
});

test("the terminal prompt has the whole call in pages, or no page if it is too long", () => {
  const listPages = (command: string) =>
    buildTerminalPrompt({ name: "bash", input: { command }, cwd: "/" }).pages;
  const command = `${"echo one\n\n".repeat(20)}echo ${"word ".repeat(400)}end`;
  expect(listPages(command).length).toBeGreaterThan(3);
  expect(listPages(command).join("")).toBe(command);
  expect(listPages(command.repeat(10))).toEqual([]);
});

test("the terminal prompt has no control character of the call", () => {
  const { toolName, pages } = buildTerminalPrompt({
    name: "a\u001b[2J\n",
    input: { b: "\u202e\u009b" },
    cwd: "/",
  });
  expect(toolName).not.toMatch(/\p{C}/u);
  expect(pages.join("").replaceAll("\n", "")).toMatch(/^\P{C}+$/u);
});

test.each([true, false])("the extension records --all as %s", (isEnabled) => {
  const { text } = renderRemoteSettings("pi", "/tmp/app.sock", { all: isEnabled })[0]!;
  expect(text).toContain(`const ASKS_ABOUT_ALL_CALLS = ${isEnabled};`);
  expect(text.includes("hooks/pi?all")).toBe(isEnabled);
});
