import { ipcMain } from "electron";
import { formatDisplayText, toDisplayText } from "../../app/display/display-text.ts";
import { redactLine } from "../../app/display/redact.ts";
import type { ActionName, ActionResults, Result } from "../../app/protocol/bridge.ts";
import { type ActionInputs, actionInputSchemas } from "../../app/protocol/bridge-inputs.ts";
import { redactError, type ScopedLogger } from "../support/logger.ts";
import type { AppWindow } from "./window.ts";

export type Actions = {
  [Name in ActionName]: (input: ActionInputs[Name]) => ActionResults[Name] | Promise<ActionResults[Name]>;
};

/** Registers one IPC handler for each action. Each validates the sender and the input. */
export function registerActionHandlers(window: AppWindow, logger: ScopedLogger, actions: Actions): void {
  for (const name of Object.keys(actionInputSchemas) as ActionName[]) {
    ipcMain.handle(name, async (event, input: unknown) => {
      if (!window.isSender(event)) throw new Error(`Invalid sender for IPC action ${name}`);
      const parsed = actionInputSchemas[name].safeParse(input);
      if (!parsed.success)
        throw new Error(
          `Invalid input for IPC action ${name}: ${redactLine(parsed.error.issues[0]!.path.join("."))}`,
        );
      try {
        return await (actions[name] as (input: unknown) => unknown)(parsed.data);
      } catch (error) {
        logger.error(formatDisplayText`IPC action ${toDisplayText(name)} failed: ${redactError(error)}`);
        throw new Error(redactLine((error as Error).message));
      }
    });
  }
}

/** Returns the value of `operation`, or its error message as display text, since that may quote a caller or a file. */
export async function captureResult<Value>(operation: () => Value | Promise<Value>): Promise<Result<Value>> {
  try {
    return { value: await operation() };
  } catch (error) {
    return { error: redactLine((error as Error).message) };
  }
}
