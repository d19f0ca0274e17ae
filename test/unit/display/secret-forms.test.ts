import { describe, expect, test } from "vitest";
import { redactApprovalDisplay } from "../../../app/inspect/index.ts";
import { findLeakedRun } from "../../secret-samples.ts";
import { buildTestView, toRequest } from "../view/fixture.ts";
import { MASKED_COMMANDS, STORED_REQUESTS } from "./secret-forms.ts";
import { KEPT_REQUESTS, READABLE_COMMANDS } from "./secret-near-misses.ts";

const MIXED_PASSWORD = "Maple4Fake9";
const PLAIN_PASSWORD = "plumtreefakemoss";

function getStoredText(template: string | object, secret = ""): string {
  const body = JSON.parse(JSON.stringify(template).replaceAll("▮", secret));
  const { transcript, summary } = buildTestView(
    toRequest(typeof body === "string" ? { command: body } : body),
  );
  return `${transcript}\n${summary.headline}`;
}

describe.each(Object.entries(MASKED_COMMANDS))("the card masks only the secret: %s", (_kind, templates) => {
  test.each(templates)("%s", (template) => {
    const display = redactApprovalDisplay(template.replace("▮", MIXED_PASSWORD));
    // A leading `/` or `./` is part of the password.
    expect(display.replace(/⟨secret: \w+⟩/, "▮")).toBe(template.replace(/(?<=[=' ])\.?\/▮/, "▮"));
  });
});

describe.each([MASKED_COMMANDS, STORED_REQUESTS].flatMap((forms) => Object.entries(forms)))(
  "storage has no part of the secret: %s",
  (_kind, templates) => {
    test.each(templates)("%j", (template) => {
      for (const secret of [MIXED_PASSWORD, PLAIN_PASSWORD])
        expect(findLeakedRun(getStoredText(template, secret), secret)).toBeUndefined();
    });
  },
);

describe.each(Object.entries(READABLE_COMMANDS))("the card hides nothing: %s", (_kind, commands) => {
  test.each(commands)("%s", (command) => {
    expect(redactApprovalDisplay(command)).toBe(command);
  });
});

test.each(KEPT_REQUESTS)("storage keeps %j", (request) => {
  expect(getStoredText(request)).not.toContain("⟨secret");
});
