import type { TokenRecorder } from "../../analysis/graph/data-flow-graph.ts";
import { SYNTAX_ROLES, type SyntaxToken } from "../../text/syntax-token.ts";

const ROLES: (SyntaxToken["role"] | undefined)[] = [undefined, ...SYNTAX_ROLES];

/** Collects syntax tokens. The traversal is outermost first, so a nested script's roles overwrite the outer ones. */
export function createTokenBuffer(length: number): {
  recordToken: TokenRecorder;
  getTokens(): SyntaxToken[];
} {
  const roleIndexes = new Uint8Array(length);
  return {
    recordToken: ({ start, end }, role) => roleIndexes.fill(ROLES.indexOf(role), start, end),
    getTokens() {
      const tokens: SyntaxToken[] = [];
      for (let start = 0, end = 1; start < length; end++) {
        if (roleIndexes[end] === roleIndexes[start]) continue;
        const role = ROLES[roleIndexes[start]!];
        if (role) tokens.push({ start, end, role });
        start = end;
      }
      return tokens;
    },
  };
}
