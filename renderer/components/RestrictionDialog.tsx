import { type ReactNode, useState } from "react";
import type { RestrictionInput } from "../../app/protocol/bridge.ts";
import { bridge } from "../bridge.ts";
import { useAsyncValue } from "../use-async-value.ts";
import { Dialog } from "./Dialog.tsx";

interface Props {
  title: string;
  initial: RestrictionInput;
  /** The rule that is being edited. */
  ruleId?: number;
  /** The local request whose project the rule may be limited to. */
  requestId?: string;
  /** Set if saving a deny rule also denies the displayed request. */
  onDeny?: (reason: string) => void;
  onClose: () => void;
}

const PATTERN_HINTS = {
  command:
    "Matches with any other arguments, also behind a wrapper, in a chain or in a script. * is any text.",
  path: "Matches an edit, write or delete of this file or folder, at any depth. * is any text.",
  tool: "Matches the tool’s name. * is any text.",
};

/** Writes or edits a deny or always-ask rule. */
export function RestrictionDialog({ title, initial, ruleId, requestId, onDeny, onClose }: Props): ReactNode {
  const [input, setInput] = useState(initial);
  const [isForProject, setIsForProject] = useState(false);
  const [error, setError] = useState("");
  const gaps = useAsyncValue(bridge.describeRestrictionGaps, undefined);
  const changeInput = (change: Partial<RestrictionInput>): void => setInput({ ...input, ...change });
  const deniesRequest = onDeny !== undefined && input.effect === "deny";
  const saveRule = async (): Promise<void> => {
    const result = await bridge.saveRestriction({
      ...input,
      ruleId,
      requestId: isForProject ? requestId : undefined,
    });
    if ("error" in result) return setError(result.error);
    onClose();
    if (deniesRequest) onDeny(input.reason);
  };
  const button = (
    <button className="primary" form="restriction">
      <span>{deniesRequest ? "Save and deny" : "Save rule"}</span>
      <kbd aria-hidden>Enter</kbd>
    </button>
  );

  return (
    <Dialog title={title} onClose={onClose} buttons={button}>
      <form
        id="restriction"
        className="fields"
        onSubmit={(event) => {
          event.preventDefault();
          void saveRule();
        }}
      >
        <label htmlFor="restriction-effect">Effect</label>
        <select
          id="restriction-effect"
          value={input.effect}
          onChange={({ target }) => changeInput({ effect: target.value as RestrictionInput["effect"] })}
        >
          <option value="deny">Always deny</option>
          <option value="ask">Always ask</option>
        </select>
        <label htmlFor="restriction-kind">Applies to</label>
        <select
          id="restriction-kind"
          value={input.kind}
          onChange={({ target }) => changeInput({ kind: target.value as RestrictionInput["kind"] })}
        >
          <option value="command">A command</option>
          <option value="path">Changes to a path</option>
          <option value="tool">A tool</option>
        </select>
        <label htmlFor="restriction-text">Pattern</label>
        <input
          id="restriction-text"
          type="text"
          className="pattern"
          data-initial-focus
          maxLength={400}
          spellCheck={false}
          value={input.text}
          onChange={({ target }) => changeInput({ text: target.value })}
        />
        <p className="aside">{PATTERN_HINTS[input.kind]}</p>
        <label htmlFor="restriction-reason">Reason</label>
        <input
          id="restriction-reason"
          type="text"
          maxLength={400}
          placeholder={
            input.effect === "deny" ? "What the agent is told (optional)" : "Shown on the card (optional)"
          }
          value={input.reason}
          onChange={({ target }) => changeInput({ reason: target.value })}
        />
        {requestId !== undefined && (
          <>
            <label htmlFor="restriction-scope-kind">Where</label>
            <select
              id="restriction-scope-kind"
              value={isForProject ? "project" : "everywhere"}
              onChange={({ target }) => setIsForProject(target.value === "project")}
            >
              <option value="everywhere">Everywhere, for every agent</option>
              <option value="project">This project, for every agent</option>
            </select>
          </>
        )}
      </form>
      {gaps && <p className="aside">{gaps}</p>}
      {error && <p role="alert">{error}</p>}
    </Dialog>
  );
}
