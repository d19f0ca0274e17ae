import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { getAgentName } from "../../app/agents/manifests.ts";
import type { DisplayText } from "../../app/display/display-text.ts";
import type { PendingRequestSummary } from "../../app/protocol/bridge.ts";
import type { ProcessOrigin } from "../../app/protocol/process-origin.ts";
import type { ApprovalRequest } from "../../app/protocol/request.ts";
import { isSampleCaller } from "../../app/protocol/samples.ts";
import type { SessionEvent, SessionName, SessionState, SessionView } from "../../app/protocol/sessions.ts";
import { formatDirectoryName, formatExcerpt, formatLabel } from "../../app/view/labels.ts";
import { type AgentProcess, identifyAgentProcess } from "../terminal/agent-process.ts";
import { isSessionOpen } from "../terminal/daemon-client.ts";
import { getSessionKey } from "./call-log.ts";
import type { EditorSessions } from "./editor-sessions.ts";
import type { AssessedRequest, PendingRequest, ReadonlyQueue, Resolution } from "./queue.ts";
import type { RepositoryNames } from "./repository-names.ts";
import { getStateAfterEvent, getStateAfterRequest } from "./session-state.ts";
import { createProseGetter } from "./turn-messages.ts";

interface AgentSession {
  key: string;
  id: string;
  agent: DisplayText;
  remote: boolean;
  /** Raw. */
  cwd?: string;
  directoryName: DisplayText;
  /** The state by the agent's events. A session with a pending request is waiting regardless. */
  reportedState: SessionState;
  /** False until the agent reports an activity, which hooks from release 0.1.0 may never do. */
  reportsActivity: boolean;
  stateChangedAt: number;
  lastEventAt: number;
  turnStartedAt?: number;
  pendingRequests: Set<AssessedRequest>;
  getTitle?: () => DisplayText;
  getPrompt?: () => DisplayText;
  agentProcess?: AgentProcess;
  /** `label` is the name without its ordinal, as JSON. */
  ordinal?: { label: string; value: number };
}

interface Events {
  changed: [];
  /** Every event of an agent. `cwd` is raw, and is the directory of the session if the event has none. */
  event: [SessionEvent, remote: boolean, cwd: string | undefined];
  /** The agent's own prompt is open, and no request of the session is pending here. */
  blocked: [SessionView];
  finished: [SessionView, turnDurationMs: number, sessionKey: string];
  /** The session is about to be deleted, although its agent has reported no end. */
  dropped: [sessionKey: string];
}

const MAX_SESSIONS = 200;
const MAX_SESSION_ID_LENGTH = 400;
const MAX_DIRECTORY_LENGTH = 4096;
const SWEEP_INTERVAL_MS = 5000;
/** A session whose process is unknown is dropped this long after its last event. */
const UNVERIFIED_TIMEOUT_MS = 60 * 60 * 1000;

/** The live agent sessions. They are kept in memory only. */
export class AgentSessions extends EventEmitter<Events> {
  readonly #repositoryNames: RepositoryNames;
  readonly #editorSessions: EditorSessions;
  readonly #sessions = new Map<string, AgentSession>();
  #sweepTimer: NodeJS.Timeout | undefined;

  constructor(queue: ReadonlyQueue, repositoryNames: RepositoryNames, editorSessions: EditorSessions) {
    super();
    this.#editorSessions = editorSessions;
    this.#repositoryNames = repositoryNames;
    repositoryNames.on("changed", () => this.emit("changed"));
    // Ordinals are assigned in order of the sessions' first events, before any listener reads one.
    this.on("changed", () => this.#sessions.forEach((session) => this.#getName(session)));
    queue.on("added", (pending) => this.#addRequest(pending));
  }

  /** Returns the sessions in order of their first event. */
  listSessions(): SessionView[] {
    return Array.from(this.#sessions.values(), (session) => this.#toView(session));
  }

  findView(sessionKey: string): SessionView | undefined {
    const session = this.#sessions.get(sessionKey);
    return session && this.#toView(session);
  }

  /** `key` and `cwd` are raw. */
  listKeyedSessions(): { key: string; cwd?: string; view: SessionView }[] {
    return Array.from(this.#sessions.values(), (session) => ({
      key: session.key,
      cwd: session.cwd,
      view: this.#toView(session),
    }));
  }

  getAgentProcess(sessionId: string | undefined): AgentProcess | undefined {
    return [...this.#sessions.values()].find(({ id }) => id === sessionId)?.agentProcess;
  }

  /** Names the caller of `pending` by the directory that the request acts in. */
  getCallerName({ request, view }: PendingRequest): SessionName & { sessionId?: string } {
    const { agent, project, remote } = view.summary;
    const name = { agent, project, remote, ...(!remote && this.#repositoryNames.getLabel(request.cwd)) };
    const session = this.#findSession(request);
    const sessionName = session && this.#getName(session);
    const isSameName = sessionName?.project === name.project && sessionName.branch === name.branch;
    return { ...name, ordinal: isSameName ? sessionName.ordinal : undefined, sessionId: session?.id };
  }

  /** Returns the fields of a request for the window's lists. They include the user's prompt. */
  summarizeRequest(pending: PendingRequest): PendingRequestSummary {
    const { id, request, view, arrivedAt, deadline } = pending;
    const session = this.#findSession(request);
    const task = (session?.getPrompt ?? session?.getTitle)?.();
    const isSample = isSampleCaller(request);
    return { ...view.summary, ...this.getCallerName(pending), task, isSample, id, arrivedAt, deadline };
  }

  applyEvent(event: SessionEvent, remote: boolean, origin?: ProcessOrigin): void {
    const { activity, isFromSubagent, title, prompt, cwd } = event;
    const key = getSessionKey(event.agent, event.session, remote);
    this.emit("event", event, remote, cwd ?? this.#sessions.get(key)?.cwd);
    if (activity === "ended") return void (isFromSubagent || this.#deleteSession(key));
    const session = this.#ensureSession(event.agent, event.session, remote);
    if (!session) return;
    if (origin && !remote && (activity === "started" || !session.agentProcess)) {
      session.agentProcess = identifyAgentProcess(origin, event.isResumed);
      // A daemon's client is searched for now, while it is certain to be running.
      void this.#deleteIfEnded(session);
    }
    // The directory of a tool's event may be that of the one call.
    if (!isFromSubagent && (activity !== "working" || session.cwd === undefined))
      this.#setDirectory(session, cwd);
    if (!remote) this.#repositoryNames.refreshLabel(session.cwd);
    if (title) session.getTitle = createProseGetter(title, formatExcerpt);
    if (prompt && !isFromSubagent) session.getPrompt = createProseGetter(prompt, formatExcerpt);
    session.reportsActivity = true;

    const previousState = getState(session);
    const { turnStartedAt } = session;
    this.#updateSession(session, () => {
      session.reportedState = getStateAfterEvent(session.reportedState, event);
    });
    const state = getState(session);
    if (activity === "prompted" && !isFromSubagent) session.stateChangedAt = Date.now();
    if (state === "working" && (activity === "prompted" || turnStartedAt === undefined))
      session.turnStartedAt = Date.now();
    if (state === "finished" || state === "idle") session.turnStartedAt = undefined;
    if (state === "waiting" && previousState !== "waiting") this.emit("blocked", this.#toView(session));
    if (state === "finished" && turnStartedAt !== undefined)
      this.emit("finished", this.#toView(session), Date.now() - turnStartedAt, key);
    if (state !== previousState || activity !== "working") this.emit("changed");
  }

  /** Call for each request, whether or not it is queued, so that its repository is known when it is displayed. */
  applyArrival(request: ApprovalRequest): void {
    if (!request.remote) this.#repositoryNames.refreshLabel(request.cwd);
    if (!request.hook || !request.agent || !request.session) return;
    const session = this.#ensureSession(request.agent, getRootSessionId(request), request.remote === true);
    if (!session || session.cwd !== undefined) return;
    this.#setDirectory(session, request.sessionDirectory || request.cwd);
    if (!session.remote) this.#repositoryNames.refreshLabel(session.cwd);
    this.emit("changed");
  }

  applyResolution(pending: AssessedRequest, resolution: Resolution): void {
    const session = this.#findSession(pending.request);
    if (!session) return;
    const previousState = getState(session);
    this.#updateSession(session, () => {
      session.pendingRequests.delete(pending);
      if (session.reportsActivity)
        session.reportedState = getStateAfterRequest(session.reportedState, pending, resolution);
    });
    if (getState(session) !== previousState) this.emit("changed");
  }

  #addRequest(pending: PendingRequest): void {
    const session = this.#findSession(pending.request);
    if (!session) return;
    this.#updateSession(session, () => session.pendingRequests.add(pending));
    this.emit("changed");
  }

  #updateSession(session: AgentSession, update: () => void): void {
    const previousState = getState(session);
    update();
    session.lastEventAt = Date.now();
    if (getState(session) !== previousState) session.stateChangedAt = Date.now();
  }

  #setDirectory(session: AgentSession, cwd: string | undefined): void {
    if (cwd === undefined || cwd === session.cwd || cwd.length > MAX_DIRECTORY_LENGTH) return;
    session.cwd = cwd;
    session.directoryName = formatDirectoryName(cwd);
  }

  #findSession(request: ApprovalRequest): AgentSession | undefined {
    return (
      request.hook &&
      this.#sessions.get(getSessionKey(request.agent, getRootSessionId(request), request.remote))
    );
  }

  #ensureSession(agent: string, sessionId: string, remote: boolean): AgentSession | undefined {
    if (sessionId.length > MAX_SESSION_ID_LENGTH) return undefined;
    const key = getSessionKey(agent, sessionId, remote);
    const existing = this.#sessions.get(key);
    if (existing) return existing;
    if (this.#sessions.size >= MAX_SESSIONS) {
      const [stalestKey] = [...this.#sessions].reduce((a, b) =>
        b[1].lastEventAt < a[1].lastEventAt ? b : a,
      );
      this.emit("dropped", stalestKey);
      this.#sessions.delete(stalestKey);
    }
    const session: AgentSession = {
      key,
      id: randomUUID(),
      agent: formatLabel(getAgentName(agent) ?? agent),
      remote,
      directoryName: formatLabel(""),
      reportedState: "unknown",
      reportsActivity: false,
      stateChangedAt: Date.now(),
      lastEventAt: Date.now(),
      pendingRequests: new Set(),
    };
    this.#sessions.set(key, session);
    this.#sweepTimer ??= setInterval(() => this.#deleteEndedSessions(), SWEEP_INTERVAL_MS).unref();
    return session;
  }

  #deleteSession(key: string): void {
    if (this.#sessions.delete(key)) this.emit("changed");
    if (this.#sessions.size > 0) return;
    clearInterval(this.#sweepTimer);
    this.#sweepTimer = undefined;
  }

  #deleteEndedSessions(): void {
    for (const session of this.#sessions.values()) void this.#deleteIfEnded(session);
  }

  async #deleteIfEnded(session: AgentSession): Promise<void> {
    if (this.#editorSessions.hasSession(session.key)) return;
    const isOpen = session.agentProcess && (await isSessionOpen(session.agentProcess));
    const isLive = isOpen ?? Date.now() - session.lastEventAt < UNVERIFIED_TIMEOUT_MS;
    if (isLive || session.pendingRequests.size > 0) return;
    this.emit("dropped", session.key);
    this.#deleteSession(session.key);
  }

  /** An ordinal is kept while the rest of the name is unchanged, so that it does not move to another session. */
  #getName(session: AgentSession): SessionName {
    const { agent, remote, directoryName: project, cwd } = session;
    const name = { agent, project, remote, ...(!remote && this.#repositoryNames.getLabel(cwd)) };
    const label = JSON.stringify(name);
    if (session.ordinal?.label !== label) {
      const usedValues = new Set(
        Array.from(this.#sessions.values(), ({ ordinal }) => (ordinal?.label === label ? ordinal.value : 0)),
      );
      let value = 1;
      while (usedValues.has(value)) value++;
      session.ordinal = { label, value };
    }
    return { ...name, ordinal: session.ordinal.value > 1 ? session.ordinal.value : undefined };
  }

  #toView(session: AgentSession): SessionView {
    const { id, stateChangedAt, getTitle, getPrompt } = session;
    const prose = { title: getTitle?.(), prompt: getPrompt?.() };
    const host = this.#editorSessions.hasSession(session.key) ? "editor" : "terminal";
    return { ...this.#getName(session), ...prose, host, id, state: getState(session), stateChangedAt };
  }
}

function getState({ pendingRequests, reportedState }: AgentSession): SessionState {
  return pendingRequests.size > 0 ? "waiting" : reportedState;
}

function getRootSessionId({ hook, session = "" }: ApprovalRequest): string {
  return hook?.parentSession ?? session;
}
