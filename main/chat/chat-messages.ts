// The wording and the buttons of chat messages.
import type { RequestKind, ResolutionStatus } from "../../app/protocol/bridge.ts";
import { ENDING_LABELS } from "../../app/protocol/ending-labels.ts";
import { CHAT_PLATFORMS, type ChatPlatformId } from "../../app/protocol/chat.ts";
import type { ChatCard, ChatQuestion, ChatRestriction } from "../../app/view/chat-card.ts";
import type { PendingRequest, Resolution } from "../core/queue.ts";
import type { ChatButton, ChatMessage } from "./process/platform.ts";

/** What a button does. An option is `option-QUESTION-OPTION`, by their indexes. */
export type ChatChoice = "allow" | "deny" | "send" | `option-${number}-${number}`;

const TITLES: Record<RequestKind, string> = {
  shell: "Run this command?",
  code: "Run this code?",
  edit: "Change these files?",
  tool: "Use this tool?",
  question: "An agent needs your answer",
  plan: "Approve this plan? The agent’s prompts stay on.",
};
const RESTRICTION_CAUSES: Record<ChatRestriction, string> = {
  danger: "it has a danger finding",
  "too-long": "it is too long to show in full",
  masked: "a masked part must be seen first",
  "private-file": "it rests on file content that is not sent to a chat",
  "right-to-left": "a chat may reorder its right-to-left text",
  unchecked: "the files behind it could not be read",
  "needs-text": "it needs a typed answer",
};
const OUTCOMES: Record<ResolutionStatus, string> = {
  ...ENDING_LABELS,
  "handed-back": "Handed back to the agent",
  withdrawn: "Withdrawn by the agent",
  "in-terminal": "Answered in the terminal",
  interrupted: "Interrupted: Plainsight stopped",
};
export const INTERRUPTED_OUTCOME = OUTCOMES.interrupted;
export const DISCONNECTED_OUTCOME = "This chat was disconnected. Answer at your computer.";
/** Replaces a card that the app has no record of, such as one whose post had no response. */
export const UNKNOWN_CARD_MESSAGE = createNotice(
  "This card has ended",
  "If its request is still waiting, answer on a newer card or at your computer.",
);
/** An option with such a label could be mistaken for one of the card's own buttons. */
const AMBIGUOUS_LABEL_PATTERN = /^\W*$|allow|deny|send|✓/i;

export interface OpenCardState {
  pending: PendingRequest;
  card: ChatCard;
  /** Identifies this version of the card in the data of its buttons. */
  token: string;
  /** For each question, the indexes of the chosen options. */
  selections: number[][];
}

export function createNotice(title: string, footer = "", body = ""): ChatMessage {
  return { title, body, footer, options: [], actions: [] };
}

/** Whether the answer is assembled from several presses, and sent by another. */
export function needsSendButton(questions: ChatQuestion[]): boolean {
  return questions.length > 1 || questions.some(({ isMultiple }) => isMultiple);
}

export function createCardMessage({ pending, card, token, selections }: OpenCardState): ChatMessage {
  const { body, restriction, questions } = card;
  const createButton = (label: string, choice: ChatChoice): ChatButton => ({
    label,
    data: `${token}:${choice}`,
  });
  const options = questions?.flatMap(({ labels }, questionIndex) => {
    const isNumbered =
      questions.length > 1 ||
      new Set(labels).size < labels.length ||
      labels.some((label) => AMBIGUOUS_LABEL_PATTERN.test(label));
    return labels.map((label, index) => {
      const mark = selections[questionIndex]!.includes(index) ? "✓ " : "";
      const number = questions.length > 1 ? `Q${questionIndex + 1} ${index + 1}. ` : `${index + 1}. `;
      return createButton(`${mark}${isNumbered ? number : ""}${label}`, `option-${questionIndex}-${index}`);
    });
  });
  const sendButtons = questions && needsSendButton(questions) ? [createButton("Send answer", "send")] : [];
  const positiveButtons = questions ? sendButtons : [createButton("Allow", "allow")];
  const sentences = [
    pending.hasChanged && "A file changed, so read this again.",
    restriction &&
      `It can be ${questions ? "answered" : "allowed"} only at your computer: ${RESTRICTION_CAUSES[restriction]}.`,
    !restriction && pending.request.hook?.allowBehavior === "prompts" && "The terminal may ask again.",
    pending.request.hook?.dropsReason
      ? "A reply to this message denies."
      : "Reply to this message to deny with a reason.",
  ];
  return {
    title: TITLES[pending.view.summary.kind],
    body,
    footer: sentences.filter(Boolean).join(" "),
    options: (!restriction && options) || [],
    actions: [...(restriction ? [] : positiveButtons), createButton("Deny", "deny")],
  };
}

export function describeOutcome({ view }: PendingRequest, { ending, by, frontEnd }: Resolution): string {
  const outcome = ending === "allowed" && view.summary.kind === "question" ? "Answered" : OUTCOMES[ending];
  if (by === "rule") return `${outcome} by a rule`;
  if (by !== "user" || ending === "handed-back") return outcome;
  return frontEnd === "window"
    ? `${outcome} at your computer`
    : `${outcome} in ${CHAT_PLATFORMS[frontEnd as ChatPlatformId].name}`;
}
