import { RefreshCw } from "lucide-react";
import { type MouseEvent, type ReactNode, useRef, useState } from "react";
import type { RequestKind, RuleChoice } from "../../app/protocol/bridge.ts";
import { bridge } from "../bridge.ts";
import {
  getAriaKeyShortcuts,
  type ShortcutName,
  preventActivationWithReason,
  useShortcut,
  useShortcutHint,
} from "../keys.ts";
import {
  type OpenedRequest,
  restartAllowDelay,
  selectRequest,
  setReasonDraft,
  useAppStore,
} from "../state.ts";
import { RestrictionDialog } from "../components/RestrictionDialog.tsx";
import { PlainText } from "../text/TextRuns.tsx";
import { AllowButton } from "./AllowButton.tsx";
import { useAllowDelay } from "./allow-delay.ts";
import { CopyStatus } from "./CopyStatus.tsx";
import { DialogConditions } from "./DialogConditions.tsx";
import { listAnswers, useDialogDraft } from "./dialog-drafts.ts";
import { useObstruction } from "./obstruction.ts";
import { ObstructionNotice } from "./ObstructionNotice.tsx";
import { ReasonInput } from "./ReasonInput.tsx";
import { RuleDialog } from "./RuleDialog.tsx";

const ALLOW_LABELS: Partial<Record<RequestKind, string>> = { question: "Send answer", plan: "Approve plan" };

interface Props extends OpenedRequest {
  isReadToEnd: boolean;
  scrollToEnd: () => void;
  /** The list of caution and danger findings. */
  children: ReactNode;
}

export function AnswerBar(props: Props): ReactNode {
  const {
    request,
    card,
    canSaveRule,
    restrictionDraft,
    ruleHint,
    copyNotice,
    revision,
    isLoading,
    hasChanged,
    isReadToEnd,
    scrollToEnd,
    children,
  } = props;
  const { id, kind, risk } = request;
  const { hook } = card;
  const reasonInputRef = useRef<HTMLInputElement>(null);
  const reasonDraft = useAppStore((state) => state.reasonDrafts[id] ?? "");
  const [isReasonFocused, setIsReasonFocused] = useState(false);
  const isWritingReason = isReasonFocused || reasonDraft !== "";
  const hasUnsentReason = useAppStore((state) => state.unsentReason !== undefined);
  const isFocused = useAppStore((state) => state.isFocused);
  const acknowledgeHint = useShortcutHint("acknowledge");
  // An acknowledgement survives the first read of the disk, unless that finds another danger.
  const dangers = card.findings.flatMap(({ severity, message }) => (severity === "danger" ? message : []));
  const [acknowledged, setAcknowledged] = useKeyedFlag(JSON.stringify([hasChanged && revision, dangers]));
  const [isRuleDialogOpen, setIsRuleDialogOpen] = useKeyedFlag(revision);
  // A resize has moved the end of the text out of view, and the dialog would keep it from being scrolled.
  if (isRuleDialogOpen && !isReadToEnd) setIsRuleDialogOpen(false);
  const [isDenyDialogOpen, setIsDenyDialogOpen] = useState(false);
  const [isAllowing, setIsAllowing] = useState(false);
  const delayToken = useAllowDelay(card);
  const obstruction = useObstruction();
  const mustReveal = card.mustReveal && !card.revealed;
  const draft = useDialogDraft(id);
  const answers = listAnswers(card.questions ?? [], draft);
  const allowToken =
    !answers.includes(undefined) &&
    !isLoading &&
    isReadToEnd &&
    !mustReveal &&
    (risk !== "danger" || acknowledged)
      ? delayToken
      : undefined;

  const allowRequest = async (rule?: RuleChoice): Promise<boolean> => {
    setIsAllowing(true);
    const { allowed, matching } = await bridge
      .allow({ id, acknowledged, rule })
      .finally(() => setIsAllowing(false));
    if (rule) useAppStore.setState({ matchingCount: matching });
    if (!allowed) restartAllowDelay();
    return allowed;
  };
  const submitDialog = async (): Promise<void> => {
    const isSent = await (kind === "plan"
      ? bridge.approvePlan({ id, acknowledged, acceptsEdits: draft.acceptsEdits })
      : bridge.answerQuestions({
          id,
          acknowledged,
          answers: answers.filter((answer) => answer !== undefined),
        }));
    if (!isSent) restartAllowDelay();
  };
  const denyAndStop = (): void =>
    void (hook?.canStop && bridge.deny({ id, reason: reasonDraft, stopsTurn: true }));
  const denyRequest = (): void => void bridge.deny({ id, reason: reasonDraft });
  const canHandBack = hook !== undefined && hook.handBack !== "denies";
  const handBackRequest = (): void => void (canHandBack && bridge.handBack({ id }));
  const openRuleDialog = (): void => setIsRuleDialogOpen(Boolean(canSaveRule && allowToken));
  useShortcut("deny", denyRequest);
  useShortcut("denyAndStop", denyAndStop);
  useShortcut("handBack", handBackRequest);
  useShortcut("always", openRuleDialog);
  const openDenyDialog = (): void => setIsDenyDialogOpen(restrictionDraft !== undefined);
  useShortcut("alwaysDeny", openDenyDialog);
  useShortcut("reason", () => reasonInputRef.current?.focus());
  useShortcut("acknowledge", () => setAcknowledged(risk === "danger" && !acknowledged));

  return (
    <footer className="answers" data-risk={risk}>
      {obstruction && <ObstructionNotice {...obstruction} />}
      {children}
      {copyNotice && <CopyStatus {...copyNotice} isSaving={isAllowing} />}
      <div className="conditions">
        {risk === "danger" && (
          <label className="check" title={acknowledgeHint}>
            <input
              type="checkbox"
              aria-keyshortcuts={getAriaKeyShortcuts("acknowledge")}
              checked={acknowledged}
              onChange={({ target }) => setAcknowledged(target.checked)}
            />
            I have read the warning
          </label>
        )}
        {isLoading && delayToken && (
          <p className="aside" role="status">
            Reading the files behind this…
          </p>
        )}
        {ruleHint && (
          <p className="rule-hint">
            <PlainText text={ruleHint} />
          </p>
        )}
        {hasChanged && (
          <p className="changed" role="status">
            <RefreshCw aria-hidden /> A file changed while this waited. The card is up to date: read it again.
          </p>
        )}
        {mustReveal ? (
          <button className="link" onClick={() => void selectRequest(id, true)}>
            Read the hidden values first
          </button>
        ) : (
          !isReadToEnd &&
          delayToken && (
            <button className="link" onClick={scrollToEnd}>
              There is more below: read to the end
            </button>
          )
        )}
        <DialogConditions {...{ request, card }} />
      </div>
      {!hook?.dropsReason && (
        <div className="reason-row">
          <ReasonInput
            ref={reasonInputRef}
            aria-label="Reason for denying (optional)"
            placeholder={kind === "plan" ? "Feedback to deny with (optional)" : "Reason to deny (optional)"}
            value={reasonDraft}
            onChange={({ target }) => setReasonDraft(id, target.value)}
            onFocus={() => setIsReasonFocused(true)}
            onBlur={() => setIsReasonFocused(false)}
            onEnter={denyRequest}
            onDiscard={() => setReasonDraft(id, "")}
          />
          {isFocused && isWritingReason && (
            <p className="aside">
              {isReasonFocused ? "Enter denies · Esc discards" : "Clear this to allow by key"}
            </p>
          )}
          {hook?.canStop && (
            <AnswerButton name="denyAndStop" onClick={denyAndStop}>
              Deny and stop
            </AnswerButton>
          )}
        </div>
      )}
      <div className="buttons">
        {restrictionDraft && (
          <AnswerButton name="alwaysDeny" onClick={openDenyDialog}>
            Always deny…
          </AnswerButton>
        )}
        <AnswerButton name="deny" onClick={denyRequest}>
          Deny
        </AnswerButton>
        {canHandBack && (
          <AnswerButton name="handBack" onClick={handBackRequest}>
            Answer in {hook.isInEditor ? "editor" : "terminal"}
            {hook.handBack === "may-run" && <small> may run without asking</small>}
            {hook.handBack === "refuses" && <small> may be refused</small>}
          </AnswerButton>
        )}
        {canSaveRule && (
          <AnswerButton name="always" onClick={openRuleDialog} disabled={!allowToken}>
            Always allow…
          </AnswerButton>
        )}
        <AllowButton
          allowToken={allowToken}
          isKeySuppressed={isWritingReason || hasUnsentReason}
          onAllow={() => void (kind in ALLOW_LABELS ? submitDialog() : allowRequest())}
        >
          {ALLOW_LABELS[kind] ?? "Allow"}
          {hook?.allow === "prompts" && <small> the terminal may ask again</small>}
        </AllowButton>
      </div>
      {isRuleDialogOpen && (
        <RuleDialog request={request} onSave={allowRequest} onClose={() => setIsRuleDialogOpen(false)} />
      )}
      {isDenyDialogOpen && restrictionDraft && (
        <RestrictionDialog
          title="Always deny"
          initial={{ ...restrictionDraft, effect: "deny", reason: reasonDraft }}
          requestId={request.remote ? undefined : id}
          onDeny={(reason) => void bridge.deny({ id, reason })}
          onClose={() => setIsDenyDialogOpen(false)}
        />
      )}
    </footer>
  );
}

/** A boolean state that is false again when `key` changes. */
function useKeyedFlag(key: string | number): [boolean, (isSet: boolean) => void] {
  const [flaggedKey, setFlaggedKey] = useState<string | number>();
  return [flaggedKey === key, (isSet) => setFlaggedKey(isSet ? key : undefined)];
}

interface AnswerButtonProps {
  name: ShortcutName;
  onClick: () => void;
  disabled?: boolean;
  children: ReactNode;
}

/** Ignores the second click of a double click, which would answer the next request. */
function AnswerButton({ name, onClick, disabled, children }: AnswerButtonProps): ReactNode {
  const keyHint = useShortcutHint(name);
  const handleClick = ({ detail }: MouseEvent): void => void (detail <= 1 && onClick());
  return (
    <button
      className={name === "alwaysDeny" ? "link secondary-answer" : undefined}
      aria-keyshortcuts={getAriaKeyShortcuts(name)}
      title={keyHint}
      onKeyDown={name === "always" ? preventActivationWithReason : undefined}
      disabled={disabled}
      onClick={handleClick}
    >
      <span>{children}</span>
    </button>
  );
}
