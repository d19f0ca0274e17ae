import { matchAt } from "../../text/scanning.ts";
import type { Candidate } from "./candidate.ts";
import { isReference } from "./value-shapes.ts";

const WEB_SCHEME = /(?:https?|wss?)$/i;
/** In a web URL the host ends at the first `/`, `?`, `#` or `\`, so a password cannot contain one. */
const WEB_PASSWORD = /([^\s/:?#'"`;|&<>\\]{0,200}:)([^\s/?#'"`;|<>()\\]{1,500})@/y;
/** After a port number, `?` or `#` may end the host. */
const OTHER_PASSWORD = /([^\s/:?#'"`;|&<>\\]{0,200}:)(?!\d*[?#])([^\s/'"`;|<>()\\]{1,500})@/y;
const TOKEN_AS_USER = /()(?=[\w-]{0,40}\d)([\w-]{20,200})(?::[\w-]{0,16})?@/y;
/** Up to the last `@` before a host, within the same URL. */
const ANY_PASSWORD = /([^\s/:?#'"`]{0,200}:)((?:(?!:\/\/)[^\n]){1,500})@(?=[\w[¤$])/y;
const HOST_AND_PORT = /^(?:localhost|[^:@]*\.[^:@]*|\[[^\]]*):[\d:\]¤]+(?:[/?#\s"']|$)/;

/** Finds each URL's password, or the token that stands in place of its user name. */
export function findUrlPasswords(text: string, level: "display" | "storage"): Candidate[] {
  const candidates: Candidate[] = [];
  for (let index = -1; (index = text.indexOf("://", index + 1)) >= 0;) {
    const offset = index + "://".length;
    const addMatch = (pattern: RegExp, label: string, accepts: (value: string) => boolean): void => {
      const { 1: prefix = "", 2: value } = matchAt(pattern, text, offset) ?? [];
      if (value === undefined || isReference(value) || !accepts(value)) return;
      candidates.push({ label, start: offset + prefix.length, end: offset + prefix.length + value.length });
    };
    addMatch(TOKEN_AS_USER, "token", () => true);
    if (level === "storage")
      addMatch(ANY_PASSWORD, "password", () => !HOST_AND_PORT.test(text.slice(offset, offset + 300)));
    else {
      const isWeb = WEB_SCHEME.test(text.slice(Math.max(0, index - 5), index));
      // Between two `&`, a program that evaluates the URL would find a command.
      addMatch(isWeb ? WEB_PASSWORD : OTHER_PASSWORD, "password", (value) => !/&.*&|\$\{|^\{/.test(value));
    }
  }
  return candidates;
}
