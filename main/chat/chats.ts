import { EventEmitter } from "node:events";
import { existsSync } from "node:fs";
import { formatDisplayText, toDisplayText } from "../../app/display/display-text.ts";
import { getChatRecordPath } from "../../app/platform/locations.ts";
import type { Problem } from "../../app/protocol/bridge.ts";
import { CHAT_PLATFORM_IDS, CHAT_PLATFORMS, type ChatView } from "../../app/protocol/chat.ts";
import type { Core } from "../core/core.ts";
import type { ChatService } from "./chat-service.ts";

/** Loads `ChatService` on first use, so that an app with no chat pays nothing for it. */
export class Chats extends EventEmitter<{ changed: [] }> {
  readonly #core: Core;
  #service: ChatService | undefined;

  constructor(core: Core) {
    super();
    this.#core = core;
  }

  async loadService(): Promise<ChatService> {
    const { ChatService: Service } = await import("./chat-service.ts");
    this.#service ??= new Service(this.#core).on("changed", () => this.emit("changed"));
    return this.#service;
  }

  /** Call once the app is ready. */
  async restoreChats(): Promise<void> {
    for (const platform of CHAT_PLATFORM_IDS)
      if (existsSync(getChatRecordPath(platform))) await (await this.loadService()).restoreChat(platform);
  }

  async stopChats(): Promise<void> {
    await this.#service?.stopChats();
  }

  listViews(): ChatView[] {
    return this.#service?.listViews() ?? [];
  }

  /** The problems of a chat that is being paired are shown in its dialog instead. */
  listProblems(): Problem[] {
    return this.listViews().flatMap(({ platform, state, problem }) => {
      if (!problem || state !== "paired") return [];
      const name = toDisplayText(CHAT_PLATFORMS[platform].name);
      return { message: problem.includes(name) ? problem : formatDisplayText`${name}: ${problem}` };
    });
  }
}
