// Converts between Slack's message formats and those of `ChatPlatform`.
import type { ActionsBlock, KnownBlock, PlainTextElement } from "@slack/types";
import * as z from "zod/mini";
import type { ChatButton, ChatMessage, ChatPress, ChatText } from "./platform.ts";

const TEXT_SCHEMA = z.object({
  type: z.literal("event_callback"),
  team_id: z.string(),
  enterprise_id: z.nullish(z.string()),
  context_enterprise_id: z.nullish(z.string()),
  authorizations: z.optional(z.array(z.object({ enterprise_id: z.nullish(z.string()) }))),
  event: z.object({
    type: z.literal("message"),
    channel_type: z.literal("im"),
    // The other subtypes are edits, deletions, bots' messages and system messages.
    subtype: z.optional(z.enum(["thread_broadcast", "file_share"])),
    bot_id: z.optional(z.null()),
    channel: z.string(),
    user: z.string(),
    team: z.optional(z.string()),
    user_team: z.optional(z.string()),
    text: z.string(),
    ts: z.string(),
    thread_ts: z.optional(z.string()),
  }),
});

const PRESS_SCHEMA = z.object({
  type: z.literal("block_actions"),
  // Null for an app that is installed in a whole organization.
  team: z.nullish(z.object({ id: z.string(), enterprise_id: z.nullish(z.string()) })),
  enterprise: z.nullish(z.object({ id: z.string() })),
  user: z.object({ id: z.string(), team_id: z.optional(z.string()) }),
  container: z.object({ type: z.literal("message"), channel_id: z.string(), message_ts: z.string() }),
  actions: z.tuple([z.object({ type: z.literal("button"), value: z.string(), action_ts: z.string() })]),
});

/** Where the app is installed. `enterpriseId` is set only on Enterprise Grid. */
export interface SlackWorkspace {
  teamId: string;
  enterpriseId: string | undefined;
}

type OptionalId = string | null | undefined;

export type SlackEvent = {
  /** The same for each delivery of one event. */
  key: string;
  /** Slack's own ids, without the team. */
  user: string;
  channel: string;
} & ({ press: ChatPress } | { text: Omit<ChatText, "userName"> });

export function createPlainText(text: string): PlainTextElement {
  return { type: "plain_text", text, emoji: false };
}

/** `action_id` is short, because Slack refuses `blocks` above an undocumented total of about 11,000 characters. */
function createActionsBlock(buttons: ChatButton[], idPrefix: string): ActionsBlock {
  return {
    type: "actions",
    elements: buttons.map(({ label, data }, index) => ({
      type: "button",
      text: createPlainText(label),
      action_id: `${idPrefix}${index}`,
      value: data,
    })),
  };
}

/** Omits the empty parts of the message, because Slack refuses an empty text or element list. */
export function createBlocks({ title, body, footer, options, actions }: ChatMessage): KnownBlock[] {
  const blocks: KnownBlock[] = [];
  if (title) blocks.push({ type: "header", text: createPlainText(title) });
  if (body) {
    blocks.push({
      type: "rich_text",
      elements: [{ type: "rich_text_preformatted", elements: [{ type: "text", text: body }] }],
    });
  }
  if (footer) blocks.push({ type: "context", elements: [createPlainText(footer)] });
  if (options.length > 0) blocks.push(createActionsBlock(options, "o"));
  if (actions.length > 0) blocks.push(createActionsBlock(actions, "a"));
  return blocks;
}

/** Removes the link markup and the three entities that Slack adds to typed text. */
function decodeText(text: string): string {
  return text
    .replace(
      /<((https?:\/\/|mailto:|tel:)([^<>|]*))(?:\|([^<>]*))?>/g,
      (_match, url, _scheme, address, label) => {
        if (!label) return url;
        return label === url || label === address ? label : `${label} (${url})`;
      },
    )
    .replaceAll("&lt;", "<")
    .replaceAll("&gt;", ">")
    .replaceAll("&amp;", "&");
}

/**
 * Whether a payload that names `teamIds` and `enterpriseIds` comes from `workspace`. On Enterprise Grid a user has one id
 * in the whole organization, and a payload may name any of its workspaces: https://github.com/slackapi/bolt-js/issues/1875
 */
function isFromWorkspace(
  workspace: SlackWorkspace,
  teamIds: OptionalId[],
  enterpriseIds: OptionalId[],
): boolean {
  const isOnlyId = (ids: OptionalId[], expected: string): boolean =>
    ids.includes(expected) && ids.every((id) => !id || id === expected);
  return workspace.enterpriseId && enterpriseIds.some(Boolean)
    ? isOnlyId(enterpriseIds, workspace.enterpriseId)
    : isOnlyId(teamIds, workspace.teamId);
}

/** Returns undefined unless `payload` is a button press or a person's direct message, from `workspace`. */
export function parseEvent(payload: unknown, workspace: SlackWorkspace): SlackEvent | undefined {
  const { teamId } = workspace;
  const press = PRESS_SCHEMA.safeParse(payload).data;
  if (press) {
    const enterpriseIds = [press.enterprise?.id, press.team?.enterprise_id];
    if (!isFromWorkspace(workspace, [press.team?.id, press.user.team_id], enterpriseIds)) return undefined;
    const user = press.user.id;
    const { channel_id: channel, message_ts: messageId } = press.container;
    const [{ value: data, action_ts: timestamp }] = press.actions;
    return {
      key: `press:${user}:${channel}:${timestamp}`,
      user,
      channel,
      press: { userId: `${teamId}:${user}`, chatId: `${teamId}:${channel}`, messageId, data },
    };
  }

  const callback = TEXT_SCHEMA.safeParse(payload).data;
  if (!callback) return undefined;
  const { user, channel, team, user_team: userTeam, text, ts, thread_ts: threadTs } = callback.event;
  const enterpriseIds = [
    callback.enterprise_id,
    callback.context_enterprise_id,
    ...(callback.authorizations ?? []).map((authorization) => authorization.enterprise_id),
  ];
  if (!isFromWorkspace(workspace, [callback.team_id, team, userTeam], enterpriseIds) || user === "USLACKBOT")
    return undefined;
  return {
    key: `text:${channel}:${ts}`,
    user,
    channel,
    text: {
      userId: `${teamId}:${user}`,
      chatId: `${teamId}:${channel}`,
      text: decodeText(text),
      repliedMessageId: threadTs === ts ? undefined : threadTs,
    },
  };
}
