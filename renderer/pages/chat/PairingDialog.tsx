import { type ReactNode, useEffect, useId, useState } from "react";
import type { ChatPlatformId, ChatView, DisplayText } from "../../../app/protocol/bridge.ts";
import { bridge } from "../../bridge.ts";
import { Dialog } from "../../components/Dialog.tsx";
import { RiskIcon } from "../../components/RiskIcon.tsx";
import { PlainText } from "../../text/TextRuns.tsx";
import { CHAT_GUIDES } from "./guides.tsx";

interface Props {
  platform: ChatPlatformId;
  chat: ChatView | undefined;
  onCancel: () => void;
}

const TOKEN_PATTERN = /^[\w.:-]{1,400}$/;
const TOKEN_LABELS = { botToken: "Bot token", appToken: "App token" };

/** The three steps of pairing: the tokens, the code, and the confirmation of the account that sent it. */
export function PairingDialog({ platform, chat, onCancel }: Props): ReactNode {
  const { name, steps, tokenNames, renderPairingStep } = CHAT_GUIDES[platform];
  const [tokens, setTokens] = useState<Partial<Record<keyof typeof TOKEN_LABELS, string>>>({});
  const [saveError, setSaveError] = useState<DisplayText>();
  const id = useId();
  const problem = saveError ?? chat?.problem;
  const hasTokens = tokenNames.every((tokenName) => TOKEN_PATTERN.test(tokens[tokenName] ?? ""));
  const step = chat?.account ? "account" : chat?.bot && chat.pairingCode ? "code" : "tokens";
  // The focused control is removed with its step. `Confirm account` is not focused, so that Enter cannot confirm unread.
  useEffect(() => {
    const body = document.querySelector<HTMLElement>("dialog[open] .dialog-body");
    body?.focus();
    body?.scrollTo(0, 0);
  }, [step]);
  const startPairing = (): void => {
    if (hasTokens) void bridge.pairChat({ platform, botToken: "", ...tokens });
  };
  const confirmAccount = async (): Promise<void> => {
    const result = await bridge.confirmChatAccount({ platform });
    if ("error" in result) setSaveError(result.error);
  };
  const renderDialog = (content: ReactNode, button?: ReactNode): ReactNode => (
    <Dialog title={`Connect ${name}`} onClose={onCancel} buttons={button} wide>
      {content}
      {problem && (
        <p role="alert" ref={(element) => element?.scrollIntoView()}>
          <RiskIcon severity="caution" /> <PlainText text={problem} />
        </p>
      )}
    </Dialog>
  );

  if (chat?.account)
    return renderDialog(
      <p role="status">
        <b>
          <PlainText text={chat.account.name} />
        </b>{" "}
        (id <PlainText text={chat.account.id} />) sent the code. Confirm only if that is you: this account
        will be able to allow requests on this computer.
      </p>,
      <button className="primary" onClick={() => void confirmAccount()}>
        Confirm account
      </button>,
    );
  if (chat?.bot && chat.pairingCode)
    return renderDialog(
      <>
        {renderPairingStep(chat.bot)}
        <label htmlFor={id}>Pairing code</label>
        <output id={id} className="pairing-code">
          {chat.pairingCode}
        </output>
        <p className="aside">It works once, and expires after five minutes.</p>
      </>,
    );
  const isConnecting = chat !== undefined && !problem;
  return renderDialog(
    <>
      <p>
        {name} will be able to read each card: the command or change, its folder, repository and branch, and
        any question or plan. Secrets are masked, and your prompts are never sent.
      </p>
      <ol className="steps">{steps}</ol>
      <div className="fields">
        {tokenNames.map((tokenName) => [
          <label key="label" htmlFor={id + tokenName}>
            {TOKEN_LABELS[tokenName]}
          </label>,
          <input
            key="input"
            id={id + tokenName}
            type="password"
            value={tokens[tokenName] ?? ""}
            onChange={({ target }) => setTokens({ ...tokens, [tokenName]: target.value.trim() })}
            onKeyDown={({ key }) => key === "Enter" && startPairing()}
          />,
        ])}
      </div>
      {isConnecting && <p role="status">Connecting…</p>}
    </>,
    <button className="primary" disabled={!hasTokens} onClick={startPairing}>
      Pair
    </button>,
  );
}
