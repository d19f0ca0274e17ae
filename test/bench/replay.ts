// Replays recorded commands through the real policy, with smart mode on, saving the widest rule at each prompt.
// Usage: npm run bench:replay -- COMMANDS.jsonl CHECKOUTS [DECISIONS.jsonl]
// A line has `command`, `cwd`, `session` and `source`, such as `owner/name:agent`. Its checkout, which the line calls
// `/project`, is CHECKOUTS/owner+name. A line without a checkout is skipped. No command is executed.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { expect, test } from "vitest";
import { openCore, submitRequest } from "../unit/main/fixture.ts";
import { printMeasurement } from "./table.ts";

const [commandsPath, checkoutsDirectory, decisionsPath] = JSON.parse(process.env.PLAINSIGHT_REPLAY_ARGS);

test("prompts per 100 recorded commands", { timeout: 0 }, async () => {
  const core = openCore();
  core.settings.applyChange({ smartMode: true });
  const decisions = [];
  for (const line of readFileSync(commandsPath, "utf8").trim().split("\n")) {
    const { source, session, cwd, command } = JSON.parse(line);
    const [repository, agent] = source.split(":");
    const checkout = resolve(checkoutsDirectory, repository.replace("/", "+"));
    if (!existsSync(checkout)) continue;
    const localize = (text) => text.replaceAll(/(?<![\w./-])\/project(?![\w-])/g, checkout);
    const request = core.request(localize(command), { agent, session, cwd: localize(cwd) });
    const { entry, withdraw } = await submitRequest(core, request);
    const proposal = entry && (await core.ruleEditor.buildProposal(entry));
    const type = proposal?.offer.similar ? "similar" : "exact";
    if (proposal) core.ruleEditor.saveRule(entry, proposal, { ...proposal.offer.defaultScope, type });
    withdraw();
    decisions.push({
      command,
      isPrompt: entry !== undefined,
      risk: entry?.view.summary.risk,
      saved: proposal && type,
    });
  }
  expect(decisions).not.toEqual([]);
  if (decisionsPath) writeFileSync(decisionsPath, decisions.map((entry) => JSON.stringify(entry)).join("\n"));
  const promptCount = decisions.filter(({ isPrompt }) => isPrompt).length;
  const { rules } = core.rules.listRules();
  printMeasurement(
    `Prompts in ${decisions.length} commands (target: 15)`,
    (100 * promptCount) / decisions.length,
    "per 100",
  );
  printMeasurement(
    "Rules that are not exact (target: 250)",
    rules.filter(({ type }) => type !== "exact").length,
    "rules",
  );
  printMeasurement("Exact rules", rules.filter(({ type }) => type === "exact").length, "rules");
});
