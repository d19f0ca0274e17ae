import { type ReactNode, useCallback, useState } from "react";
import type { PendingRequestSummary, RuleChoice, RuleOffer, ScopeChoice } from "../../app/protocol/bridge.ts";
import { bridge } from "../bridge.ts";
import { Dialog } from "../components/Dialog.tsx";
import { SandboxCheckbox } from "../components/SandboxCheckbox.tsx";
import { useAsyncValue } from "../use-async-value.ts";
import { PlainText } from "../text/TextRuns.tsx";
import { AllowButton } from "./AllowButton.tsx";
import { useAllowDelay } from "./allow-delay.ts";

interface Props {
  request: PendingRequestSummary;
  onSave: (rule: RuleChoice) => Promise<boolean>;
  onClose: () => void;
}

export function RuleDialog(props: Props): ReactNode {
  const { id } = props.request;
  const loadOffer = useCallback(
    async () => ({ offer: await bridge.getRuleOffer({ id }).catch(() => undefined) }),
    [id],
  );
  const loaded = useAsyncValue(loadOffer, id);
  if (!loaded) return null;
  const { offer } = loaded;
  if (offer && (offer.kind === "command" || offer.similar)) return <RuleForm {...props} offer={offer} />;
  return (
    <Dialog title="Always allow" onClose={props.onClose} closeLabel="Close">
      <p>
        No rule can cover this request. It may print a credential, or changes a file that is outside the
        project or decides what runs.
      </p>
    </Dialog>
  );
}

function RuleForm({ request, offer, onSave, onClose }: Props & { offer: RuleOffer }): ReactNode {
  const isCommand = offer.kind === "command";
  const [type, setType] = useState<RuleChoice["type"]>(isCommand ? "exact" : "similar");
  const [scope, setScope] = useState(offer.defaultScope);
  const [hasFailed, setHasFailed] = useState(false);
  const allowToken = useAllowDelay(offer);
  const saveRule = async (): Promise<void> => setHasFailed(!(await onSave({ type, ...scope })));
  const renderChoice = (value: RuleChoice["type"], label: string): ReactNode => (
    <label className="check">
      <input type="radio" name="type" checked={type === value} onChange={() => setType(value)} />
      {label}
    </label>
  );
  const button = (
    <AllowButton allowToken={allowToken} onAllow={() => void saveRule()} inDialog>
      Save and allow
    </AllowButton>
  );

  return (
    <Dialog title="Always allow" onClose={onClose} buttons={button}>
      {isCommand && (
        <div className="choices" role="radiogroup" aria-label="What to allow">
          {renderChoice("exact", "Exactly this command")}
          {offer.similar && renderChoice("similar", "Commands like this")}
        </div>
      )}
      <div className="rule-preview" aria-live="polite">
        {type === "exact" ? (
          <p>
            The request as you read it, byte for byte:{" "}
            <code>
              <PlainText text={request.headline} />
            </code>
          </p>
        ) : (
          offer.similar!.map((text) => (
            <p key={text}>
              <b>
                <PlainText text={text} />
              </b>
            </p>
          ))
        )}
        {type === "exact" && offer.pushLimit && (
          <p>
            <PlainText text={offer.pushLimit} />
          </p>
        )}
        {offer.followsCheckout && (
          <p>
            This request uses a path that it may replace first. The rule will ask again whenever that is so.
          </p>
        )}
        {offer.losesWork && <p>This request may lose work. The rule will ask again whenever that is so.</p>}
        {offer.needsCopy && (
          <p>
            The rule will ask again unless a complete copy of the directory is saved, with no credential file
            in it.
          </p>
        )}
        {hasSandboxChoice(offer, scope) && (
          <p>
            {scope.leavesSandbox
              ? "It also lets Codex do this outside its sandbox."
              : "Codex still asks before it does this outside its sandbox."}
          </p>
        )}
        {listCaveats(offer).map((caveat) => (
          <p key={caveat} className="aside">
            {caveat}
          </p>
        ))}
      </div>
      <ScopeFields {...{ request, offer, scope }} onChange={(change) => setScope({ ...scope, ...change })} />
      {hasFailed && <p role="alert">The rule could not be saved, and nothing was allowed.</p>}
    </Dialog>
  );
}

/** Whether `scope` includes Codex's commands or edits. */
function hasSandboxChoice({ kind, defaultScope }: RuleOffer, { agents, sessionOnly }: ScopeChoice): boolean {
  if (kind !== "command" && kind !== "edit") return false;
  return defaultScope.leavesSandbox === true || (!sessionOnly && agents !== "one");
}

function listCaveats({ kind, requiresExactScope, hasExtras, similar }: RuleOffer): string[] {
  const caveats = [
    kind === "command" &&
      "Tests and builds run code that the agent can edit. The rule asks again if a task or script that it starts changes.",
    kind === "edit" &&
      "Never credentials, agent or editor settings, git’s own files, CI workflows, task definitions, scripts that a rule runs, or an edit with a warning.",
    requiresExactScope &&
      "With a warning, a rule stays bound to this folder and agent, and asks whenever work would be lost.",
    !requiresExactScope && !similar && "No wider rule fits this command.",
    hasExtras && "Only with the same environment and arguments.",
  ];
  return caveats.filter((caveat) => caveat !== false);
}

interface ScopeFieldsProps {
  request: PendingRequestSummary;
  offer: RuleOffer;
  scope: ScopeChoice;
  onChange: (change: Partial<ScopeChoice>) => void;
}

function ScopeFields({ request, offer, scope, onChange }: ScopeFieldsProps): ReactNode {
  const { scopeKind, agents, sessionOnly } = scope;
  const location =
    scopeKind === "repository" ? offer.repository : scopeKind === "directory" && offer.directory;
  const isExcluded = offer.defaultScope.agents === "one";
  return (
    <>
      <div className="fields">
        <label htmlFor="rule-scope-kind">Where</label>
        <select
          id="rule-scope-kind"
          value={scopeKind}
          disabled={offer.requiresExactScope}
          onChange={({ target }) => onChange({ scopeKind: target.value as ScopeChoice["scopeKind"] })}
        >
          {offer.repository && <option value="repository">This repository, with its worktrees</option>}
          <option value="directory">This folder only</option>
          <option value="everywhere">Everywhere</option>
        </select>
        {location && (
          <code className="aside">
            <PlainText text={location} />
          </code>
        )}
        <label htmlFor="rule-agents">Who</label>
        <select
          id="rule-agents"
          value={sessionOnly ? "one" : agents}
          disabled={offer.requiresExactScope || sessionOnly}
          onChange={({ target }) => onChange({ agents: target.value as ScopeChoice["agents"] })}
        >
          {!isExcluded && <option value="most">Every local agent but {offer.excludedAgents}</option>}
          <option value="all">Every local agent, {offer.excludedAgents} too</option>
          <option value="one">Only {request.agent}</option>
        </select>
        {!sessionOnly && agents === "all" && (
          <p className="aside">An allow outranks the deny rules in {offer.excludedAgents}’s own settings.</p>
        )}
      </div>
      {offer.hasSession && (
        <label className="check">
          <input
            type="checkbox"
            checked={sessionOnly}
            onChange={({ target }) => onChange({ sessionOnly: target.checked })}
          />
          For this session only
        </label>
      )}
      {hasSandboxChoice(offer, scope) && (
        <SandboxCheckbox
          isChecked={scope.leavesSandbox === true}
          onChange={(leavesSandbox) => onChange({ leavesSandbox })}
        />
      )}
    </>
  );
}
