import { type ReactNode, useState } from "react";
import type { ChatPlatformId, ChatView } from "../../../app/protocol/bridge.ts";
import { bridge } from "../../bridge.ts";
import { formatCount } from "../../format-count.ts";
import { useAppStore } from "../../state.ts";
import { PlainText } from "../../text/TextRuns.tsx";
import { changeSettings, getControlProps, Setting } from "../Setting.tsx";
import { CHAT_GUIDES } from "./guides.tsx";
import { PairingDialog } from "./PairingDialog.tsx";

const DELAY_OPTIONS_SECONDS = [0, 10, 30, 60, 300];

export function ChatSettings(): ReactNode {
  const chats = useAppStore((state) => state.status.chats);
  const delaySeconds = useAppStore((state) => state.status.settings.chatDelaySeconds);
  return (
    <>
      <h2>Answer from your phone</h2>
      <ul className="items">
        {(Object.keys(CHAT_GUIDES) as ChatPlatformId[]).map((platform) => (
          <ChatItem
            key={platform}
            platform={platform}
            chat={chats.find((chat) => chat.platform === platform)}
          />
        ))}
        <Setting
          name="chatDelaySeconds"
          label="Post to a chat after"
          description="How long a request waits here first. While the screen is locked, it is posted at once."
        >
          <select
            {...getControlProps("chatDelaySeconds")}
            value={delaySeconds}
            onChange={({ target }) => changeSettings({ chatDelaySeconds: Number(target.value) })}
          >
            {[...new Set([...DELAY_OPTIONS_SECONDS, delaySeconds])].map((seconds) => (
              <option key={seconds} value={seconds}>
                {seconds === 0 ? "No delay" : formatCount(seconds, "second")}
              </option>
            ))}
          </select>
        </Setting>
      </ul>
    </>
  );
}

function ChatItem({ platform, chat }: { platform: ChatPlatformId; chat: ChatView | undefined }): ReactNode {
  const { name } = CHAT_GUIDES[platform];
  const [isDialogRequested, setIsDialogRequested] = useState(false);
  const isPaired = chat?.state === "paired";
  if (isPaired && isDialogRequested) setIsDialogRequested(false);
  const disconnectChat = (): void => {
    setIsDialogRequested(false);
    void bridge.disconnectChat({ platform });
  };
  return (
    <li className="chat-item">
      <div>
        <h3>{name}</h3>
        <p className="aside">{isPaired ? <ChatStatus {...chat} /> : "Not connected"}</p>
      </div>
      {isPaired ? (
        <button onClick={({ detail }) => detail <= 1 && disconnectChat()}>Disconnect {name}</button>
      ) : (
        <button onClick={() => setIsDialogRequested(true)}>Connect {name}</button>
      )}
      {!isPaired && (isDialogRequested || chat) && (
        <PairingDialog {...{ platform, chat }} onCancel={disconnectChat} />
      )}
    </li>
  );
}

function ChatStatus({ account, isOnline, problem, tokenStorage }: ChatView): ReactNode {
  return (
    <>
      {account && (
        <>
          Paired with <PlainText text={account.name} />.{" "}
        </>
      )}
      {!isOnline && (problem ? "Offline. " : "Connecting… ")}
      {tokenStorage === "keyring" && "The token is protected by your keyring."}
      {tokenStorage === "file" && "There is no keyring, so the token is in a file that only you can read."}
    </>
  );
}
