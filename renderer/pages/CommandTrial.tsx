import { type ReactNode, useCallback, useState } from "react";
import { bridge } from "../bridge.ts";
import { useAppStore } from "../state.ts";
import { PlainText } from "../text/TextRuns.tsx";
import { useAsyncValue } from "../use-async-value.ts";

const DECISION_LABELS = { allow: "Allowed", deny: "Denied", ask: "Asks" };

/** Shows which rule would decide a command. The command is never run. */
export function CommandTrial({ defaultDirectory }: { defaultDirectory: string }): ReactNode {
  const [command, setCommand] = useState("");
  const [typedDirectory, setTypedDirectory] = useState<string>();
  const [agent, setAgent] = useState("claude-code");
  const directory = typedDirectory ?? defaultDirectory;
  const loadResult = useCallback(
    async () => (command.trim() ? bridge.tryCommand({ command, directory, agent }) : undefined),
    [command, directory, agent],
  );
  const result = useAsyncValue(
    loadResult,
    useAppStore((state) => state.storeRevision),
  );
  const renderInput = (label: string, value: string, onChange: (text: string) => void): ReactNode => (
    <input
      type="text"
      className="pattern"
      aria-label={label}
      placeholder={label}
      maxLength={4000}
      spellCheck={false}
      value={value}
      onChange={({ target }) => onChange(target.value)}
    />
  );
  return (
    <section className="trial" aria-label="Rule tester">
      <div className="toolbar">{renderInput("Try a command (it is never run)", command, setCommand)}</div>
      {command !== "" && (
        <div className="toolbar">
          <span aria-hidden>in</span>
          {renderInput("In folder", directory, setTypedDirectory)}
          <span aria-hidden>from</span>
          {renderInput("From agent", agent, setAgent)}
        </div>
      )}
      <p aria-live="polite">
        {result && (
          <>
            <b>{DECISION_LABELS[result.decision]}.</b> <PlainText text={result.explanation} />
          </>
        )}
      </p>
    </section>
  );
}
