import { Check, TriangleAlert } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import type { AgentView } from "../../app/protocol/bridge.ts";
import { bridge } from "../bridge.ts";
import { useAppStore } from "../state.ts";
import { PlainText } from "../text/TextRuns.tsx";
import { ConnectDialog } from "./ConnectDialog.tsx";
import { PageFrame } from "./PageFrame.tsx";
import { type Update, updateAgent, UpdateDialog } from "./UpdateDialog.tsx";
import { useAsyncValue } from "../use-async-value.ts";

function UnrecognizedPayloadNotice({
  count,
  receivedAt,
  reason,
}: NonNullable<AgentView["unrecognized"]>): ReactNode {
  const time = new Date(receivedAt).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return (
    <p className="aside" role="status">
      <strong>
        <TriangleAlert aria-hidden />{" "}
        {count === 1 ? "1 message from this agent was" : `${count} messages from this agent were`} not
        understood.
      </strong>
      <br />
      Last on {time}: <PlainText text={reason} />
    </p>
  );
}

export function AgentsPage(): ReactNode {
  const [changing, setChanging] = useState<{ agent: AgentView; connect: boolean }>();
  const [update, setUpdate] = useState<Update>();
  const revision = useAppStore((state) => state.storeRevision);
  const reloadKey = useMemo(() => [changing, update, revision], [changing, update, revision]);
  const agents = useAsyncValue(bridge.listAgents, reloadKey);
  const renderButton = (agent: AgentView, connect: boolean, label: string): ReactNode => (
    <button aria-label={`${label} ${agent.name}`} onClick={() => setChanging({ agent, connect })}>
      {label}…
    </button>
  );
  return (
    <PageFrame
      title="Agents"
      description="Connecting adds a hook to the agent’s settings. You see the change before you connect."
    >
      <ul className="items">
        {agents
          ?.toSorted((a, b) => Number(b.installed) - Number(a.installed))
          .map((agent) => (
            <li key={agent.id}>
              <div>
                <h2>
                  <PlainText text={agent.name} />
                </h2>
                <p className="aside">
                  {agent.problem ? (
                    <PlainText text={agent.problem} />
                  ) : agent.outdated ? (
                    <strong>
                      <TriangleAlert aria-hidden /> Outdated: its hook is not the one this version installs
                    </strong>
                  ) : agent.connected ? (
                    <>
                      <Check aria-hidden /> Connected
                      {agent.options.some(({ name, isEnabled }) => name === "watch" && !isEnabled) &&
                        ", not watched"}
                    </>
                  ) : agent.isEditorOnly ? (
                    "Runs in an editor"
                  ) : agent.installed ? (
                    "Installed, not connected"
                  ) : (
                    "Not found on this computer"
                  )}
                </p>
                {agent.unrecognized && <UnrecognizedPayloadNotice {...agent.unrecognized} />}
              </div>
              {agent.outdated && (
                <button
                  className="primary"
                  aria-label={`Update ${agent.name}`}
                  onClick={({ detail }) => detail <= 1 && void updateAgent(agent).then(setUpdate)}
                >
                  Update
                </button>
              )}
              {agent.connected && agent.options.length > 0 && renderButton(agent, true, "Change")}
              {!agent.isEditorOnly &&
                renderButton(agent, !agent.connected, agent.connected ? "Disconnect" : "Connect")}
            </li>
          ))}
      </ul>
      <p className="aside">
        To test the connections, run <code>plainsight doctor</code>. Any script can ask with{" "}
        <code>plainsight ask</code>.
      </p>
      {changing && <ConnectDialog {...changing} onClose={() => setChanging(undefined)} />}
      {update && <UpdateDialog {...update} onClose={() => setUpdate(undefined)} />}
    </PageFrame>
  );
}
