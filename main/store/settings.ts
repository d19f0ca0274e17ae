import { EventEmitter } from "node:events";
import { existsSync, lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { parse, type ParseError } from "jsonc-parser";
import writeFileAtomic from "write-file-atomic";
import { type DisplayText, toDisplayText, formatDisplayText } from "../../app/display/display-text.ts";
import { redactLine } from "../../app/display/redact.ts";
import { type Settings, settingsChangeSchema } from "../../app/protocol/bridge-inputs.ts";
import { InputError, isReadError, isSystemError, tryRead } from "../../app/text/errors.ts";

const DEFAULTS: Settings = {
  smartMode: false,
  paused: false,
  notificationOnly: false,
  notifyWhenFinished: true,
  sound: false,
  startAtLogin: false,
  shortcut: "Control+Alt+P",
  retentionDays: 90,
  recordUnaskedCalls: true,
  chatDelaySeconds: 30,
  theme: "system",
  snapshots: true,
  snapshotRetentionDays: 7,
  snapshotMaxMegabytes: 2048,
  snapshotExcludedProjects: [],
};

/** The user's settings, kept in `settings.json`. */
export class SettingsFile extends EventEmitter<{ changed: [Partial<Settings>] }> {
  readonly #file: string;
  current = DEFAULTS;
  problem: DisplayText | undefined;

  /** Set while the file is unreadable: the changes made since, which take precedence once it is readable. */
  #unmergedChanges: Partial<Settings> | undefined;

  constructor(dataDirectory: string) {
    super();
    this.#file = join(dataDirectory, "settings.json");
    try {
      if (isDanglingLink(this.#file)) throw new InputError("it is a link to a file that does not exist");
      if (existsSync(this.#file)) this.current = { ...DEFAULTS, ...readSettings(this.#file) };
    } catch (error) {
      if (!isReadError(error)) throw error;
      // The unreadable file may specify a longer retention than the default.
      this.current = { ...DEFAULTS, retentionDays: 0 };
      this.#unmergedChanges = {};
      const cause = redactLine(error.message);
      const effect = isDanglingLink(this.#file)
        ? toDisplayText("The link is left as it is.")
        : toDisplayText("Changing a setting replaces the file.");
      this.problem = formatDisplayText`settings.json cannot be read (${cause}). Defaults apply, and no history or saved file expires. ${effect}`;
    }
  }

  /** The file could not be read, so `current` may differ from what the user chose. */
  get isUnread(): boolean {
    return this.#unmergedChanges !== undefined;
  }

  applyChange(change: Partial<Settings>): void {
    const recovered = this.#readRecoveredFile();
    const applied = { ...recovered, ...change };
    this.current = { ...this.current, ...applied };
    this.#unmergedChanges &&= { ...this.#unmergedChanges, ...change };
    this.#saveFile();
    this.emit("changed", applied);
  }

  /** Rewrites a deleted file, without which the next start would apply the default retention period. */
  restoreFile(): void {
    const isCustomized = JSON.stringify(this.current) !== JSON.stringify(DEFAULTS);
    if (isCustomized && !existsSync(this.#file) && !isDanglingLink(this.#file)) this.applyChange({});
  }

  /** Returns the settings of a file that has become readable since the start, so that saving does not discard them. */
  #readRecoveredFile(): Partial<Settings> | undefined {
    return (
      this.#unmergedChanges && tryRead(() => ({ ...readSettings(this.#file), ...this.#unmergedChanges }))
    );
  }

  #saveFile(): void {
    if (isDanglingLink(this.#file)) {
      this.problem = toDisplayText(
        "Settings could not be saved: settings.json is a link to a file that does not exist. They apply until Plainsight quits.",
      );
      return;
    }
    try {
      writeFileAtomic.sync(this.#file, `${JSON.stringify(this.current, null, 2)}\n`, { mode: 0o600 });
      this.#unmergedChanges = undefined;
      this.problem = undefined;
    } catch (error) {
      if (!isSystemError(error)) throw error;
      this.problem = toDisplayText("Settings could not be saved. They apply until Plainsight quits.");
    }
  }
}

function isDanglingLink(file: string): boolean {
  return !existsSync(file) && tryRead(() => lstatSync(file).isSymbolicLink()) === true;
}

function readSettings(file: string): Partial<Settings> {
  const errors: ParseError[] = [];
  const text = legacyHookDecode(readFileSync(file));
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0])
    throw new InputError(`line ${text.slice(0, errors[0].offset).split("\n").length} is not JSON`);
  if (value === undefined) throw new InputError("it is empty, or holds only comments");
  const { data, error } = settingsChangeSchema.safeParse(value);
  if (data) return data;
  const [issue] = error.issues;
  throw new InputError(
    issue?.code === "unrecognized_keys"
      ? `there is no setting ${issue.keys[0]}`
      : `${String(issue?.path[0] ?? "the file")} has a wrong value`,
  );
}
