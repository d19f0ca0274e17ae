// Keeps one Gateway session across connections. Discord resets a bot's token after 1,000 identifies in a day.
import { RequestMethod } from "@discordjs/rest";
import {
  CloseCodes,
  DefaultWebSocketManagerOptions,
  WebSocketShard,
  WebSocketShardDestroyRecovery,
  WebSocketShardEvents,
  type IContextFetchingStrategy,
  type SessionInfo,
  type WebSocketShardDestroyOptions,
} from "@discordjs/ws";
import {
  GatewayCloseCodes,
  GatewayDispatchEvents,
  GatewayIntentBits,
  Routes,
  type APIGatewayBotInfo,
  type GatewayDispatchPayload,
} from "discord-api-types/v10";
import { waitForDelay } from "../../support/delay.ts";
import { TOKEN_REFUSED_MESSAGE, UNREACHABLE_MESSAGE, type SendRequest } from "./discord-rest.ts";
import type { WebSocket } from "./discord-websocket.ts";
import { ChatError } from "./platform.ts";

const READY_TIMEOUT_MS = 15_000;
const RECONNECT_DELAY_MS = 250;
/** A connection that ends sooner doubles the reconnect delay. */
const STABLE_CONNECTION_MS = 30_000;
const MAX_UNSTABLE_CONNECTIONS = 5;
/** After this many consecutive failures, one attempt uses the main URL instead of the session's resume URL. */
const MAX_RESUME_URL_FAILURES = 3;
const MIN_IDENTIFY_INTERVAL_MS = 5000;
const MAX_IDENTIFIES_PER_HOUR = 10;
const HOUR_MS = 3_600_000;
/** Compared with Discord's own count, which includes earlier processes and other programs. */
const MIN_REMAINING_IDENTIFIES = 500;

const SESSION_ENDING_CODES: ReadonlySet<number | undefined> = new Set([
  GatewayCloseCodes.NotAuthenticated,
  GatewayCloseCodes.InvalidSeq,
  GatewayCloseCodes.SessionTimedOut,
]);
const CONFIGURATION_ERROR_CODES: ReadonlySet<number | undefined> = new Set([
  GatewayCloseCodes.InvalidShard,
  GatewayCloseCodes.ShardingRequired,
  GatewayCloseCodes.InvalidAPIVersion,
  GatewayCloseCodes.InvalidIntents,
  GatewayCloseCodes.DisallowedIntents,
]);

type DispatchHandler = (payload: GatewayDispatchPayload) => void;

interface Disconnection {
  closeCode: number | undefined;
  isSessionInvalid: boolean;
}

/** The base class reconnects every 500 ms without limit, and discards its session after a network error. */
class SingleConnectionShard extends WebSocketShard {
  readonly #disconnection = Promise.withResolvers<Disconnection>();
  #isDestroyed = false;

  connectUntilClosed(): Promise<Disconnection> {
    // Each error is followed by `destroy` with a close code.
    this.on(WebSocketShardEvents.Error, () => {});
    this.on(WebSocketShardEvents.Closed, (code) => void this.destroy({ code }));
    this.connect().catch(() => this.destroy());
    return this.#disconnection.promise;
  }

  override async destroy({ code, recover }: WebSocketShardDestroyOptions = {}): Promise<void> {
    if (this.#isDestroyed) return;
    this.#isDestroyed = true;
    // The base class leaves a connecting socket open, and waits 30 s for a dead one's close frame.
    (this["connection"] as WebSocket | null)?.terminate();
    await super.destroy({ code: CloseCodes.Resuming });
    // The base class passes this combination only for opcode 9, Invalid Session.
    const isInvalidated = code === undefined && recover === WebSocketShardDestroyRecovery.Reconnect;
    const isSessionInvalid = isInvalidated || SESSION_ENDING_CODES.has(code);
    this.#disconnection.resolve({ closeCode: code, isSessionInvalid });
  }
}

export class DiscordGateway {
  readonly #botToken: string;
  readonly #sendRequest: SendRequest;
  #gatewayInformation: APIGatewayBotInfo | undefined;
  #session: SessionInfo | null = null;
  #identifyTimes: number[] = [];
  #failureCount = 0;

  constructor(botToken: string, sendRequest: SendRequest) {
    this.#botToken = botToken;
    this.#sendRequest = sendRequest;
  }

  /** Reconnects after an established connection ends. Rejects with a `ChatError` once an attempt fails. */
  async receiveDispatches(onDispatch: DispatchHandler): Promise<never> {
    let unstableCount = 0;
    while (unstableCount < MAX_UNSTABLE_CONNECTIONS) {
      const startTime = performance.now();
      await this.#runConnection(onDispatch);
      unstableCount = performance.now() - startTime < STABLE_CONNECTION_MS ? unstableCount + 1 : 0;
      await waitForDelay(RECONNECT_DELAY_MS * 2 ** Math.max(0, unstableCount - 1));
    }
    throw new ChatError("temporary", "The connection to Discord keeps closing.", STABLE_CONNECTION_MS);
  }

  /** Resolves when the connection has ended in a way that calls for a new one. */
  async #runConnection(onDispatch: DispatchHandler): Promise<void> {
    if (!this.#session || !this.#gatewayInformation) this.#gatewayInformation = await this.#prepareIdentify();
    const shard = new SingleConnectionShard(this.#createStrategy(this.#gatewayInformation), 0);
    // The library has no timeout for a resume.
    const readyTimer = setTimeout(() => void shard.destroy(), READY_TIMEOUT_MS);
    let wasReady = false;
    shard.on(WebSocketShardEvents.Dispatch, (payload) => {
      if (payload.t === GatewayDispatchEvents.Ready || payload.t === GatewayDispatchEvents.Resumed) {
        wasReady = true;
        clearTimeout(readyTimer);
      }
      onDispatch(payload);
    });
    const { closeCode, isSessionInvalid } = await shard.connectUntilClosed();
    clearTimeout(readyTimer);

    this.#failureCount = wasReady ? 0 : this.#failureCount + 1;
    if (isSessionInvalid) this.#session = null;
    if (closeCode === GatewayCloseCodes.AuthenticationFailed)
      throw new ChatError("unauthorized", TOKEN_REFUSED_MESSAGE);
    if (CONFIGURATION_ERROR_CODES.has(closeCode))
      throw new ChatError("rejected", `Discord refused the bot's connection (close code ${closeCode}).`);
    if (!wasReady && !isSessionInvalid) throw new ChatError("temporary", UNREACHABLE_MESSAGE);
  }

  /** Fetches the Gateway's URL. Rejects if an identify would exceed a limit. */
  async #prepareIdentify(): Promise<APIGatewayBotInfo> {
    const message = "Connecting is paused to stay within Discord's limit on new sessions.";
    const now = performance.now();
    this.#identifyTimes = this.#identifyTimes.filter((time) => now - time < HOUR_MS);
    const earliestTime = Math.max(
      (this.#identifyTimes.at(-1) ?? -Infinity) + MIN_IDENTIFY_INTERVAL_MS,
      (this.#identifyTimes.at(-MAX_IDENTIFIES_PER_HOUR) ?? -Infinity) + HOUR_MS,
    );
    if (earliestTime > now) throw new ChatError("temporary", message, Math.ceil(earliestTime - now));

    const response = await this.#sendRequest({ method: RequestMethod.Get, fullRoute: Routes.gatewayBot() });
    const information = response as APIGatewayBotInfo | null;
    if (!information?.session_start_limit || !/^wss?:$/.test(URL.parse(information.url)?.protocol ?? ""))
      throw new ChatError("temporary", "Discord's response has no valid Gateway URL.");
    const { remaining, reset_after: resetAfterMs } = information.session_start_limit;
    if (remaining < MIN_REMAINING_IDENTIFIES) throw new ChatError("temporary", message, resetAfterMs);
    return information;
  }

  #createStrategy(gatewayInformation: APIGatewayBotInfo): IContextFetchingStrategy {
    const usesMainUrl = this.#failureCount % (MAX_RESUME_URL_FAILURES + 1) === MAX_RESUME_URL_FAILURES;
    return {
      options: {
        ...DefaultWebSocketManagerOptions,
        token: this.#botToken,
        // The content of a direct message needs no privileged intent.
        intents: GatewayIntentBits.DirectMessages,
        gatewayInformation,
        shardCount: 1,
        helloTimeout: null,
        readyTimeout: null,
      },
      retrieveSessionInfo: () =>
        this.#session && usesMainUrl
          ? { ...this.#session, resumeURL: gatewayInformation.url }
          : this.#session,
      // The shard passes null whenever it is destroyed. `#runConnection` decides when a session has ended.
      updateSessionInfo: (_shardId, session) => {
        if (session) this.#session = session;
      },
      waitForIdentify: async () => {
        this.#identifyTimes.push(performance.now());
      },
    };
  }
}
