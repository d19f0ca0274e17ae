import type { DisplayText } from "../../app/display/display-text.ts";
import type { SessionEvent } from "../../app/protocol/sessions.ts";
import { BoundedMap } from "../../app/text/bounded-map.ts";
import { memoize } from "../../app/text/memoize.ts";
import { formatExcerpt, formatMessage } from "../../app/view/labels.ts";

type ProseGetter = () => DisplayText;

const MAX_TURNS = 500;
const MAX_RETAINED_PROSE_LENGTH = 4096;

/**
 * The prompt and the agent's last message of each recent turn, which outlast its session. They are kept in memory and
 * are for the window only: prose can hold a password that no mask recognizes.
 */
export class TurnMessages {
  readonly #turns = new BoundedMap<string, { getPrompt?: ProseGetter; getMessage?: ProseGetter }>(MAX_TURNS);

  applyEvent(turnId: string, { prompt, lastMessage }: SessionEvent): void {
    if (!prompt && !lastMessage) return;
    this.#turns.set(turnId, {
      ...this.#turns.get(turnId),
      ...(prompt && { getPrompt: createProseGetter(prompt, formatExcerpt) }),
      ...(lastMessage && { getMessage: createProseGetter(lastMessage, formatMessage) }),
    });
  }

  /** `prompt` is one line, and `lastMessage` keeps its line breaks. Each ends with `…` if it was shortened. */
  getMessages(turnId: string): { prompt?: DisplayText; lastMessage?: DisplayText } {
    const turn = this.#turns.get(turnId);
    return { prompt: turn?.getPrompt?.(), lastMessage: turn?.getMessage?.() };
  }
}

/** Defers `format` until the text is displayed, so that masking does not delay the agent's hook. */
export function createProseGetter(prose: string, format: (prose: string) => DisplayText): ProseGetter {
  // A copy, since a slice would retain the whole of `prose`.
  const head = Buffer.from(prose.slice(0, MAX_RETAINED_PROSE_LENGTH), "utf16le").toString("utf16le");
  return memoize(() => format(head));
}
