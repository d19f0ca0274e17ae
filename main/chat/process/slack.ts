import { WebClient } from "@slack/web-api";
import {
  ChatError,
  type ChatListener,
  type ChatMessage,
  type ChatPlatform,
  type ChatPlatformOptions,
} from "./platform.ts";
import { convertError, createClientOptions, createScopeError } from "./slack-api.ts";
import {
  createBlocks,
  createPlainText,
  parseEvent,
  type SlackEvent,
  type SlackWorkspace,
} from "./slack-messages.ts";
import { receivePayloads } from "./slack-socket.ts";

/** The scopes of `SLACK_MANIFEST`. */
const REQUIRED_SCOPES = ["chat:write", "im:history", "users:read"];
/** Slack parses the top-level `text` for mentions and links, so it never holds a caller's text. */
const CONSTANT_FIELDS = { text: "New message from Plainsight", parse: "none", link_names: false } as const;
const MAX_EVENT_KEY_COUNT = 1000;

interface Installation extends SlackWorkspace {
  botName: string;
  botId: string | undefined;
}

class SlackPlatform implements ChatPlatform {
  private readonly options: ChatPlatformOptions;
  private readonly client: WebClient;
  private readonly eventKeys = new Set<string>();
  private readonly userNames = new Map<string, string>();
  private readonly staleSocketExpiries = new Set<number>();
  private teamId: string | undefined;
  /** Keeps texts in order while a sender's name is fetched. */
  private textQueue: Promise<void> = Promise.resolve();

  constructor(options: ChatPlatformOptions) {
    this.options = options;
    this.client = new WebClient(options.botToken, createClientOptions(options.apiUrl));
  }

  async receiveEvents(listener: ChatListener): Promise<never> {
    try {
      const { botName, botId, ...workspace } = await this.fetchInstallation();
      const { bot } = await this.client.bots.info({ bot: botId });
      return await receivePayloads({
        appToken: this.options.appToken ?? "",
        apiUrl: this.options.apiUrl,
        appId: bot?.app_id,
        staleSocketExpiries: this.staleSocketExpiries,
        listener: {
          onReady: () => listener.onReady({ name: botName }),
          onWarning: (message) => listener.onWarning(message),
          onPayload: (payload) => {
            const event = parseEvent(payload, workspace);
            if (event && this.recordEventKey(event.key)) this.reportEvent(event, listener);
          },
        },
      });
    } catch (error) {
      throw convertError(error, "bot");
    }
  }

  /** Takes no `nonce`: `chat.postMessage` documents no idempotency key. */
  async postMessage(chatId: string, message: ChatMessage): Promise<string> {
    try {
      const { ts } = await this.client.chat.postMessage({
        ...CONSTANT_FIELDS,
        channel: await this.resolveChannel(chatId),
        blocks: createBlocks(message),
        mrkdwn: false,
        unfurl_links: false,
        unfurl_media: false,
      });
      if (!ts) throw new ChatError("rejected", "Slack's response to chat.postMessage had no message id.");
      return ts;
    } catch (error) {
      throw convertError(error, "bot");
    }
  }

  async editMessage(chatId: string, messageId: string, message: ChatMessage): Promise<void> {
    try {
      const channel = await this.resolveChannel(chatId);
      await this.client.chat.update({
        ...CONSTANT_FIELDS,
        channel,
        ts: messageId,
        blocks: createBlocks(message),
      });
    } catch (error) {
      throw convertError(error, "bot");
    }
  }

  private validateTokenTypes(): void {
    const { botToken, appToken = "" } = this.options;
    let problem: string | undefined;
    if (botToken.startsWith("xapp-") && appToken.startsWith("xoxb-")) {
      problem = "The Slack tokens are swapped: the bot token starts with xoxb- and the app token with xapp-.";
    } else if (!botToken.startsWith("xoxb-")) {
      problem = "The Slack bot token is invalid: it must start with xoxb-.";
    } else if (!appToken.startsWith("xapp-")) {
      problem = "The Slack app token is invalid: it must start with xapp-.";
    }
    if (problem) throw new ChatError("unauthorized", problem);
  }

  private async fetchInstallation(): Promise<Installation> {
    this.validateTokenTypes();
    const {
      team_id: teamId,
      enterprise_id: enterpriseId,
      user,
      bot_id: botId,
      response_metadata: metadata,
    } = await this.client.auth.test();
    if (!teamId) throw new ChatError("unauthorized", "The Slack bot token belongs to no workspace.");
    // Without `im:history` no call fails: Slack only omits the events.
    const missingScope = REQUIRED_SCOPES.find((scope) => metadata?.scopes?.includes(scope) === false);
    if (missingScope) throw createScopeError("bot", missingScope);
    this.teamId = teamId;
    return { teamId, enterpriseId, botName: user ?? "Plainsight", botId };
  }

  /** `chatId` has the form `team:channel`. */
  private async resolveChannel(chatId: string): Promise<string> {
    const teamId = this.teamId ?? (await this.fetchInstallation()).teamId;
    const prefix = `${teamId}:`;
    if (!chatId.startsWith(prefix))
      throw new ChatError("rejected", "The chat belongs to another Slack workspace.");
    return chatId.slice(prefix.length);
  }

  /** Returns false if `key` has already been recorded. */
  private recordEventKey(key: string): boolean {
    if (this.eventKeys.has(key)) return false;
    this.eventKeys.add(key);
    const [oldestKey = key] = this.eventKeys;
    if (this.eventKeys.size > MAX_EVENT_KEY_COUNT) this.eventKeys.delete(oldestKey);
    return true;
  }

  private reportEvent(event: SlackEvent, listener: ChatListener): void {
    if ("press" in event) {
      void listener
        .onPress(event.press)
        .then((notice) => (notice ? this.postNotice(event, notice) : undefined));
      return;
    }
    this.textQueue = this.textQueue.then(async () => {
      const userName = await this.fetchUserName(event.user);
      listener.onText({ ...event.text, userName });
    });
  }

  private async postNotice({ channel, user }: SlackEvent, notice: string): Promise<void> {
    const blocks = [{ type: "section", text: createPlainText(notice) }];
    // A notice is optional and is not retried: the card shows the outcome.
    await this.client.chat.postEphemeral({ ...CONSTANT_FIELDS, channel, user, blocks }).catch(() => {});
  }

  /** Returns the id `user` if the lookup fails, so that the text is still reported. */
  private async fetchUserName(user: string): Promise<string> {
    const cachedName = this.userNames.get(user);
    if (cachedName) return cachedName;
    const response = await this.client.users.info({ user }).catch(() => undefined);
    const name = response?.user?.name;
    if (name) this.userNames.set(user, name);
    return name ?? user;
  }
}

export function createPlatform(options: ChatPlatformOptions): ChatPlatform {
  return new SlackPlatform(options);
}
