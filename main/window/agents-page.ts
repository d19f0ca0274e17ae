import { applyPlan, planConnect, planDisconnect } from "../../app/agents/connection.ts";
import { isOutdated, listAgents } from "../../app/agents/status.ts";
import type { AgentStatus, ConnectionPlan } from "../../app/agents/types.ts";
import { analyzeHunks } from "../../app/assessment/edits/sent-changes.ts";
import { type DisplayText, toDisplayText } from "../../app/display/display-text.ts";
import { redactLine } from "../../app/display/redact.ts";
import { getCliCommand } from "../../app/platform/installation.ts";
import type { ActionInputs } from "../../app/protocol/bridge-inputs.ts";
import type { AgentView, PlanView } from "../../app/protocol/bridge.ts";
import { isReadError } from "../../app/text/errors.ts";
import { analyzeText } from "../../app/inspect/text-analysis.ts";
import { CardWriter } from "../../app/view/card-writer.ts";
import { writeFragment } from "../../app/view/edits/fragment-diff.ts";
import { formatLabel } from "../../app/view/labels.ts";
import { unpackBlock } from "../../app/view/row-buffer.ts";
import type { UnrecognizedPayloads } from "../core/unrecognized-payloads.ts";

/** Only the plan that the window was shown can be applied. */
let displayedPlan: ConnectionPlan | undefined;

const INACTIVE_PROFILE = "Connected in another profile, but not in the active one";

function buildAgentView({
  id,
  name,
  installed,
  connected,
  connectedProfiles,
  problem,
  options,
}: AgentStatus): AgentView {
  const view: AgentView = {
    id,
    name: redactLine(name),
    installed,
    connected,
    options: options.map((option) => ({ ...option, label: redactLine(option.label) })),
  };
  if (problem !== undefined) return { ...view, problem: redactLine(problem) };
  try {
    return {
      ...view,
      outdated: isOutdated(id, getCliCommand()),
      problem: connectedProfiles && redactLine(INACTIVE_PROFILE),
    };
  } catch (error) {
    if (!isReadError(error)) throw error;
    return { ...view, problem: redactLine(error.message) };
  }
}

export function listAgentViews(unrecognizedPayloads: UnrecognizedPayloads): AgentView[] {
  const views = listAgents().map((status) => ({
    ...buildAgentView(status),
    unrecognized: unrecognizedPayloads.getSummary(status.id),
  }));
  const editorViews = unrecognizedPayloads
    .listAgentIds()
    .filter((name) => !views.some(({ id }) => id === name))
    .map((name, index): AgentView => ({
      id: `editor-${index}`,
      name: formatLabel(name),
      installed: true,
      connected: false,
      options: [],
      isEditorOnly: true,
      unrecognized: unrecognizedPayloads.getSummary(name),
    }));
  return [...views, ...editorViews];
}

/** Returns the sentence that names the connected agents whose calls a deny or always-ask rule may not see. */
export function describeRestrictionGaps(): DisplayText | undefined {
  const agents = listAgents().filter(({ connected }) => connected);
  const names = agents.filter(({ isWatched }) => !isWatched).map(({ name }) => name);
  const verb = names.length === 1 ? "approves by itself" : "approve by themselves";
  const gaps = [
    ...(names.length > 0 ? [`what ${new Intl.ListFormat("en-GB").format(names)} ${verb}`] : []),
    ...agents.flatMap(({ name, isWatched, watchGap }) =>
      isWatched && watchGap ? `${name} ${watchGap}` : [],
    ),
  ];
  return gaps.length > 0 ? redactLine(`This rule cannot stop ${gaps.join(", or ")}.`) : undefined;
}

export function buildPlanView({ id, connect, choices }: ActionInputs["planConnection"]): PlanView {
  displayedPlan = undefined;
  const plan = connect ? planConnect(id, { choices, cli: getCliCommand() }) : planDisconnect(id);
  const writer = new CardWriter();
  for (const { path, before, after } of plan.changes) {
    writer.writeHeading(
      before === undefined
        ? toDisplayText("Create ")
        : after === undefined
          ? toDisplayText("Delete ")
          : toDisplayText("Edit "),
    );
    writer.writeInline(analyzeText(path, {}));
    const hunks = after === undefined ? undefined : analyzeHunks(before ?? "", after);
    if (hunks) writeFragment(writer, hunks);
  }
  writer.rows.flush();
  displayedPlan = plan;
  return {
    summary: plan.summary.map((sentence) => redactLine(sentence)),
    rows: [writer.rows.firstBlock, ...writer.rows.laterBlocks.map(unpackBlock)].flat(),
    nextSteps: plan.nextSteps.map((step) => redactLine(step)),
    limits: plan.limits.map((limit) => redactLine(limit)),
  };
}

export function applyDisplayedPlan(): void {
  const plan = displayedPlan;
  displayedPlan = undefined;
  if (!plan) throw new Error("There is no change to apply.");
  applyPlan(plan);
}
