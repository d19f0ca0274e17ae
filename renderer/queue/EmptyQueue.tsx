import type { ReactNode } from "react";
import icon from "../../build/icons/icon.svg";
import { bridge } from "../bridge.ts";
import { useAsyncValue } from "../use-async-value.ts";
import { navigateTo, useAppStore } from "../state.ts";
import { SessionList } from "./SessionList.tsx";

export function EmptyQueue(): ReactNode {
  const sessions = useAppStore((state) => state.sessions);
  // Both pages query the main process when they mount, which a hidden window need not do.
  if (useAppStore((state) => state.isHiddenAsEmpty)) return null;
  return sessions.length > 0 ? <SessionList sessions={sessions} /> : <Welcome />;
}

async function hasConnectedAgent(): Promise<boolean> {
  return (await bridge.listAgents()).some(({ connected }) => connected);
}

function Welcome(): ReactNode {
  const paused = useAppStore((state) => state.status.settings.paused);
  const hasEndedSamples = useAppStore((state) => state.hasEndedSamples);
  // `plainsight connect` may have run while the window was inactive.
  const isConnected = useAsyncValue(
    hasConnectedAgent,
    useAppStore((state) => state.activationCount),
  );
  const isNextStep = hasEndedSamples && isConnected === false;
  return (
    <div className="welcome">
      <img src={icon} alt="" width={72} height={72} />
      <h1>{isNextStep ? "Now connect an agent" : "Nothing is waiting"}</h1>
      {isConnected && <p>Your agents’ sessions and requests will appear here. You can close this window.</p>}
      {isConnected === false && (
        <>
          <p>
            {isNextStep
              ? "Those were samples, and nothing ran. A connected agent sends its real requests here."
              : "When an agent wants to run something, it appears here with nothing hidden."}
          </p>
          <div className="buttons">
            <button className="primary" onClick={() => navigateTo("agents")}>
              Connect an agent
            </button>
            <button disabled={paused} onClick={() => void bridge.queueSamples()}>
              Try some samples
            </button>
          </div>
          <p>
            Or, in a terminal: <code>plainsight connect</code> or <code>plainsight run 'echo hello'</code>
          </p>
        </>
      )}
    </div>
  );
}
