import { useEffect, useEffectEvent } from "react";
import { isAnswerInput, isDialogOpen, isReasonInput } from "./editing.ts";
import { useAppStore } from "./state.ts";

/** `Mod` is Cmd on macOS and Ctrl elsewhere. `ShortcutsDialog` renders this table. */
export const SHORTCUTS = {
  allow: { keys: "Mod+Enter", description: "Allow, send the answer or approve the plan" },
  deny: { keys: "Mod+Backspace", description: "Deny" },
  denyAndStop: { keys: "Mod+Shift+Backspace", description: "Deny and stop" },
  reason: { keys: "Mod+D", description: "Write a reason; Enter then denies" },
  always: { keys: "Mod+Shift+Enter", description: "Always allow…" },
  alwaysDeny: { keys: "Mod+Shift+D", description: "Always deny…" },
  handBack: { keys: "Mod+T", description: "Answer in terminal" },
  showTerminal: { keys: "Mod+Shift+T", description: "Show the request’s terminal" },
  acknowledge: { keys: "Mod+K", description: "Tick “I have read the warning”" },
  reveal: { keys: "Mod+U", description: "Show or hide masked values" },
  end: { keys: "End", description: "Go to the end of the text" },
  next: { keys: "Alt+ArrowDown", description: "Next request" },
  previous: { keys: "Alt+ArrowUp", description: "Previous request" },
  matching: { keys: "Mod+Shift+M", description: "Allow what a new rule covers" },
  postpone: { keys: "Escape", description: "Postpone: hide the window. In a review: go back" },
  requests: { keys: "Mod+1", description: "Requests" },
  rules: { keys: "Mod+2", description: "Rules" },
  history: { keys: "Mod+3", description: "History" },
  agents: { keys: "Mod+4", description: "Agents" },
  settings: { keys: "Mod+5", description: "Settings" },
  search: { keys: "Mod+F", description: "Search rules or history" },
  help: { keys: "F1", description: "This sheet" },
} as const;

export type ShortcutName = keyof typeof SHORTCUTS;

const SYMBOLS: Record<string, string> = { ArrowDown: "↓", ArrowUp: "↑", Escape: "Esc", Control: "Ctrl" };

export function formatKeyLabel(keys: string): string {
  const symbols = { ...SYMBOLS, Mod: useAppStore.getState().isMac ? "Cmd" : "Ctrl" } as Record<
    string,
    string
  >;
  return keys.replace(/\w+/g, (key) => symbols[key] ?? key);
}

/** Returns the shortcut `name` in the format of `aria-keyshortcuts`. */
export function getAriaKeyShortcuts(name: ShortcutName): string {
  return SHORTCUTS[name].keys.replace("Mod", useAppStore.getState().isMac ? "Meta" : "Control");
}

/** Returns the chord of `event`. Digits, and letters on a non-Latin layout, come from the physical `event.code`. */
export function getKeyChord(
  event: Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">,
): string {
  const physicalKey = /^(?:Key|Digit)(.)$/.exec(event.code)?.[1];
  const key = /^[a-z]$/i.test(event.key)
    ? event.key.toUpperCase()
    : (physicalKey ?? (event.key === " " ? "Space" : event.key));
  const modifiers = { Control: event.ctrlKey, Meta: event.metaKey, Alt: event.altKey, Shift: event.shiftKey };
  return [...Object.entries(modifiers).flatMap(([name, isHeld]) => (isHeld ? name : [])), key].join("+");
}

/**
 * Shortcuts that accept auto-repeat. Escape is included because the window hides before `keyup`, so the next press
 * can arrive with `repeat` set.
 */
const REPEATABLE_SHORTCUTS = new Set<ShortcutName>(["next", "previous", "postpone"]);

/** The only shortcuts that are active in a reason input. All other keys are left to text editing. */
const REASON_INPUT_SHORTCUTS = new Set<ShortcutName>([
  "requests",
  "rules",
  "history",
  "agents",
  "settings",
  "help",
]);
/** Shortcuts that would end the request without its written reason. */
const REASON_DISCARDING_SHORTCUTS = new Set<ShortcutName>(["allow", "always", "matching", "handBack"]);

function hasReasonDraft(): boolean {
  const { selectedId, reasonDrafts } = useAppStore.getState();
  return selectedId !== undefined && selectedId in reasonDrafts;
}

/** Key handler for a button that leads to an allow: Enter and Space do not activate it while a reason is written. */
export function preventActivationWithReason(event: Pick<KeyboardEvent, "key" | "preventDefault">): void {
  if (hasReasonDraft() && (event.key === "Enter" || event.key === " ")) event.preventDefault();
}

/** Calls `handler` on the shortcut `name`. While a dialog is open, only `inDialog` shortcuts are active. */
export function useShortcut(name: ShortcutName, handler: () => void, { inDialog = false } = {}): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.defaultPrevented || event.isComposing || getKeyChord(event) !== getAriaKeyShortcuts(name))
      return;
    if (inDialog !== isDialogOpen()) return;
    const sendsTypedAnswer = name === "allow" && isAnswerInput(event.target);
    if (isReasonInput(event.target) && !REASON_INPUT_SHORTCUTS.has(name) && !sendsTypedAnswer) return;
    // Also for a suppressed shortcut: by default, Mod+Enter activates the focused button.
    event.preventDefault();
    if (!inDialog && REASON_DISCARDING_SHORTCUTS.has(name) && hasReasonDraft()) return;
    if (!event.repeat || REPEATABLE_SHORTCUTS.has(name)) handler();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKeyDown(event);
    window.addEventListener("keydown", listener);
    return () => window.removeEventListener("keydown", listener);
  }, []);
}

/** Returns the label of the shortcut `name`, or undefined while the window does not receive keys. */
export function useShortcutHint(name: ShortcutName): string | undefined {
  const isFocused = useAppStore((state) => state.isFocused);
  return isFocused ? formatKeyLabel(SHORTCUTS[name].keys) : undefined;
}
