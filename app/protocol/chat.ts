import type { DisplayText } from "../display/display-text.ts";
import type { Markup } from "../display/preview.ts";

export const CHAT_PLATFORM_IDS = ["telegram", "slack", "discord"] as const;
export type ChatPlatformId = (typeof CHAT_PLATFORM_IDS)[number];

interface ChatPlatformSpec {
  name: "Telegram" | "Slack" | "Discord";
  /** The escaping of a card's body. It is `plain` where the platform has a structured verbatim block. */
  markup: Markup;
  /** In UTF-16 code units, after escaping. It leaves room for the title and the footer. */
  maxBodyLength: number;
}

export const CHAT_PLATFORMS: Record<ChatPlatformId, ChatPlatformSpec> = {
  telegram: { name: "Telegram", markup: "plain", maxBodyLength: 3700 },
  slack: { name: "Slack", markup: "plain", maxBodyLength: 2600 },
  discord: { name: "Discord", markup: "discord", maxBodyLength: 1630 },
};

/** The state of one chat, for the Settings page. It never holds a token. */
export interface ChatView {
  platform: ChatPlatformId;
  /** `pairing` lasts until an account has been confirmed. */
  state: "pairing" | "paired";
  /** Set once the platform has accepted the token. */
  bot?: { name: DisplayText; applicationId?: DisplayText };
  /** Unset once it has been used or has expired. */
  pairingCode?: string;
  /** The paired account or, while pairing, the one that sent the code. */
  account?: { name: DisplayText; id: DisplayText };
  isOnline: boolean;
  problem?: DisplayText;
  tokenStorage?: "keyring" | "file";
}
