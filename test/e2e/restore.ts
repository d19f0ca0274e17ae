import type { Locator } from "@playwright/test";
import { type App, expect } from "./harness.ts";

/** Opens the preview of the newest History entry that has saved files and contains `entryText`. Returns its dialog. */
export async function openRestorePreview(app: App, entryText: string | RegExp = ""): Promise<Locator> {
  await app.electron.evaluate(({ app }) => app.emit("activate"));
  await app.waitForWindow();
  await app.navigateTo("History");
  const entries = app.page.locator(".items > li").filter({ hasText: entryText });
  await entries.getByRole("button", { name: "Restore all…" }).first().click();
  const dialog = app.page.getByRole("dialog");
  await expect(dialog.getByRole("status")).not.toContainText("Comparing", { timeout: 30_000 });
  return dialog;
}

/** Restores the files that start ticked in that entry's preview, and expects no failure. Returns their number. */
export async function restoreNewestEntry(app: App, entryText?: string | RegExp): Promise<number> {
  const dialog = await openRestorePreview(app, entryText);
  await dialog.getByRole("button", { name: "Restore files" }).click();
  const heading = dialog.getByRole("heading");
  await expect(heading).toHaveText(/^Restored [\d,]+ files?$/, { timeout: 60_000 });
  const restoredCount = Number((await heading.innerText()).replaceAll(/\D/g, ""));
  await dialog.getByRole("button", { name: "Close" }).click();
  return restoredCount;
}
