import { type ReactNode, useState } from "react";
import type { DisplayText, RuleView, Suggestion } from "../../app/protocol/bridge.ts";
import { bridge } from "../bridge.ts";
import { formatCount } from "../format-count.ts";
import { SearchBox } from "../components/SearchBox.tsx";
import { useAppStore } from "../state.ts";
import { PlainText } from "../text/TextRuns.tsx";
import { RestrictionDialog } from "../components/RestrictionDialog.tsx";
import { useNow } from "../time.ts";
import { CommandTrial } from "./CommandTrial.tsx";
import { RuleScopeDialog } from "./RuleScopeDialog.tsx";
import { isUnused, RuleItem } from "./RuleItem.tsx";
import { Excerpt } from "./Excerpt.tsx";
import { PageFrame } from "./PageFrame.tsx";
import { useAsyncValue } from "../use-async-value.ts";

const PAGE_SIZE = 100;

export function RulesPage(): ReactNode {
  const { rules, suggestions = [] } =
    useAsyncValue(
      bridge.listRules,
      useAppStore((state) => state.storeRevision),
    ) ?? {};
  const [search, setSearch] = useState("");
  const [limit, setLimit] = useState(PAGE_SIZE);
  const [selectedIds, setSelectedIds] = useState<ReadonlySet<number>>(new Set());
  const [editedRule, setEditedRule] = useState<RuleView | "new">();
  const now = useNow(60_000);
  const matchingRules = (rules ?? [])
    .filter(({ text, scope }) => `${text} ${scope}`.toLowerCase().includes(search.toLowerCase()))
    .toSorted((a, b) => a.project.localeCompare(b.project));
  const selectedRules = matchingRules.filter(({ id }) => selectedIds.has(id));
  const unusedRules = matchingRules.filter((rule) => isUnused(rule, now));
  const setSelected = (changed: RuleView[], isSelected: boolean): void => {
    const changedIds = new Set(changed.map(({ id }) => id));
    setSelectedIds(
      new Set([...[...selectedIds].filter((id) => !changedIds.has(id)), ...(isSelected ? changedIds : [])]),
    );
  };
  const renderGroup = ([project, displayedRules]: [DisplayText, RuleView[]]): ReactNode => {
    const groupRules = matchingRules.filter((rule) => rule.project === project);
    return (
      <section key={project} className="rule-group">
        <h2>
          <input
            type="checkbox"
            aria-label={`Select all rules for ${project || "everywhere"}`}
            checked={groupRules.every(({ id }) => selectedIds.has(id))}
            onChange={({ target }) => setSelected(groupRules, target.checked)}
          />
          {project ? <PlainText text={project} /> : "Everywhere"}
        </h2>
        <ul className="items">
          {displayedRules.map((rule) => (
            <RuleItem
              key={rule.id}
              {...{ rule, now }}
              isSelected={selectedIds.has(rule.id)}
              onSelect={(isSelected) => setSelected([rule], isSelected)}
              onEdit={() => setEditedRule(rule)}
            />
          ))}
        </ul>
      </section>
    );
  };

  return (
    <PageFrame
      title="Rules"
      description="A rule allows or denies a request without asking. Each use is listed in History."
    >
      <CommandTrial defaultDirectory={rules?.find(({ project }) => project !== "")?.project ?? ""} />
      {suggestions.length > 0 && (
        <>
          <h2>Suggested from your history</h2>
          <ul className="items">{suggestions.map(renderSuggestion)}</ul>
        </>
      )}
      <div className="toolbar">
        {rules && rules.length > 0 && <SearchBox label="Search rules" value={search} onChange={setSearch} />}
        {unusedRules.length > 0 && (
          <button onClick={() => setSelected(unusedRules, true)}>Select unused</button>
        )}
        {selectedRules.length > 0 && (
          <button onClick={() => void bridge.revokeRules({ ids: selectedRules.map(({ id }) => id) })}>
            Revoke {formatCount(selectedRules.length, "rule")}
          </button>
        )}
        <button onClick={() => setEditedRule("new")}>New rule…</button>
      </div>
      {rules?.length === 0 && (
        <p className="empty">
          No rules yet. Choose “Always allow…” on a request that you would allow every time.
        </p>
      )}
      {rules && rules.length > 0 && matchingRules.length === 0 && <p className="empty">No rule matches.</p>}
      {Array.from(
        Map.groupBy(matchingRules.slice(0, limit), ({ project }) => project),
        renderGroup,
      )}
      {matchingRules.length > limit && <button onClick={() => setLimit(limit + PAGE_SIZE)}>Show more</button>}
      {editedRule && <EditDialog rule={editedRule} onClose={() => setEditedRule(undefined)} />}
    </PageFrame>
  );
}

function EditDialog({ rule, onClose }: { rule: RuleView | "new"; onClose: () => void }): ReactNode {
  if (rule === "new")
    return (
      <RestrictionDialog
        title="New rule"
        initial={{ effect: "deny", kind: "command", text: "", reason: "" }}
        onClose={onClose}
      />
    );
  const { id, effect, kind, text, reason } = rule;
  if (!kind) return <RuleScopeDialog {...{ rule, onClose }} />;
  const initial = {
    effect: effect === "ask" ? "ask" : "deny",
    kind,
    text,
    reason: reason ?? "",
  } as const;
  return <RestrictionDialog title={`Edit rule ${id}`} ruleId={id} initial={initial} onClose={onClose} />;
}

function renderSuggestion({ id, text, scope, timesAllowed }: Suggestion): ReactNode {
  const renderAnswerButton = (accept: boolean, label: string): ReactNode => (
    <button
      aria-describedby={`suggestion-${id}`}
      onClick={({ detail }) => detail <= 1 && void bridge.answerSuggestion({ id, accept })}
    >
      {label}
    </button>
  );
  return (
    <li key={id}>
      <div id={`suggestion-${id}`}>
        <Excerpt text={text} />
        <p className="aside">
          You allowed exactly this {formatCount(timesAllowed, "time")}, for <PlainText text={scope} />
        </p>
      </div>
      {renderAnswerButton(false, "No thanks")}
      {renderAnswerButton(true, "Save rule")}
    </li>
  );
}
