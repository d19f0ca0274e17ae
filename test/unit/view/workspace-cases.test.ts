import { expect, test } from "vitest";
import { ACCEPTED_RISKS, readCases } from "../case-files.ts";
import { createTestRepository } from "../test-repository.ts";

test.each(readCases("workspace"))(
  "$kind: $request",
  ({ files, change, request, shows = [], hides = [], risk }) => {
    const { runShell, buildView } = createTestRepository(files);
    runShell("git worktree add -q ../worktree");
    if (change) runShell(change);
    const { lines, card, summary } = buildView(request);
    const consequences = card.consequences.map((parts) => parts.map(({ text }) => text).join(""));
    const shown = [...lines, ...consequences, ...card.findings.map(({ message }) => message)].join("\n");
    for (const part of shows) expect(shown).toContain(part);
    for (const part of hides) expect(shown).not.toContain(part);
    if (risk) expect(ACCEPTED_RISKS[risk]).toContain(summary.risk);
  },
);
