import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { finished } from "node:stream/promises";
import { findAgentManifest } from "../../app/agents/manifests.ts";
import { type DisplayText, formatDisplayText } from "../../app/display/display-text.ts";
import { truncateDisplayText } from "../../app/display/preview.ts";
import { redactLine } from "../../app/display/redact.ts";
import { VERSION } from "../../app/platform/installation.ts";
import type { ErrorReply } from "../../app/protocol/socket-api.ts";
import type { Core } from "../core/core.ts";
import { redactError } from "../support/logger.ts";
import { RequestError, type RequestErrorCode } from "../core/request-error.ts";
import { answerAcp } from "./acp.ts";
import { answerApproval } from "./approvals.ts";
import { readJsonBody } from "./body.ts";
import { answerFailedHook, answerHook } from "./hooks.ts";
import { restoreNumberLiterals } from "./number-literals.ts";
import { readProcessOrigin } from "./process-origin.ts";
import type { RouteContext } from "./route-context.ts";

interface ErrorDescription {
  code: RequestErrorCode;
  message: DisplayText;
}

/** Delay before closing the socket, so that a client that is still uploading can read the error response. */
const LINGER_MS = 1000;
const MAX_ERROR_LENGTH = 300;

const HTTP_STATUS: Record<RequestErrorCode, number> = {
  "invalid-request": 400,
  "invalid-json": 400,
  "invalid-utf8": 400,
  "empty-command": 400,
  "not-found": 404,
  "wrong-method": 405,
  "too-large": 413,
  "too-deep": 413,
  "queue-full": 429,
  busy: 429,
  internal: 500,
};

/** The routes only submit requests. An agent can reach the socket, so none may answer, list or change anything. */
export function createRequestListener(core: Core, remote: boolean): RequestListener {
  const logger = core.logger.createScope("server");
  return (request, response) => {
    routeRequest(core, remote, request, response).then(
      (reply) => sendJson(response, 200, reply),
      async (error: unknown) => {
        // A client that disconnects during its upload fails the body stream, which is not an internal error.
        const isExpected = error instanceof RequestError || error === request.errored;
        if (!isExpected)
          logger.error(formatDisplayText`Request failed with status 500: ${redactError(error)}`);
        const description = describeError(error);
        const { agent, query } = parseRoute(request);
        const hookAnswer =
          agent && request.method === "POST" && answerFailedHook(core, agent, query, description.message);
        if (!hookAnswer) return sendError(request, response, description);
        // A hook prints only a 200 response, and discards that if its upload fails.
        await finished(request.resume()).catch(() => {});
        sendJson(response, 200, hookAnswer);
      },
    );
  };
}

/** `agent` is set for a hook's route, whether or not such an agent exists. */
function parseRoute({ url }: IncomingMessage): { path: string; query: URLSearchParams; agent?: string } {
  const [path = "", search] = url!.split("?", 2);
  return { path, query: new URLSearchParams(search), agent: /^\/v1\/hooks\/([\w-]+)$/.exec(path)?.[1] };
}

async function routeRequest(
  core: Core,
  remote: boolean,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<unknown> {
  const { path, query, agent } = parseRoute(request);
  const requireMethod = (method: string): void => {
    if (request.method === method) return;
    response.setHeader("allow", method);
    throw new RequestError("wrong-method", `${path} takes ${method}.`);
  };
  const readContext = async ({ exactNumbers = false } = {}): Promise<RouteContext> => {
    requireMethod("POST");
    const disconnect = new AbortController();
    response.once("close", () => {
      if (!response.writableEnded) disconnect.abort();
    });
    const { json, value } = await readJsonBody(request, response);
    const body = exactNumbers ? restoreNumberLiterals(json, value) : value;
    // Disable the socket idle timeout while the approval is pending.
    request.socket.setTimeout(0);
    const origin = readProcessOrigin(request.headers);
    return { body, query, remote, origin, disconnectSignal: disconnect.signal };
  };

  if (path === "/v1/health") {
    requireMethod("GET");
    return { name: "plainsight", version: VERSION };
  }
  if (path === "/v1/approvals") return answerApproval(core, await readContext());
  if (path === "/v1/acp") return answerAcp(core, await readContext({ exactNumbers: true }));
  if (agent && findAgentManifest(agent))
    return answerHook(core, agent, await readContext({ exactNumbers: true }));
  throw new RequestError(
    "not-found",
    agent ? `There is no agent named ${agent}.` : "There is no such route.",
  );
}

function describeError(error: unknown): ErrorDescription {
  const { code, message } =
    error instanceof RequestError
      ? error
      : new RequestError("internal", "Plainsight could not show this request.");
  return { code, message: truncateDisplayText(redactLine(message), MAX_ERROR_LENGTH) };
}

function sendError(request: IncomingMessage, response: ServerResponse, error: ErrorDescription): void {
  if (!request.complete) {
    const lingerTimer = setTimeout(() => request.socket.destroy(), LINGER_MS);
    request.once("close", () => clearTimeout(lingerTimer));
    request.resume();
  }
  sendJson(response, HTTP_STATUS[error.code], { error } satisfies ErrorReply);
}

function sendJson(response: ServerResponse, status: number, reply: unknown): void {
  const body = reply === undefined ? "" : JSON.stringify(reply);
  response.writeHead(status, {
    "content-type": "application/json",
    "content-length": Buffer.byteLength(body),
  });
  response.end(body);
}
