import { createHash } from "node:crypto";
import { BoundedMap } from "../../text/bounded-map.ts";

const MAX_PATCH_COUNT = 1024;

/**
 * The directory of each pending patch. Codex's `PermissionRequest` carries the session's directory, and only the
 * `PreToolUse` event before it carries the directory that the patch is applied in. The two share no call id.
 */
export class PatchDirectories {
  readonly #pending = new BoundedMap<string, { directory: string | undefined; count: number }>(
    MAX_PATCH_COUNT,
  );

  /** `identity` holds the values that both events share. An undefined `directory` is not on this machine. */
  add(identity: unknown, directory: string | undefined): void {
    const key = hashIdentity(identity);
    const earlier = this.#pending.get(key) ?? { directory, count: 0 };
    // Identical patches that are pending for different directories cannot be told apart.
    const isUnambiguous = earlier.directory === directory;
    this.#pending.set(key, { directory: isUnambiguous ? directory : undefined, count: earlier.count + 1 });
  }

  /** Removes one pending patch. Returns its directory, or undefined if that is unknown or ambiguous. */
  take(identity: unknown): string | undefined {
    const key = hashIdentity(identity);
    const entry = this.#pending.get(key);
    if (!entry) return undefined;
    entry.count -= 1;
    if (entry.count === 0) this.#pending.delete(key);
    return entry.directory;
  }
}

function hashIdentity(identity: unknown): string {
  return createHash("sha256").update(JSON.stringify(identity)).digest("base64");
}
