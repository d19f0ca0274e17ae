import { type ReactNode, useCallback, useState } from "react";
import type { RuleView } from "../../app/protocol/bridge.ts";
import { bridge } from "../bridge.ts";
import { Dialog } from "../components/Dialog.tsx";
import { SandboxCheckbox } from "../components/SandboxCheckbox.tsx";
import { PlainText } from "../text/TextRuns.tsx";
import { useAsyncValue } from "../use-async-value.ts";

/** Changes where and for whom an allow rule applies. */
export function RuleScopeDialog({ rule, onClose }: { rule: RuleView; onClose: () => void }): ReactNode {
  const { id } = rule;
  const loadOptions = useCallback(() => bridge.listRuleScopes({ id }), [id]);
  const options = useAsyncValue(loadOptions, id) ?? [];
  const [chosenIndex, setChosenIndex] = useState<number>();
  const [leavesSandbox, setLeavesSandbox] = useState(rule.leavesSandbox);
  const selectedIndex = chosenIndex ?? options.findIndex(({ isCurrent }) => isCurrent);
  const saveScope = (): void =>
    void bridge.changeRuleScope({ id, index: selectedIndex, leavesSandbox }).then(onClose);
  const button = (
    <button className="primary" onClick={saveScope}>
      Save rule
    </button>
  );
  return (
    <Dialog title={`Edit rule ${id}`} onClose={onClose} buttons={button} wide>
      <div role="radiogroup" aria-label="Scope">
        {options.map(({ scope, sessionOnly }, index) => (
          <label key={index} className="check">
            <input
              type="radio"
              name="scope"
              checked={index === selectedIndex}
              onChange={() => setChosenIndex(index)}
            />
            <span>
              For <PlainText text={scope} />
              {sessionOnly && ", in one session"}
            </span>
          </label>
        ))}
      </div>
      {options[selectedIndex]?.hasSandboxChoice && (
        <SandboxCheckbox isChecked={leavesSandbox} onChange={setLeavesSandbox} />
      )}
    </Dialog>
  );
}
