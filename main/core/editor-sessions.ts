import { createHash } from "node:crypto";
import type { ApprovalRequest } from "../../app/protocol/request.ts";
import type { SessionEvent } from "../../app/protocol/sessions.ts";
import { getSessionKey } from "./call-log.ts";
import { raceTimeout } from "../support/delay.ts";
import type { ReadonlyQueue } from "./queue.ts";

/** How long after a hook's card the agent's own request for the same call is expected. */
const REPEAT_TIMEOUT_MS = 10_000;
/** How long the proxy's request waits for the hook's. The agent sends both at once. */
const HOOK_TIMEOUT_MS = 1000;

type CallLocation = Pick<ApprovalRequest, "cwd">;

interface EditorSession {
  attachmentCount: number;
  /** The calls that had a card through a hook and were released, with the time of that. */
  releasedCalls: { digest: string; releasedAt: number }[];
  hasHooks: boolean;
  /** The hook's requests that were handed back as duplicates, and whose twin from the proxy is still expected. */
  duplicateCalls: { digest: string; releasedAt: number; location: CallLocation }[];
  /** Called after each addition to `duplicateCalls`. */
  listeners: Set<() => void>;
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

  isAttached(request: ApprovalRequest): boolean {
    return this.#findSession(request) !== undefined;
  }

  /** Returns a function that detaches it again. */
  attachSession(sessionKey: string): () => void {
    const session = this.#sessions.get(sessionKey) ?? {
      attachmentCount: 0,
      releasedCalls: [],
      hasHooks: false,
      duplicateCalls: [],
      listeners: new Set(),
    };
    session.attachmentCount++;
    this.#sessions.set(sessionKey, session);
    return () => void (--session.attachmentCount === 0 && this.#sessions.delete(sessionKey));
  }

  /** Call for each session event that a hook reports. */
  applyHookActivity({ agent, session: sessionId, activity }: SessionEvent, remote: boolean): void {
    const session = this.#sessions.get(getSessionKey(agent, sessionId, remote));
    if (!session) return;
    session.hasHooks = true;
    // A call has ended, and may have changed the directory.
    if (activity === "working") session.duplicateCalls = [];
  }

  /**
   * Returns the location that the agent's hook gave for the same call as the proxy's `request`. Its `cwd` is undefined
   * if equal calls wait in different directories. Returns undefined if no hook reports the call.
   */
  async takeHookLocation(request: ApprovalRequest): Promise<CallLocation | undefined> {
    const session = this.#findSession(request);
    if (!session?.hasHooks) return undefined;
    const digest = digestCall(request);
    const listTwins = (): EditorSession["duplicateCalls"] =>
      session.duplicateCalls.filter((call) => call.digest === digest && isRecent(call));
    const { promise, resolve } = Promise.withResolvers<void>();
    const checkTwins = (): void => void (listTwins().length > 0 && resolve());
    session.listeners.add(checkTwins);
    checkTwins();
    await raceTimeout(promise, HOOK_TIMEOUT_MS);
    session.listeners.delete(checkTwins);
    const twins = listTwins();
    const [twin] = twins;
    if (!twin) return undefined;
    if (twins.some(({ location }) => location.cwd !== twin.location.cwd))
      for (const call of twins) call.location = {};
    session.duplicateCalls = session.duplicateCalls.filter((call) => call !== twin);
    return twin.location;
  }

  /**
   * Whether `request` is to be handed back unseen. A hook's request is, if the agent then asks through the proxy.
   * Where the agent might run the call instead, the hook gets the card, and the proxy's request goes to the editor.
   */
  isDuplicate(request: ApprovalRequest): boolean {
    const session = this.#findSession(request);
    if (!session) return false;
    if (!request.hook?.isInEditor) {
      const isAskedAgain = request.hook?.passBehavior === "prompts";
      if (isAskedAgain) addDuplicateCall(session, request);
      return isAskedAgain;
    }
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

function addDuplicateCall(session: EditorSession, request: ApprovalRequest): void {
  const call = { digest: digestCall(request), releasedAt: Date.now(), location: { cwd: request.cwd } };
  session.hasHooks = true;
  session.duplicateCalls = [...session.duplicateCalls.filter(isRecent), call];
  for (const listener of session.listeners) listener();
}

function isRecent({ releasedAt }: { releasedAt: number }): boolean {
  return Date.now() - releasedAt < REPEAT_TIMEOUT_MS;
}

/** The two interfaces describe an edit or a tool call differently, so only a command is compared in full. */
export function digestCall({ subject }: ApprovalRequest): string {
  const fileNames = subject.kind === "edit" && subject.changes.map(({ path }) => path.split(/[\\/]/).at(-1));
  const identity = subject.kind === "shell" ? subject.text : fileNames;
  return createHash("sha256")
    .update(JSON.stringify([subject.kind, identity]))
    .digest("hex");
}
