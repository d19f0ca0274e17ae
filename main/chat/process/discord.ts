// Converts between Discord's messages and interactions and the `ChatPlatform` interface.
import { RequestMethod } from "@discordjs/rest";
import {
  ApplicationCommandOptionType,
  ApplicationCommandType,
  ApplicationIntegrationType,
  ButtonStyle,
  ChannelType,
  ComponentType,
  GatewayDispatchEvents,
  InteractionContextType,
  InteractionResponseType,
  InteractionType,
  MessageFlags,
  MessageType,
  Routes,
  type APIActionRowComponent,
  type APIApplicationCommandInteraction,
  type APIButtonComponent,
  type APIInteraction,
  type APIInteractionResponse,
  type APIInteractionResponseCallbackData,
  type APIMessage,
  type APIMessageComponentInteraction,
  type GatewayDispatchPayload,
  type GatewayMessageCreateDispatchData,
  type RESTPatchAPIChannelMessageJSONBody,
  type RESTPostAPIApplicationCommandsJSONBody,
} from "discord-api-types/v10";
import { DiscordGateway } from "./discord-gateway.ts";
import { AlreadyAcknowledgedError, createRequestSender, type SendRequest } from "./discord-rest.ts";
import {
  ChatError,
  type BotIdentity,
  type ChatButton,
  type ChatListener,
  type ChatMessage,
  type ChatPlatform,
  type ChatPlatformOptions,
} from "./platform.ts";

const MAX_CONTENT_LENGTH = 2000;
/** A message has at most 5 rows, and the last is for the actions. */
const MAX_OPTION_ROWS = 4;
const MAX_REMEMBERED_EVENTS = 1000;

/** With this command, an account that has installed the app can pair without a server in common with the bot. */
const PAIR_COMMAND = {
  type: ApplicationCommandType.ChatInput,
  name: "pair",
  description: "Pair this account with Plainsight",
  contexts: [InteractionContextType.BotDM],
  options: [
    {
      type: ApplicationCommandOptionType.String,
      name: "code",
      description: "The code on Plainsight's Settings page",
      required: true,
    },
  ],
} satisfies RESTPostAPIApplicationCommandsJSONBody;

export function createPlatform(options: ChatPlatformOptions): ChatPlatform {
  return new DiscordPlatform(options);
}

class DiscordPlatform implements ChatPlatform {
  readonly #sendRequest: SendRequest;
  readonly #gateway: DiscordGateway;
  readonly #seenEventIds = new Set<string>();
  readonly #warnings = new Map<"second-client" | "command", string>();
  /** From the Ready event, which a resumed session does not repeat. */
  #bot: Required<BotIdentity> | undefined;
  #isCommandRegistered = false;

  constructor(options: ChatPlatformOptions) {
    this.#sendRequest = createRequestSender(options);
    this.#gateway = new DiscordGateway(options.botToken, this.#sendRequest);
  }

  receiveEvents(listener: ChatListener): Promise<never> {
    return this.#gateway.receiveDispatches((payload) => this.#handleDispatch(payload, listener));
  }

  async postMessage(chatId: string, message: ChatMessage, nonce: string): Promise<string> {
    const response = await this.#sendRequest({
      method: RequestMethod.Post,
      fullRoute: Routes.channelMessages(chatId),
      body: { ...buildMessageBody(message), nonce, enforce_nonce: true },
    });
    const messageId = (response as APIMessage | null)?.id;
    if (!messageId) throw new ChatError("temporary", "Discord's response has no message id.");
    return messageId;
  }

  async editMessage(chatId: string, messageId: string, message: ChatMessage): Promise<void> {
    await this.#sendRequest({
      method: RequestMethod.Patch,
      fullRoute: Routes.channelMessage(chatId, messageId),
      body: buildMessageBody(message),
    });
  }

  #handleDispatch({ t: type, d: data }: GatewayDispatchPayload, listener: ChatListener): void {
    switch (type) {
      case GatewayDispatchEvents.Ready:
        this.#bot = { name: data.user.username, applicationId: data.application.id };
        this.#handleReady(listener);
        break;
      case GatewayDispatchEvents.Resumed:
        this.#handleReady(listener);
        break;
      case GatewayDispatchEvents.MessageCreate:
        if (!isHumanDirectMessage(data) || !this.#recordEventId(data.id)) break;
        listener.onText({
          userId: data.author.id,
          chatId: data.channel_id,
          userName: data.author.username,
          text: data.content,
          // A forwarded message has a `message_reference` too.
          repliedMessageId: data.type === MessageType.Reply ? data.message_reference?.message_id : undefined,
        });
        break;
      case GatewayDispatchEvents.InteractionCreate:
        if (!this.#recordEventId(data.id)) break;
        if (data.type === InteractionType.MessageComponent) void this.#handlePress(data, listener);
        if (data.type === InteractionType.ApplicationCommand) this.#handleCommand(data, listener);
        break;
    }
  }

  /** Returns false if `eventId` has been recorded before. */
  #recordEventId(eventId: string): boolean {
    if (this.#seenEventIds.has(eventId)) return false;
    this.#seenEventIds.add(eventId);
    if (this.#seenEventIds.size > MAX_REMEMBERED_EVENTS)
      this.#seenEventIds.delete(this.#seenEventIds.values().next().value!);
    return true;
  }

  #handleReady(listener: ChatListener): void {
    if (!this.#bot) return;
    listener.onReady(this.#bot);
    if (!this.#isCommandRegistered) void this.#registerCommand(this.#bot.applicationId, listener);
  }

  async #registerCommand(applicationId: string, listener: ChatListener): Promise<void> {
    const { GuildInstall, UserInstall } = ApplicationIntegrationType;
    // POST replaces only the command of the same name. PUT would delete the application's other commands.
    const postCommand = (integrationTypes: ApplicationIntegrationType[]): Promise<unknown> =>
      this.#sendRequest({
        method: RequestMethod.Post,
        fullRoute: Routes.applicationCommands(applicationId),
        body: { ...PAIR_COMMAND, integration_types: integrationTypes },
      });
    try {
      await postCommand([GuildInstall, UserInstall]).catch((error: ChatError) => {
        if (error.kind !== "rejected") throw error;
        // The application may have User Install disabled.
        return postCommand([GuildInstall]);
      });
      this.#isCommandRegistered = true;
      this.#setWarning("command", undefined, listener);
    } catch (error) {
      const message = `The /pair command could not be registered: ${(error as ChatError).message}`;
      this.#setWarning("command", message, listener);
    }
  }

  async #handlePress(interaction: APIMessageComponentInteraction, listener: ChatListener): Promise<void> {
    const user = interaction.user ?? interaction.member?.user;
    if (!user) return;
    // The press counts even if the acknowledgement fails, as it does for one that is replayed after its 3 s.
    const [isAcknowledged, notice] = await Promise.all([
      this.#acknowledge(interaction, { type: InteractionResponseType.DeferredMessageUpdate }, listener),
      listener.onPress({
        userId: user.id,
        chatId: interaction.message.channel_id,
        messageId: interaction.message.id,
        data: interaction.data.custom_id,
      }),
    ]);
    if (!isAcknowledged || !notice) return;
    // A failed notice is not retried: the edited card reports the outcome.
    await this.#sendRequest({
      method: RequestMethod.Post,
      fullRoute: Routes.webhook(interaction.application_id, interaction.token),
      body: buildNoticeBody(notice),
      auth: false,
    }).catch(() => {});
  }

  #handleCommand(interaction: APIApplicationCommandInteraction, listener: ChatListener): void {
    const { data, user, context, channel } = interaction;
    if (data.type !== ApplicationCommandType.ChatInput || data.name !== PAIR_COMMAND.name) return;
    const option = data.options?.[0];
    if (context !== InteractionContextType.BotDM || !user) return;
    if (option?.type !== ApplicationCommandOptionType.String) return;
    const notice = buildNoticeBody("If the code is correct, Plainsight's window now asks you to confirm.");
    const response = { type: InteractionResponseType.ChannelMessageWithSource, data: notice } as const;
    void this.#acknowledge(interaction, response, listener);
    listener.onText({ userId: user.id, chatId: channel.id, userName: user.username, text: option.value });
  }

  /** Returns whether Discord accepted `response`. Discord itself tells the user of a failure. */
  async #acknowledge(
    interaction: APIInteraction,
    response: APIInteractionResponse,
    listener: ChatListener,
  ): Promise<boolean> {
    try {
      await this.#sendRequest({
        method: RequestMethod.Post,
        fullRoute: Routes.interactionCallback(interaction.id, interaction.token),
        body: response,
        auth: false,
      });
    } catch (error) {
      if (error instanceof AlreadyAcknowledgedError)
        this.#setWarning("second-client", error.message, listener);
      return false;
    }
    this.#setWarning("second-client", undefined, listener);
    return true;
  }

  #setWarning(cause: "second-client" | "command", message: string | undefined, listener: ChatListener): void {
    if (message !== undefined) this.#warnings.set(cause, message);
    else if (!this.#warnings.delete(cause)) return;
    listener.onWarning(this.#warnings.get("second-client") ?? this.#warnings.get("command"));
  }
}

function isHumanDirectMessage(message: GatewayMessageCreateDispatchData): boolean {
  const isDirect = !message.guild_id && (message.channel_type ?? ChannelType.DM) === ChannelType.DM;
  const isHuman = !message.author.bot && !message.author.system && !message.webhook_id;
  return isDirect && isHuman && (message.type === MessageType.Default || message.type === MessageType.Reply);
}

function buildMessageBody(message: ChatMessage): RESTPatchAPIChannelMessageJSONBody {
  const { title, body, footer, options, actions } = message;
  const content = [title && `**${title}**`, body, footer].filter(Boolean).join("\n");
  if (content.length > MAX_CONTENT_LENGTH)
    throw new ChatError(
      "rejected",
      `The message has ${content.length} characters, and Discord's limit is ${MAX_CONTENT_LENGTH}.`,
    );
  // As few options in a row as possible, so that a phone shows more of each label.
  const rowLength = Math.ceil(options.length / MAX_OPTION_ROWS);
  const rows: ChatButton[][] = [];
  for (let index = 0; index < options.length; index += rowLength)
    rows.push(options.slice(index, index + rowLength));
  if (actions.length > 0) rows.push(actions);
  return {
    content,
    components: rows.map(buildButtonRow),
    allowed_mentions: { parse: [] },
    flags: MessageFlags.SuppressEmbeds,
  };
}

function buildButtonRow(buttons: ChatButton[]): APIActionRowComponent<APIButtonComponent> {
  return {
    type: ComponentType.ActionRow,
    components: buttons.map(({ label, data }) => ({
      type: ComponentType.Button,
      style: ButtonStyle.Secondary,
      label,
      custom_id: data,
    })),
  };
}

function buildNoticeBody(content: string): APIInteractionResponseCallbackData {
  const flags = MessageFlags.Ephemeral | MessageFlags.SuppressEmbeds;
  return { content, allowed_mentions: { parse: [] }, flags };
}
