import type { ReactNode } from "react";
import type { RuleView } from "../../app/protocol/bridge.ts";
import { bridge } from "../bridge.ts";
import { formatCount } from "../format-count.ts";
import { PlainText } from "../text/TextRuns.tsx";
import { formatTimestamp } from "../time.ts";
import { Excerpt } from "./Excerpt.tsx";

const UNUSED_AFTER_MS = 30 * 24 * 60 * 60 * 1000;
const KIND_LABELS = { command: "this command", path: "changes to this path", tool: "this tool" };

interface Props {
  rule: RuleView;
  now: number;
  isSelected: boolean;
  onSelect: (isSelected: boolean) => void;
  onEdit: () => void;
}

/** A deny or always-ask rule that never matches is still doing its job. */
export function isUnused({ effect, lastUsedAt, createdAt }: RuleView, now: number): boolean {
  return effect === "allow" && now - (lastUsedAt ?? createdAt) > UNUSED_AFTER_MS;
}

export function RuleItem({ rule, now, isSelected, onSelect, onEdit }: Props): ReactNode {
  const { id, type, effect, kind, text, reason, scope, sessionOnly, uses, lastUsedAt } = rule;
  const summary = kind
    ? `always ${effect === "deny" ? "deny" : "ask about"} ${KIND_LABELS[kind]}`
    : type === "exact"
      ? "allow exactly this command"
      : "allow";
  return (
    <li>
      <input
        type="checkbox"
        aria-label={`Select rule ${id}`}
        checked={isSelected}
        onChange={({ target }) => onSelect(target.checked)}
      />
      <div id={`rule-${id}`}>
        {kind && <span className="tag rule-effect">{effect === "deny" ? "Deny" : "Ask"}</span>}
        {type === "exact" ? (
          <Excerpt text={text} />
        ) : kind ? (
          <code>
            <PlainText text={text} />
          </code>
        ) : (
          <p>
            <PlainText text={text} />
          </p>
        )}
        {reason && (
          <p>
            “<PlainText text={reason} />”
          </p>
        )}
        <p className="aside">
          Rule {id}: {summary}, for <PlainText text={scope} />
          {sessionOnly && ", in one session"}
        </p>
        <p className="aside">
          {isUnused(rule, now) && <span className="tag rule-effect">Unused for 30 days</span>}
          {lastUsedAt
            ? `Used ${formatCount(uses, "time")}, last on ${formatTimestamp(lastUsedAt)}`
            : "Not used yet"}
        </p>
      </div>
      {rule.isEditable && (
        <button aria-describedby={`rule-${id}`} onClick={onEdit}>
          Edit…
        </button>
      )}
      {/* The second click of a double click would revoke the rule that moves up. */}
      <button
        aria-describedby={`rule-${id}`}
        onClick={({ detail }) => detail <= 1 && void bridge.revokeRules({ ids: [id] })}
      >
        Revoke
      </button>
    </li>
  );
}
