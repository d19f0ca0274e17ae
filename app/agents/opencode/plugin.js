// Written by `plainsight connect opencode`; `plainsight disconnect opencode` removes it.
// It only carries messages. Without an answer from the app, OpenCode's own prompt stays as it is.
import { execFile } from "node:child_process";

const HOOK = ["plainsight", "hook", "opencode"];
const SESSION_HOOK = ["plainsight", "hook", "opencode?event"];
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

/** @type {(command: string[], payload: object) => Promise<string>} */
const post = ([program = "", ...words], payload) =>
  new Promise((resolve) => {
    const hook = execFile(program, words, { windowsHide: true }, (error, answer) =>
      resolve(error ? "" : answer),
    );
    hook.stdin?.on("error", () => {}).end(JSON.stringify(payload));
  });

/** @type {import("./opencode-host.ts").Plugin} */
export const Plainsight = async ({ client, directory }) => {
  // A permission event lacks most of its call's arguments, such as the folder.
  /** @type {Map<string, Map<string, object>>} */
  const sessions = new Map();

  /** @type {(event: import("./opencode-host.ts").HostEvent) => Promise<void>} */
  const relay = async (event) => {
    const { id, sessionID, tool } = event.properties;
    const call = tool && sessions.get(sessionID)?.get(tool.callID);
    if (event.type === "session.idle") sessions.delete(sessionID);
    const answer = await post(HOOK, {
      ...event,
      directory,
      call,
      parentID: sessionInfos.get(sessionID)?.parentID,
    });
    if (!answer) return;
    const body = JSON.parse(answer);
    const questionUrl = `/question/${id}/${body.answers ? "reply" : "reject"}`;
    const url = event.type === "question.asked" ? questionUrl : `/permission/${id}/reply`;
    // The client's public methods cannot carry the reason for a denial, or an answer.
    await client._client.post({ url, body });
  };

  /** @type {Map<string, { parentID?: string, title?: string }>} */
  const sessionInfos = new Map();
  let lastReport = Promise.resolve("");

  /** @type {(activity: string, sessionID: string, prompt?: string) => void} */
  const reportActivity = (activity, sessionID, prompt) => {
    const { parentID, title = "" } = sessionInfos.get(sessionID) ?? {};
    const payload = {
      hook_event_name: activity,
      session_id: parentID ?? sessionID,
      cwd: directory,
      ...(parentID
        ? { agent_id: sessionID }
        : { prompt, session_title: PLACEHOLDER_TITLE.test(title) ? "" : title }),
    };
    // One at a time, so that they arrive in order.
    lastReport = lastReport.then(() => post(SESSION_HOOK, payload));
  };

  /** @type {(event: import("./opencode-host.ts").HostEvent) => void} */
  const reportEvent = ({ type, properties: { sessionID, info } }) => {
    const activity = ACTIVITIES[type];
    if (!activity || (activity === "updated" && info?.title === sessionInfos.get(sessionID)?.title)) return;
    if (info) sessionInfos.set(sessionID, { parentID: info.parentID, title: info.title });
    reportActivity(activity, sessionID);
  };

  return {
    "chat.message": async ({ sessionID }, { parts }) => {
      reportActivity("prompted", sessionID, parts.find(({ text, synthetic }) => text && !synthetic)?.text);
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      sessions.set(sessionID, (sessions.get(sessionID) ?? new Map()).set(callID, { tool, args }));
    },
    // Not awaited: OpenCode must not wait for a person here.
    event: async ({ event }) => {
      reportEvent(event);
      if (EVENTS.includes(event.type)) relay(event).catch(() => {});
    },
  };
};
