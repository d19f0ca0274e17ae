// Written by `plainsight connect opencode`; `plainsight disconnect opencode` removes it.
// It only carries messages. Without an answer from the app, OpenCode's own prompt stays as it is,
// and a flagged call that waits for its card is refused.
import { execFile } from "node:child_process";

const HOOK = ["plainsight", "hook", "opencode"];
const SESSION_HOOK = ["plainsight", "hook", "opencode?event"];
/** @type {string[]} */
const WATCH_HOOK = ["plainsight", "hook", "opencode?watch"];
/** An MCP tool is named `SERVER_TOOL`. */
const WATCHED_TOOL = /^(?:bash|write|edit)$|_/;
/** The permissions for what a call's own arguments show. The tool's name is one too. */
const CALL_PERMISSIONS = ["edit", "external_directory"];
const EVENTS = [
  "permission.asked",
  "permission.replied",
  "question.asked",
  "question.replied",
  "question.rejected",
  "session.idle",
];

/** @type {Record<string, string>} */
const ACTIVITIES = {
  "session.created": "started",
  "session.updated": "updated",
  "session.idle": "finished",
  "session.deleted": "ended",
  "permission.replied": "working",
  "question.replied": "working",
  "question.rejected": "working",
};
const PLACEHOLDER_TITLE = /^(?:New|Child) session - /;

/**
 * Resolves to the hook's output, or to undefined if it cannot start or is killed.
 * @type {(command: string[], payload: object) => Promise<string | undefined>}
 */
const post = ([program = "", ...words], payload) =>
  new Promise((resolve) => {
    const hook = execFile(program, words, { windowsHide: true }, (error, answer) =>
      resolve(error ? undefined : answer),
    );
    hook.stdin?.on("error", () => {}).end(JSON.stringify(payload));
  });

/** @type {import("./opencode-host.ts").Plugin} */
export const Plainsight = async ({ client, directory }) => {
  // A permission event lacks most of its call's arguments, such as the folder.
  /** @type {Map<string, Map<string, import("./opencode-host.ts").ToolCall>>} */
  const sessions = new Map();

  /** @type {(event: import("./opencode-host.ts").HostEvent) => Promise<void>} */
  const relay = async (event) => {
    const { id, sessionID, tool, permission = "" } = event.properties;
    const call = tool && sessions.get(sessionID)?.get(tool.callID);
    if (event.type === "session.idle") sessions.delete(sessionID);
    const isAllowed =
      call?.allowedArgs !== undefined &&
      call.allowedArgs === JSON.stringify(call.args) &&
      [call.tool, ...CALL_PERMISSIONS].includes(permission);
    const answer = isAllowed
      ? JSON.stringify({ reply: "once" })
      : await post(HOOK, { ...event, directory, call, parentID: getRootID(sessionID) });
    if (!answer) return;
    const body = JSON.parse(answer);
    const questionUrl = `/question/${id}/${body.answers ? "reply" : "reject"}`;
    const url = event.type === "question.asked" ? questionUrl : `/permission/${id}/reply`;
    // The client's public methods cannot carry the reason for a denial, or an answer.
    await client._client.post({ url, body });
  };

  /** @type {Map<string, { parentID?: string, title?: string }>} */
  const sessionInfos = new Map();
  /** @type {Promise<unknown>} */
  let lastReport = Promise.resolve();
  let lastPrompt = lastReport;
  /** @type {Map<string, string | undefined>} The last text of each session's model, until the session is idle. */
  const lastMessages = new Map();

  /**
   * Returns the top-level session of a subagent's session, and undefined for any other.
   * @type {(sessionID: string) => string | undefined}
   */
  const getRootID = (sessionID) => {
    const parentID = sessionInfos.get(sessionID)?.parentID;
    return parentID && (getRootID(parentID) ?? parentID);
  };

  /** @type {(activity: string, sessionID: string, fields?: { prompt?: string, tool_use_id?: string }) => void} */
  const reportActivity = (activity, sessionID, { prompt, tool_use_id } = {}) => {
    const parentID = getRootID(sessionID);
    const title = sessionInfos.get(sessionID)?.title ?? "";
    const payload = {
      hook_event_name: activity,
      session_id: parentID ?? sessionID,
      cwd: directory,
      tool_use_id,
      ...(parentID
        ? { agent_id: sessionID }
        : { prompt, session_title: PLACEHOLDER_TITLE.test(title) ? "" : title }),
      last_assistant_message: activity === "finished" ? lastMessages.get(sessionID) : undefined,
    };
    if (activity === "finished") lastMessages.delete(sessionID);
    // One at a time, so that they arrive in order.
    lastReport = lastReport.then(() => post(SESSION_HOOK, payload));
  };

  /** @type {(event: import("./opencode-host.ts").HostEvent) => void} */
  const reportEvent = ({ type, properties: { sessionID, info, part } }) => {
    if (part?.type === "text" && part.time?.end) lastMessages.set(part.sessionID, part.text);
    const activity = ACTIVITIES[type];
    if (!activity || (activity === "updated" && info?.title === sessionInfos.get(sessionID)?.title)) return;
    if (info) sessionInfos.set(sessionID, { parentID: info.parentID, title: info.title });
    reportActivity(activity, sessionID);
  };

  /** @type {(event: import("./opencode-host.ts").HostEvent) => void} */
  const reportCallEnd = ({ properties: { part } }) => {
    if (!part?.callID || !part.state || !["completed", "error"].includes(part.state.status)) return;
    if (!sessions.get(part.sessionID)?.delete(part.callID)) return;
    const { exit = 0 } = part.state.metadata ?? {};
    const hasFailed = part.state.status === "error" || exit !== 0;
    reportActivity(hasFailed ? "PostToolUseFailure" : "PostToolUse", part.sessionID, {
      tool_use_id: part.callID,
    });
  };

  /**
   * Throws if the call must not run. Returns whether a person allowed it.
   * @type {(call: { tool: string, args: unknown, sessionID: string, callID: string }) => Promise<boolean>}
   */
  const screenCall = async (call) => {
    // The app must know of the turn before its first call.
    await lastPrompt;
    const parentID = getRootID(call.sessionID);
    const answer = await post(WATCH_HOOK, { type: "tool.execute.before", ...call, directory, parentID });
    if (answer === undefined) throw new Error("Plainsight's hook failed, so this call was blocked.");
    if (!sessions.get(call.sessionID)?.has(call.callID)) throw new Error("The user cancelled this call.");
    const { permissionDecision, permissionDecisionReason } =
      JSON.parse(answer || "{}").hookSpecificOutput ?? {};
    if (permissionDecision === "deny") throw new Error(permissionDecisionReason);
    return permissionDecision === "allow";
  };

  return {
    "chat.message": async ({ sessionID }, { parts }) => {
      const prompt = parts.find(({ text, synthetic }) => text && !synthetic)?.text;
      reportActivity("prompted", sessionID, { prompt });
      lastPrompt = lastReport;
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const calls = sessions.get(sessionID) ?? new Map();
      const isIdUnique = !calls.has(callID);
      /** @type {import("./opencode-host.ts").ToolCall} */
      const call = { tool, args };
      sessions.set(sessionID, calls.set(callID, call));
      if (WATCH_HOOK.length === 0 || !WATCHED_TOOL.test(tool)) return;
      const screenedArgs = JSON.stringify(args);
      const isAllowed = await screenCall({ tool, args: JSON.parse(screenedArgs), sessionID, callID });
      if (isAllowed && isIdUnique) call.allowedArgs = screenedArgs;
    },
    // Not awaited: OpenCode must not wait for a person here.
    event: async ({ event }) => {
      reportEvent(event);
      reportCallEnd(event);
      if (EVENTS.includes(event.type)) relay(event).catch(() => {});
    },
  };
};
