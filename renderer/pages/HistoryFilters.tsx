import { type ReactNode, useState } from "react";
import type { HistoryFilter, HistorySessionView } from "../../app/protocol/bridge.ts";
import { ENDING_LABELS } from "../../app/protocol/ending-labels.ts";
import { bridge } from "../bridge.ts";
import { useAppStore } from "../state.ts";
import { formatTimestamp } from "../time.ts";
import { useAsyncValue } from "../use-async-value.ts";

/** `value` identifies the option within its menu. `getFilter` is called when it is selected. */
type MenuOption = [value: string, text: string, getFilter: () => HistoryFilter];

const HOUR_MS = 3_600_000;
const HOURS_BY_PERIOD = { "Last hour": 1, "Last 24 hours": 24, "Last 7 days": 168, "Last 30 days": 720 };

/** The menus beside the search box. `onChange` gets the fields that a selection sets or unsets. */
export function HistoryFilters({ onChange }: { onChange: (change: HistoryFilter) => void }): ReactNode {
  const storeRevision = useAppStore((state) => state.storeRevision);
  const options = useAsyncValue(bridge.listHistoryFilters, storeRevision);
  const { agents = [], repositories = [], folders = [], sessions = [] } = options ?? {};
  const menus: Record<string, MenuOption[]> = {
    Session: sessions.map((view) => [view.session, describeSession(view), () => ({ session: view.session })]),
    Agent: agents.map((agent) => [agent, agent, () => ({ agent })]),
    Project: [
      ...repositories.map((repository): MenuOption => [repository, repository, () => ({ repository })]),
      ...folders.map((folder): MenuOption => [folder, folder, () => ({ folder })]),
    ],
    Time: Object.entries(HOURS_BY_PERIOD).map(([text, hours]) => [
      text,
      text,
      () => ({ since: Date.now() - hours * HOUR_MS }),
    ]),
    Risk: [
      ["caution", "Caution or danger", () => ({ risk: "caution" })],
      ["danger", "Danger", () => ({ risk: "danger" })],
    ],
    Outcome: [
      ["asked", "Asked", () => ({ isAsked: true })],
      ["unasked", ENDING_LABELS.unasked, () => ({ isAsked: false })],
      ...(Object.keys(ENDING_LABELS) as (keyof typeof ENDING_LABELS)[])
        .filter((ending) => ending !== "unasked")
        .map((ending): MenuOption => [ending, ENDING_LABELS[ending], () => ({ ending })]),
    ],
  };
  return (
    <div className="history-filters">
      {Object.entries(menus).map(([label, menuOptions]) => (
        <FilterMenu key={label} label={label} options={menuOptions} onChange={onChange} />
      ))}
    </div>
  );
}

function FilterMenu(props: {
  label: string;
  options: MenuOption[];
  onChange: (change: HistoryFilter) => void;
}): ReactNode {
  const { label, onChange } = props;
  const [selected, setSelected] = useState<MenuOption>();
  // A selection stays in force, and so in the menu, after its last entry is gone.
  const isMissing = selected && !props.options.some(([value]) => value === selected[0]);
  const options = isMissing ? [selected, ...props.options] : props.options;
  const selectValue = (selectedValue: string): void => {
    const option = options.find(([value]) => value === selectedValue);
    const unsetFields = Object.keys(selected?.[2]() ?? {}).map((name) => [name, undefined]);
    setSelected(option);
    onChange({ ...Object.fromEntries(unsetFields), ...option?.[2]() });
  };
  return (
    <select
      aria-label={label}
      value={selected?.[0] ?? ""}
      onChange={({ target }) => selectValue(target.value)}
    >
      <option value="">Any {label.toLowerCase()}</option>
      {options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

function describeSession({ agent, repository, folder, startedAt }: HistorySessionView): string {
  return [agent, repository ?? folder, formatTimestamp(startedAt)].filter(Boolean).join(" · ");
}
