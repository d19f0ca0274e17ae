import type { ReactNode } from "react";
import type { AgentView, PlanView, Result } from "../../app/protocol/bridge.ts";
import { bridge } from "../bridge.ts";
import { Dialog } from "../components/Dialog.tsx";
import { PlainText } from "../text/TextRuns.tsx";
import { BulletList } from "./ConnectDialog.tsx";

export interface Update {
  agent: AgentView;
  result: Result<PlanView>;
}

/** Reinstalls the hook of `agent`, preserving the options that the user chose. */
export async function updateAgent(agent: AgentView): Promise<Update> {
  const planned = await bridge.planConnection({ id: agent.id, connect: true, choices: {} });
  if ("error" in planned) return { agent, result: planned };
  const applied = await bridge.applyConnection();
  return { agent, result: "error" in applied ? applied : planned };
}

export function UpdateDialog({ agent, result, onClose }: Update & { onClose: () => void }): ReactNode {
  if ("error" in result) {
    return (
      <Dialog title={`${agent.name} was not updated`} closeLabel="Close" onClose={onClose}>
        <p role="alert">
          <PlainText text={result.error} />
        </p>
      </Dialog>
    );
  }
  return (
    <Dialog title={`${agent.name} is updated`} closeLabel="Done" onClose={onClose}>
      <BulletList title="What this change does" items={result.value.summary ?? []} />
      <BulletList title="What is left to do" items={result.value.nextSteps} />
      <BulletList title="What Plainsight will not see" items={result.value.limits} />
    </Dialog>
  );
}
