import { getClientSocketPath } from "../../platform/locations.ts";
import type { SessionActivity } from "../../protocol/sessions.ts";
import { tryParseJson } from "../../text/errors.ts";
import { isConnectionError, postToSocket } from "../client.ts";
import type { CallLocation } from "./session-tree.ts";

const REPORT_TIMEOUT_MS = 2000;
const MAX_PROMPT_LENGTH = 8192;

interface Session {
  cwd?: string;
  /** Set while a request to the app is held open, whose end tells the app that the session has ended. */
  attachment?: AbortController;
}

/** Tells the app about the proxy's sessions, and asks it for decisions. A failure is never more than no decision. */
export class AppClient {
  agentInfo: object;
  protocolVersion: number | undefined;
  readonly #sessions = new Map<string, Session>();
  #lastReport: Promise<unknown> = Promise.resolve();

  constructor(programName: string) {
    this.agentInfo = { name: programName };
  }

  startSession(sessionId: string, cwd: string | undefined): void {
    this.#sessions.set(sessionId, Object.assign(this.#sessions.get(sessionId) ?? {}, { cwd }));
    this.reportActivity(sessionId, "started");
  }

  endSession(sessionId: string): void {
    this.#sessions.get(sessionId)?.attachment?.abort();
    this.#sessions.delete(sessionId);
  }

  reportActivity(
    sessionId: string,
    activity: SessionActivity,
    { prompt, title }: { prompt?: string; title?: string } = {},
  ): void {
    const session = this.#sessions.get(sessionId);
    if (!session) return;
    this.#attachSession(sessionId, session);
    const body = this.#formatBody(sessionId, {
      type: "activity",
      activity,
      prompt: prompt?.slice(0, MAX_PROMPT_LENGTH),
      title,
    });
    // One at a time, so that they arrive in order.
    this.#lastReport = this.#lastReport.then(() =>
      this.#sessions.has(sessionId) ? postBody(body, AbortSignal.timeout(REPORT_TIMEOUT_MS)) : undefined,
    );
  }

  /** Counts a message that the editor gets because the proxy could not read it. */
  reportUnrecognized(reason: string): void {
    void postBody(
      this.#formatBody("", { type: "unrecognized", reason }),
      AbortSignal.timeout(REPORT_TIMEOUT_MS),
    );
  }

  /** `lines` are the call's updates and then its request, passed on as they are. Resolves to the chosen option's id. */
  async requestDecision(
    sessionId: string,
    origin: { subagentId?: string; location: CallLocation },
    lines: Buffer[],
    signal: AbortSignal,
  ): Promise<string | undefined> {
    const session = this.#sessions.get(sessionId);
    if (session) this.#attachSession(sessionId, session);
    await this.#lastReport;
    const head = this.#formatBody(sessionId, {
      type: "permission",
      protocolVersion: this.protocolVersion,
      ...origin,
    }).slice(0, -1);
    const items = lines.flatMap((line, index) => [Buffer.from(index > 0 ? "," : ""), line]);
    const reply = await postBody(
      Buffer.concat([Buffer.from(`${head},"messages":[`), ...items, Buffer.from("]}")]),
      signal,
    );
    return typeof reply?.optionId === "string" ? reply.optionId : undefined;
  }

  /** Called before each message, since the app may have started or restarted after the session did. */
  #attachSession(sessionId: string, session: Session): void {
    if (session.attachment) return;
    session.attachment = new AbortController();
    void postBody(this.#formatBody(sessionId, { type: "attachment" }), session.attachment.signal).finally(
      () => {
        session.attachment = undefined;
      },
    );
  }

  #formatBody(sessionId: string, fields: object): string {
    return JSON.stringify({
      ...fields,
      agentInfo: this.agentInfo,
      sessionId,
      cwd: this.#sessions.get(sessionId)?.cwd,
    });
  }
}

async function postBody(
  body: string | Buffer,
  signal: AbortSignal,
): Promise<{ optionId?: unknown } | undefined> {
  try {
    const reply = await postToSocket(getClientSocketPath(), "/v1/acp", body, signal);
    return reply.status === 200 ? (tryParseJson(reply.body) as object | undefined) : undefined;
  } catch (error) {
    // The editor asks instead, so no error may end the proxy.
    if (!isConnectionError(error))
      process.stderr.write(`plainsight: internal error: ${(error as Error).name}\n`);
    return undefined;
  }
}
