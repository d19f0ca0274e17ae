import { createHash } from "node:crypto";
import type { ApprovalRequest } from "../../app/protocol/request.ts";
import { getSessionKey } from "./call-log.ts";
import type { ReadonlyQueue } from "./queue.ts";

/** How long after a hook's card the agent's own request for the same call is expected. */
const REPEAT_TIMEOUT_MS = 10_000;

interface EditorSession {
  attachmentCount: number;
  /** The calls that had a card through a hook and were released, with the time of that. */
  releasedCalls: { digest: string; releasedAt: number }[];
}

/** The sessions that run behind the ACP proxy. Their agents' hooks fire too, and one call must make only one card. */
export class EditorSessions {
  readonly #sessions = new Map<string, EditorSession>();

  constructor(queue: ReadonlyQueue) {
    queue.on("removed", ({ request }, { ending }) => {
      const session = request.hook?.isInEditor ? undefined : this.#findSession(request);
      if (!session || (ending !== "allowed" && ending !== "handed-back")) return;
      const recentCalls = session.releasedCalls.filter(isRecent);
      session.releasedCalls = [...recentCalls, { digest: digestCall(request), releasedAt: Date.now() }];
    });
  }

  hasSession(sessionKey: string): boolean {
    return this.#sessions.has(sessionKey);
  }

  /** Returns a function that detaches it again. */
  attachSession(sessionKey: string): () => void {
    const session = this.#sessions.get(sessionKey) ?? { attachmentCount: 0, releasedCalls: [] };
    session.attachmentCount++;
    this.#sessions.set(sessionKey, session);
    return () => void (--session.attachmentCount === 0 && this.#sessions.delete(sessionKey));
  }

  /**
   * Whether `request` is to be handed back unseen. A hook's request is, if the agent then asks through the proxy.
   * Where the agent might run the call instead, the hook gets the card, and the proxy's request goes to the editor.
   */
  isDuplicate(request: ApprovalRequest): boolean {
    const session = this.#findSession(request);
    if (!session) return false;
    if (!request.hook?.isInEditor) return request.hook?.passBehavior === "prompts";
    if (session.releasedCalls.length === 0) return false;
    const digest = digestCall(request);
    const index = session.releasedCalls.findIndex((call) => call.digest === digest && isRecent(call));
    if (index >= 0) session.releasedCalls.splice(index, 1);
    return index >= 0;
  }

  #findSession({ agent, session, remote, hook }: ApprovalRequest): EditorSession | undefined {
    return this.#sessions.get(getSessionKey(agent, hook?.parentSession ?? session, remote));
  }
}

function isRecent({ releasedAt }: { releasedAt: number }): boolean {
  return Date.now() - releasedAt < REPEAT_TIMEOUT_MS;
}

/** The two interfaces describe an edit or a tool call differently, so only a command is compared in full. */
function digestCall({ subject }: ApprovalRequest): string {
  const fileNames = subject.kind === "edit" && subject.changes.map(({ path }) => path.split(/[\\/]/).at(-1));
  const identity = subject.kind === "shell" ? subject.text : fileNames;
  return createHash("sha256")
    .update(JSON.stringify([subject.kind, identity]))
    .digest("hex");
}
