// The options that both Slack libraries share, and the mapping of their errors to `ChatError`.
import {
  LogLevel,
  WebAPIHTTPError,
  WebAPIPlatformError,
  WebAPIRateLimitedError,
  WebAPIRequestError,
  type Logger,
  type WebClientOptions,
} from "@slack/web-api";
import { ChatError } from "./platform.ts";

export const REQUEST_TIMEOUT_MS = 10_000;

const INVALID_TOKEN_CODES = new Set([
  "account_inactive",
  "invalid_auth",
  "not_allowed_token_type",
  "not_authed",
  "token_expired",
  "token_revoked",
]);
const TEMPORARY_CODES = new Set([
  "accesslimited",
  "fatal_error",
  "internal_error",
  "org_login_required",
  "request_timeout",
  "service_unavailable",
  "team_added_to_org",
  "update_failed",
]);
const RATE_LIMIT_CODES = new Set(["rate_limited", "ratelimited"]);

function discardLogEntry(): void {}

/** The libraries' log entries contain message text and socket URLs. */
export const SILENT_LOGGER: Logger = {
  debug: discardLogEntry,
  info: discardLogEntry,
  warn: discardLogEntry,
  error: discardLogEntry,
  setLevel: discardLogEntry,
  setName: discardLogEntry,
  getLevel: () => LogLevel.ERROR,
};

export function createClientOptions(apiUrl: string | undefined): WebClientOptions {
  return {
    slackApiUrl: apiUrl,
    logger: SILENT_LOGGER,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    timeout: REQUEST_TIMEOUT_MS,
  };
}

export function createScopeError(tokenType: "bot" | "app", scope: string): ChatError {
  const remedy =
    tokenType === "bot" ? "add it, reinstall the app and connect again" : "generate one that has it";
  return new ChatError("unauthorized", `The Slack ${tokenType} token lacks the scope ${scope}: ${remedy}.`);
}

function createRateLimitError(retryAfterSeconds: number): ChatError {
  return new ChatError("temporary", "Slack's rate limit was reached.", retryAfterSeconds * 1000);
}

/** Never copies `error.message`, which can contain a token or a response body. */
export function convertError(error: unknown, tokenType: "bot" | "app"): ChatError {
  if (error instanceof ChatError) return error;
  if (error instanceof WebAPIRateLimitedError) return createRateLimitError(error.retryAfter);
  if (error instanceof WebAPIHTTPError) {
    return new ChatError("temporary", `Slack answered with HTTP status ${error.statusCode}.`);
  }
  if (error instanceof WebAPIRequestError) {
    const cause =
      error.original.name === "TimeoutError" ? "the request timed out" : "check the network connection";
    return new ChatError("temporary", `Slack cannot be reached: ${cause}.`);
  }
  // For a response that is not JSON, such as a captive portal's, the library puts the whole body in `data.error`.
  if (!(error instanceof WebAPIPlatformError) || !/^[a-z_]{1,64}$/.test(error.data.error ?? "")) {
    return new ChatError("temporary", "Slack's response was not valid.");
  }
  const code = error.data.error;
  if (RATE_LIMIT_CODES.has(code)) return createRateLimitError(error.data.response_metadata?.retryAfter ?? 1);
  if (INVALID_TOKEN_CODES.has(code)) {
    return new ChatError(
      "unauthorized",
      `The Slack ${tokenType} token is invalid or has been revoked (${code}).`,
    );
  }
  if (code === "missing_scope") {
    return createScopeError(
      tokenType,
      tokenType === "app" ? "connections:write" : "chat:write or users:read",
    );
  }
  return new ChatError(
    TEMPORARY_CODES.has(code) ? "temporary" : "rejected",
    `Slack refused the request (${code}).`,
  );
}
