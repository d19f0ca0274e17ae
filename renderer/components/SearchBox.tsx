import { type ReactNode, useRef } from "react";
import { getAriaKeyShortcuts, useShortcut } from "../keys.ts";

interface Props {
  label: string;
  value: string;
  onChange: (value: string) => void;
}

export function SearchBox({ label, value, onChange }: Props): ReactNode {
  const ref = useRef<HTMLInputElement>(null);
  useShortcut("search", () => ref.current?.select());
  return (
    <input
      ref={ref}
      type="search"
      aria-label={label}
      aria-keyshortcuts={getAriaKeyShortcuts("search")}
      placeholder={label}
      maxLength={1000}
      value={value}
      onChange={({ target }) => onChange(target.value)}
      // Escape clears the box before it hides the window.
      onKeyDown={(event) => event.key === "Escape" && value && event.stopPropagation()}
    />
  );
}
