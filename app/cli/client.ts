import { type IncomingMessage, request } from "node:http";
import { connect } from "node:net";
import { getClientSocketPath } from "../platform/locations.ts";
import { checkSocketPath, SocketPathError } from "../platform/privacy.ts";
import type { ApprovalBody, ApprovalReply, ErrorReply } from "../protocol/socket-api.ts";
import { hasErrorCode, isSystemError, tryParseJson } from "../text/errors.ts";
import { ExitError, EXIT_NO_ANSWER, EXIT_USAGE } from "./exit.ts";

export interface Reply {
  status: number;
  body: string;
}

const HEALTH_TIMEOUT_MS = 2000;

/** Has no timeout. `fetch` would abort after 300 s without response headers. */
export function postToSocket(
  socket: string,
  path: string,
  body: string | Uint8Array,
  signal?: AbortSignal,
): Promise<Reply> {
  return sendRequest(socket, "POST", path, body, signal);
}

/** Whether `error` means that the socket is unusable, closed early, timed out or did not speak HTTP. */
export function isConnectionError(error: unknown): error is NodeJS.ErrnoException {
  return (
    error instanceof SocketPathError ||
    isSystemError(error) ||
    hasErrorCode(error, "ABORT_ERR", "ERR_STREAM_PREMATURE_CLOSE") ||
    (error instanceof Error && "rawPacket" in error)
  );
}

export async function isRunning(socket: string): Promise<boolean> {
  try {
    const { status } = await sendRequest(
      socket,
      "GET",
      "/v1/health",
      "",
      AbortSignal.timeout(HEALTH_TIMEOUT_MS),
    );
    return status === 200;
  } catch (error) {
    if (!isConnectionError(error)) throw error;
    return false;
  }
}

export async function requestApproval(body: ApprovalBody): Promise<ApprovalReply> {
  const socket = getClientSocketPath();
  const { status, body: text } = await postToSocket(socket, "/v1/approvals", JSON.stringify(body)).catch(
    (error: unknown) => {
      if (!isConnectionError(error)) throw error;
      throw new ExitError(EXIT_NO_ANSWER, describeConnectionError(error, socket));
    },
  );
  const reply = tryParseJson(text) as (ApprovalReply & Partial<ErrorReply>) | undefined;
  if (reply?.error)
    throw new ExitError(status === 400 || status === 413 ? EXIT_USAGE : EXIT_NO_ANSWER, reply.error.message);
  const isIntact = reply?.command === body.command && reply?.commandBase64 === body.commandBase64;
  if (status !== 200 || !reply?.decision || (reply.decision === "allow" && !isIntact)) {
    throw new ExitError(EXIT_NO_ANSWER, `Not allowed: what answered at ${socket} is not Plainsight.`);
  }
  return reply;
}

async function sendRequest(
  socketPath: string,
  method: string,
  path: string,
  body: string | Uint8Array,
  signal?: AbortSignal,
): Promise<Reply> {
  checkSocketPath(socketPath);
  const headers = { "content-type": "application/json" };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    // Bypasses `http.Agent`, which takes milliseconds to test whether "localhost" is an IPv6 address.
    request({ createConnection: () => connect(socketPath), method, path, headers, signal }, resolve)
      .on("error", reject)
      .end(body);
  });
  const chunks: Buffer[] = [];
  for await (const chunk of response) chunks.push(chunk as Buffer);
  return { status: response.statusCode!, body: Buffer.concat(chunks).toString() };
}

function describeConnectionError({ code, message }: NodeJS.ErrnoException, socket: string): string {
  if (code === "ENOENT" || code === "ECONNREFUSED") {
    return `Not allowed: Plainsight is not running at ${socket}. Start it with \`plainsight\`, or add --tty to answer in this terminal.`;
  }
  return `Not allowed: ${code === "ECONNRESET" || code === "EPIPE" ? "Plainsight stopped before anyone answered." : message}`;
}
