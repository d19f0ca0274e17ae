import { test as base } from "@playwright/test";
import { startVirtualDesktop } from "../../build/virtual-desktop.mjs";

interface WorkerFixtures {
  /** Set by a configuration whose runner has already started a virtual desktop. */
  inheritsDesktop: boolean;
  virtualDesktop: void;
}

/** Gives each worker process a desktop of its own, since a desktop has one keyboard focus and one pointer. */
export const test = base.extend<object, WorkerFixtures>({
  inheritsDesktop: [false, { scope: "worker", option: true }],
  virtualDesktop: [
    async ({ inheritsDesktop }, use) => {
      if (!inheritsDesktop) await startVirtualDesktop();
      await use();
    },
    { scope: "worker", auto: true },
  ],
});
