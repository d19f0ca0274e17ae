import type { ReactNode } from "react";
import type { ChatPlatformId, ChatView } from "../../../app/protocol/bridge.ts";
import { PlainText } from "../../text/TextRuns.tsx";
import { CopyableText } from "./CopyableText.tsx";
import { SLACK_MANIFEST } from "./slack-manifest.ts";

interface ChatGuide {
  name: string;
  /** The list items that lead to the tokens. */
  steps: ReactNode;
  tokenNames: ("botToken" | "appToken")[];
  renderPairingStep: (bot: NonNullable<ChatView["bot"]>) => ReactNode;
}

function renderBotName({ name }: NonNullable<ChatView["bot"]>): ReactNode {
  return (
    <b>
      <PlainText text={name} />
    </b>
  );
}

export const CHAT_GUIDES: Record<ChatPlatformId, ChatGuide> = {
  telegram: {
    name: "Telegram",
    tokenNames: ["botToken"],
    steps: (
      <>
        <li>
          In Telegram, send <code>/newbot</code> to <b>@BotFather</b>, and choose a name.
        </li>
        <li>Paste the token that it gives you. Use this bot for nothing else.</li>
      </>
    ),
    renderPairingStep: (bot) => (
      <p>In Telegram, open {renderBotName(bot)}, press Start, and send it this code.</p>
    ),
  },
  slack: {
    name: "Slack",
    tokenNames: ["appToken", "botToken"],
    steps: (
      <>
        <li>
          At <b>api.slack.com/apps</b>, choose Create New App, then From a manifest, and paste this.
          <CopyableText label="Manifest" text={SLACK_MANIFEST} />
        </li>
        <li>
          Under Basic Information, generate an app-level token (xapp-…) with <code>connections:write</code>.
        </li>
        <li>Under Install App, install it, and copy its bot token (xoxb-…).</li>
      </>
    ),
    renderPairingStep: (bot) => <p>In Slack, open {renderBotName(bot)} under Apps, and send it this code.</p>,
  },
  discord: {
    name: "Discord",
    tokenNames: ["botToken"],
    steps: (
      <>
        <li>
          At <b>discord.com/developers/applications</b>, choose New Application.
        </li>
        <li>Under Bot, choose Reset Token, and paste the token. No intent or permission is needed.</li>
      </>
    ),
    renderPairingStep: (bot) => (
      <>
        <p>
          Open this address to add the bot to a server of your own. Then send {renderBotName(bot)} this code
          in a direct message.
        </p>
        <CopyableText
          label="Address"
          text={`https://discord.com/oauth2/authorize?client_id=${bot.applicationId}&scope=bot&permissions=0`}
        />
      </>
    ),
  },
};
