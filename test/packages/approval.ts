import { spawnSync } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { expect } from "@playwright/test";
import { xdotool } from "../e2e/desktop.ts";
import type { User } from "./user.ts";

/** A zero-width space, a byte that is not UTF-8, padding and a carriage return. */
const DECEPTIVE = Buffer.from(`echo a\xe2\x80\x8bb \xff${" ".repeat(300)}c\r\n`, "latin1");
/** Far past the size at which the app hands a request to a worker thread. */
const LARGE = Buffer.from(
  Array.from({ length: 1000 }, (_, line) => `echo line ${line} of a long script that only prints\n`).join(""),
);

/** Allow is the last button of the footer. */
const ALLOW_FROM_CORNER = { x: 60, y: 28 };
const CLICK_INTERVAL_MS = 700;

/** Starts the app with `plainsight`, and has a small and a large request allowed with the real pointer. */
export async function expectApprovals(user: User, plainsight: string[]) {
  expect(await user.exec(plainsight)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("Plainsight is running"),
  });
  for (const command of [DECEPTIVE, LARGE]) {
    const asked = user.exec([...plainsight, "ask", "--timeout", "30"], command);
    const hasEnded = (timeoutMs: number) =>
      Promise.race([asked.then(() => true), setTimeout(timeoutMs, false)]);
    expect(await hasEnded(2000), "The request waits for a person.").toBe(false);
    // A first click may only focus the window, and Allow is enabled only after the allow delay.
    do clickAllow(user.appPid);
    while (!(await hasEnded(CLICK_INTERVAL_MS)));
    const { status, stderr, bytes } = await asked;
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    expect(bytes.equals(command), "The same bytes come back.").toBe(true);
  }
}

/** A package's fuses keep Playwright out of the page, so this goes by the window's size. */
function clickAllow(pid: number) {
  const search = ["search", "--all", "--onlyvisible", "--pid", `${pid}`, "--name", "^Plainsight$"];
  const { stdout } = spawnSync("xdotool", [...search, "getwindowgeometry"], { encoding: "utf8" });
  const [, id, width, height] = /Window (\d+)[^]*Geometry: (\d+)x(\d+)/.exec(stdout) ?? [];
  if (!id) return;
  const x = Number(width) - ALLOW_FROM_CORNER.x;
  const y = Number(height) - ALLOW_FROM_CORNER.y;
  xdotool("mousemove", "--window", id, x, y, "click", 1, "key", "End");
}
