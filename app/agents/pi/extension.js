// Written by `plainsight connect pi`; `plainsight disconnect pi` removes it.
// It asks the app about each tool call. While the app is down, Pi runs calls as it does without this file.
import { execFile } from "node:child_process";
import { access, constants, readFile } from "node:fs/promises";

/** @import { Answer, Context, ExtensionApi, ToolCallEvent } from "./pi-host.ts" */
/** @import { TerminalPrompt } from "./terminal-prompt.ts" */

const HOOK = ["plainsight", "hook", "pi"];
const SESSION_HOOK = ["plainsight", "hook", "pi?event"];
const IS_WATCHING = true;
const ASKS_ABOUT_ALL_CALLS = false;
const PI_PACKAGE = "@earendil-works/pi-coding-agent";
/** The app answers a screening within 2 seconds. This bounds the wait for one that has stopped responding. */
const SCREENING_TIMEOUT_MS = 10_000;

/** @typedef {{ signal?: AbortSignal, timeout?: number }} HookOptions */

/**
 * Resolves to the hook's output, which is empty while the app is down. Rejects if the hook cannot start or is killed.
 * @type {(command: string[], payload: object, options?: HookOptions) => Promise<string>}
 */
const postPayload = ([program = "", ...words], payload, options) =>
  new Promise((resolve, reject) => {
    const json = JSON.stringify(payload);
    const hook = execFile(program, words, { ...options, windowsHide: true }, (error, answer) =>
      error ? reject(error) : resolve(answer),
    );
    hook.stdin?.on("error", () => {}).end(json);
  });

/**
 * Returns undefined if the app is down or has no objection. Every failure is returned as a `block`.
 * @type {(payload: object, options: HookOptions) => Promise<Answer | undefined>}
 */
const postCall = async (payload, options) => {
  try {
    const answer = await postPayload(HOOK, payload, options);
    return answer ? JSON.parse(answer) : undefined;
  } catch (error) {
    const { killed, code, signal, name } = /** @type {import("node:child_process").ExecFileException} */ (
      error
    );
    const cause =
      killed && options.timeout
        ? `The app did not respond within ${options.timeout / 1000} seconds.`
        : `Its hook failed with ${code ?? signal ?? name}.`;
    const reason = `Plainsight could not check this call, so it was blocked. ${cause}`;
    return { action: "block", reason, isFailure: true };
  }
};

/**
 * Runs Pi's own `edit` tool without writing. Returns undefined if the edit does not apply to the file as it is now.
 * @type {(input: object, context: Context) => Promise<{ path: string, patch: string } | undefined>}
 */
const previewEdit = async (input, { cwd, signal }) => {
  let path = "";
  const operations = {
    readFile,
    access: (/** @type {string} */ candidate) => access(candidate, constants.R_OK | constants.W_OK),
    writeFile: async (/** @type {string} */ target) => void (path = target),
  };
  try {
    const { createEditTool } = await import(PI_PACKAGE);
    const { details } = await createEditTool(cwd, { operations }).execute("preview", input, signal);
    return typeof details.patch === "string" ? { path, patch: details.patch } : undefined;
  } catch {
    return undefined;
  }
};

/** @type {(event: ToolCallEvent, context: Context) => Promise<Answer | undefined>} */
const requestAnswer = async ({ toolCallId, toolName, input }, context) => {
  const { cwd, signal } = context;
  const preview = toolName === "edit" ? await previewEdit(input, context) : undefined;
  const call = {
    sessionId: context.sessionManager.getSessionId(),
    toolCallId,
    cwd,
    toolName,
    input,
    preview,
  };
  const screening = await postCall({ phase: "screen", ...call }, { signal, timeout: SCREENING_TIMEOUT_MS });
  if (screening?.action === "block") return screening;
  const held = screening && (await postCall({ phase: "hold", ...call }, { signal }));
  const isFailure = held?.action === "block" && held.isFailure;
  const answer = isFailure && screening?.action === "confirm" ? screening : (held ?? screening);
  if (answer && answer.action !== "pass") return answer;
  return ASKS_ABOUT_ALL_CALLS ? postCall({ phase: "ask", ...call }, { signal }) : undefined;
};

/**
 * Returns the reason to block the call, or undefined if the user allows it after its last page.
 * @type {(prompt: TerminalPrompt, context: Context) => Promise<string | undefined>}
 */
const confirmInTerminal = async ({ toolName, pages }, { hasUI, ui, signal }) => {
  if (!hasUI) return "This call needs the user's approval, and Pi has no UI in which to ask.";
  if (pages.length === 0)
    return "This call is too long to show in the terminal. It needs approval in Plainsight.";
  for (const [index, page] of pages.entries()) {
    const position = pages.length > 1 ? ` (page ${index + 1} of ${pages.length})` : "";
    const proceedChoice = index === pages.length - 1 ? "Allow" : "Next page";
    const title = `Allow this ${toolName} call?${position}\n\n${page}`;
    const choice = await ui.select(title, ["Deny", proceedChoice], { signal, blockedKind: "permission" });
    if (choice !== proceedChoice) return "The user denied this in the terminal.";
  }
  return undefined;
};

/** @param {ExtensionApi} pi */
export default function registerPlainsight(pi) {
  let lastReport = Promise.resolve("");
  let lastPrompt = lastReport;
  /** @type {Promise<unknown>} */
  let lastDialog = Promise.resolve();
  /** @type {string | undefined} The reason of a `Deny and stop`, until the run has ended. */
  let stopReason;
  /** @type {string | undefined} The text of the model's last reply, until the run has ended. */
  let lastMessage;

  /** @type {(activity: string, context: Context, fields?: object) => void} */
  const reportActivity = (activity, { cwd, sessionManager }, fields) => {
    const payload = {
      hook_event_name: activity,
      session_id: sessionManager.getSessionId(),
      session_title: sessionManager.getSessionName(),
      cwd,
      ...fields,
    };
    // One at a time, so that they arrive in order.
    lastReport = lastReport.then(() => postPayload(SESSION_HOOK, payload)).catch(() => "");
  };

  /** @type {(prompt: TerminalPrompt, context: Context) => Promise<string | undefined>} */
  const queueDialog = async (prompt, context) => {
    // A script's calls can be concurrent, and Pi shows one dialog at a time.
    const dialog = lastDialog.then(() => confirmInTerminal(prompt, context));
    lastDialog = dialog.catch(() => {});
    const reason = await dialog;
    reportActivity("working", context);
    return reason;
  };

  pi.on("tool_call", async (event, context) => {
    if (!IS_WATCHING) return undefined;
    if (stopReason) return { block: true, reason: stopReason, terminate: true };
    const { signal } = context;
    // The app must know of the turn before its first call.
    await lastPrompt;
    const answer = await requestAnswer(event, context);
    if (signal?.aborted) return { block: true, reason: "The user cancelled this call." };
    if (!answer || answer.action === "allow" || answer.action === "pass") return undefined;
    if (answer.action === "confirm") {
      const reason = await queueDialog(answer, context);
      return reason ? { block: true, reason } : undefined;
    }
    if (answer.stopsTurn) stopReason = answer.reason;
    return { block: true, reason: answer.reason, terminate: answer.stopsTurn };
  });
  // `terminate` has no effect if another call of the batch ran. An earlier abort would discard the denial's reason.
  pi.on("turn_end", ({ message }, context) => {
    lastMessage = message?.content?.map((part) => part.text ?? "").join("");
    if (stopReason) context.abort();
  });

  pi.on("session_start", (_event, context) => reportActivity("started", context));
  pi.on("session_info_changed", (_event, context) => reportActivity("updated", context));
  pi.on("before_agent_start", ({ prompt }, context) => {
    reportActivity("prompted", context, { prompt });
    lastPrompt = lastReport;
  });
  pi.on("agent_start", (_event, context) => reportActivity("working", context));
  pi.on("tool_execution_end", ({ toolCallId, isError }, context) =>
    reportActivity(isError ? "PostToolUseFailure" : "PostToolUse", context, { tool_use_id: toolCallId }),
  );
  pi.on("agent_settled", ({ aborted }, context) => {
    reportActivity(aborted || stopReason ? "interrupted" : "finished", context, {
      last_assistant_message: lastMessage,
    });
    stopReason = lastMessage = undefined;
  });
  pi.on("session_shutdown", async ({ reason }, context) => {
    if (reason !== "reload") reportActivity("ended", context);
    await lastReport;
  });
}
