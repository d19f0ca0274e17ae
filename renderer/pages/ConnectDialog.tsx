import { type ReactNode, useCallback, useState } from "react";
import type { AgentView, DisplayText, Result, Row } from "../../app/protocol/bridge.ts";
import { bridge } from "../bridge.ts";
import { Dialog } from "../components/Dialog.tsx";
import { PlainText } from "../text/TextRuns.tsx";
import { Rows } from "../text/Rows.tsx";
import { useAsyncValue } from "../use-async-value.ts";

interface Props {
  agent: AgentView;
  connect: boolean;
  onClose: () => void;
}

export function ConnectDialog({ agent: { id, name, options }, connect, onClose }: Props): ReactNode {
  const [choices, setChoices] = useState(() =>
    Object.fromEntries(options.map(({ name, isEnabled }) => [name, isEnabled])),
  );
  const [applyResult, setApplyResult] = useState<Result<void>>();
  const planResult = useAsyncValue(
    useCallback(() => bridge.planConnection({ id, connect, choices }), [id, connect, choices]),
    undefined,
  );
  const setChoice = (optionName: string, isEnabled: boolean): void =>
    setChoices({ ...choices, ...(choices.all && !isEnabled && { all: false }), [optionName]: isEnabled });
  const verb = connect ? "Connect" : "Disconnect";
  const failure = [applyResult, planResult].find((result) => result && "error" in result);
  if (failure && "error" in failure) {
    return (
      <Dialog title={`${name} was not changed`} closeLabel="Close" onClose={onClose}>
        <p role="alert">
          <PlainText text={failure.error} />
        </p>
      </Dialog>
    );
  }
  if (!planResult || "error" in planResult) return null;

  const { summary = [], rows, nextSteps, limits } = planResult.value;
  if (applyResult) {
    return (
      <Dialog key="done" title={`${name} is ${verb.toLowerCase()}ed`} closeLabel="Done" onClose={onClose}>
        {connect ? (
          <BulletList title="What is left to do" items={nextSteps} />
        ) : (
          <p>Restart it for the change to take effect.</p>
        )}
        <BulletList title="What Plainsight will not see" items={limits} />
      </Dialog>
    );
  }
  const button = (
    <button
      className="primary"
      disabled={rows.length === 0}
      onClick={({ detail }) => detail <= 1 && void bridge.applyConnection().then(setApplyResult)}
    >
      {verb}
    </button>
  );
  return (
    <Dialog title={`${verb} ${name}`} onClose={onClose} buttons={button} wide>
      {rows.length === 0 ? (
        <p>Its settings are already as they should be.</p>
      ) : (
        <ul className="points" aria-label="What this change does">
          {summary.map((sentence) => (
            <li key={sentence}>
              <PlainText text={sentence} />
            </li>
          ))}
        </ul>
      )}
      {connect &&
        options.map((option) => (
          <label className="check" key={option.name}>
            <input
              type="checkbox"
              checked={choices[option.name]}
              disabled={option.name === "all" && !choices.watch}
              onChange={({ target }) => setChoice(option.name, target.checked)}
            />
            {option.label}
          </label>
        ))}
      {rows.length > 0 && <ExactChange rows={rows} />}
    </Dialog>
  );
}

/** The diff of a plan, collapsed. It scrolls into view when it opens, since the summary can fill a small window. */
function ExactChange({ rows }: { rows: Row[] }): ReactNode {
  return (
    <details
      className="exact-change"
      onToggle={({ currentTarget }) => currentTarget.open && currentTarget.scrollIntoView()}
    >
      <summary>Show the exact change</summary>
      <div className="request-text">
        <Rows rows={rows} />
      </div>
    </details>
  );
}

export function BulletList({ title, items }: { title: string; items: DisplayText[] }): ReactNode {
  if (items.length === 0) return null;
  return (
    <>
      <h3>{title}</h3>
      <ul className="points">
        {items.map((item) => (
          <li key={item}>{item}</li>
        ))}
      </ul>
    </>
  );
}
