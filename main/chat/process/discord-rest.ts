// Discord's REST API, without the client's retries and waits, and with its errors mapped to `ChatError`.
import { DiscordAPIError, HTTPError, RateLimitError, REST, type InternalRequest } from "@discordjs/rest";
import { RESTJSONErrorCodes } from "discord-api-types/v10";
import { ChatError, type ChatPlatformOptions } from "./platform.ts";

const REQUEST_TIMEOUT_MS = 10_000;

export const TOKEN_REFUSED_MESSAGE = "The bot token is wrong or has been revoked.";
export const UNREACHABLE_MESSAGE = "Discord cannot be reached over the network.";

/** Resolves to the response's body. Rejects only with a `ChatError`. */
export type SendRequest = (request: InternalRequest) => Promise<unknown>;

/** Another Gateway session of the same bot responded to the interaction first. */
export class AlreadyAcknowledgedError extends ChatError {
  constructor() {
    super("rejected", "Another program is using this Discord bot, so give Plainsight a bot of its own.");
  }
}

export function createRequestSender({ botToken, apiUrl }: ChatPlatformOptions): SendRequest {
  const rest = new REST({
    ...(apiUrl === undefined ? {} : { api: apiUrl }),
    retries: 0,
    rejectOnRateLimit: () => true,
    timeout: REQUEST_TIMEOUT_MS,
    // The client does not read the body of a 429 or 5xx, which would keep the socket in use.
    async makeRequest(url, init) {
      const response = await fetch(url, init as RequestInit);
      const body = await response.arrayBuffer();
      return new Response(body.byteLength > 0 ? body : null, response);
    },
  });
  return async (request) => {
    // Unlike `timeout`, the signal includes the time spent in the route's queue.
    const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
    try {
      // The client discards its token after a 401.
      return await rest.setToken(botToken).request({ ...request, signal });
    } catch (error) {
      throw convertError(error, signal.aborted);
    }
  };
}

/** The original error is dropped, because its URL may contain an interaction token. */
function convertError(error: unknown, isTimedOut: boolean): ChatError {
  if (error instanceof RateLimitError) {
    const retryAfterMs = Math.ceil(Math.max(error.retryAfter, error.timeToReset));
    return new ChatError("temporary", "Discord's rate limit was reached.", retryAfterMs);
  }
  if (error instanceof DiscordAPIError) return convertApiError(error);
  if (error instanceof HTTPError)
    return new ChatError("temporary", `Discord had a server error (HTTP ${error.status}).`);
  return new ChatError("temporary", isTimedOut ? "Discord did not respond in time." : UNREACHABLE_MESSAGE);
}

function convertApiError({ status, code }: DiscordAPIError): ChatError {
  if (status === 401) return new ChatError("unauthorized", TOKEN_REFUSED_MESSAGE);
  switch (code) {
    case RESTJSONErrorCodes.InteractionHasAlreadyBeenAcknowledged:
      return new AlreadyAcknowledgedError();
    case RESTJSONErrorCodes.MissingAccess:
    case RESTJSONErrorCodes.CannotSendMessagesToThisUser:
    case RESTJSONErrorCodes.CannotSendMessagesToThisUserDueToHavingNoMutualGuilds:
      return new ChatError(
        "rejected",
        "Discord does not let the bot send you direct messages: unblock it, or add it to a server of yours that allows them.",
      );
    case RESTJSONErrorCodes.UnknownMessage:
      return new ChatError("rejected", "The Discord message has been deleted.");
    case RESTJSONErrorCodes.OpeningDirectMessagesTooFast:
      return new ChatError("temporary", "Discord's rate limit for direct messages was reached.");
    default:
      // A response without one of Discord's error codes comes from a proxy or from its CDN.
      return typeof code === "number"
        ? new ChatError("rejected", `Discord refused the request (HTTP ${status}, error ${code}).`)
        : new ChatError("temporary", `The request to Discord was blocked (HTTP ${status}).`);
  }
}
