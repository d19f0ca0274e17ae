import type { ReactNode } from "react";

interface Props {
  isChecked: boolean;
  onChange: (isChecked: boolean) => void;
}

/** The `leavesSandbox` choice of an allow rule's scope. */
export function SandboxCheckbox({ isChecked, onChange }: Props): ReactNode {
  return (
    <label className="check">
      <input type="checkbox" checked={isChecked} onChange={({ target }) => onChange(target.checked)} />
      Also outside Codex’s sandbox
    </label>
  );
}
