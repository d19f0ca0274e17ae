import { randomInt } from "node:crypto";
import type { ChatText } from "./process/platform.ts";

/** Without characters that are easily confused. */
const CODE_ALPHABET = "ABCDEFGHJKMNPQRSTUVWXYZ23456789";
const CODE_LENGTH = 8;
export const PAIRING_TIMEOUT_MS = 5 * 60 * 1000;

/** One attempt to pair an account: a code that the first private message to hold it uses up. */
export class Pairing {
  readonly code = Array.from(
    { length: CODE_LENGTH },
    () => CODE_ALPHABET[randomInt(CODE_ALPHABET.length)],
  ).join("");
  /** The sender of the code, who is paired only once the user confirms them in the window. */
  candidate: ChatText | undefined;
  readonly #expiresAt = Date.now() + PAIRING_TIMEOUT_MS;

  /** Returns true if `message` makes its sender the candidate. */
  acceptMessage(message: ChatText): boolean {
    const code = message.text
      .trim()
      .replace(/^\/(?:start|pair)\s+/, "")
      .toUpperCase();
    if (this.candidate || code !== this.code || Date.now() > this.#expiresAt) return false;
    this.candidate = message;
    return true;
  }
}
