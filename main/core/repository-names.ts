import { EventEmitter } from "node:events";
import { isAbsolute } from "node:path";
import type { DisplayText } from "../../app/display/display-text.ts";
import { BoundedMap } from "../../app/text/bounded-map.ts";
import { formatLabel } from "../../app/view/labels.ts";
import { readRepositoryName } from "../../app/workspace/repository-name.ts";
import { createThrottle } from "../support/delay.ts";

export interface RepositoryLabel {
  project: DisplayText;
  branch?: DisplayText;
}

const MAX_CACHE_SIZE = 500;
/** A known directory is read again only after this delay, so that the request that prompts it is answered first. */
const REFRESH_DELAY_MS = 150;
const MAX_DIRECTORY_LENGTH = 4096;

/** A cache of the repository and branch of local directories. Emits `changed` with a directory whose label is new. */
export class RepositoryNames extends EventEmitter<{ changed: [string] }> {
  readonly #home: string;
  readonly #labels = new BoundedMap<string, RepositoryLabel | undefined>(MAX_CACHE_SIZE);
  /** The directories to read. They are read in turn, so that a stalled file system blocks only one I/O thread. */
  readonly #staleDirectories = new Set<string>();
  readonly #scheduleRead = createThrottle(() => void this.#readStaleDirectories(), REFRESH_DELAY_MS);
  #isReading = false;

  constructor(home: string) {
    super();
    this.#home = home;
  }

  getLabel(directory: string | undefined): RepositoryLabel | undefined {
    return directory === undefined ? undefined : this.#labels.get(directory);
  }

  refreshLabel(directory: string | undefined): void {
    if (!directory || !isAbsolute(directory) || directory.length > MAX_DIRECTORY_LENGTH) return;
    if (this.#staleDirectories.size < MAX_CACHE_SIZE) this.#staleDirectories.add(directory);
    if (this.#labels.has(directory)) this.#scheduleRead();
    else void this.#readStaleDirectories();
  }

  async #readStaleDirectories(): Promise<void> {
    if (this.#isReading) return;
    this.#isReading = true;
    for (const directory of this.#staleDirectories) {
      this.#staleDirectories.delete(directory);
      const name = await readRepositoryName(directory, this.#home);
      const label = name && {
        project: formatLabel(name.repository),
        branch: name.branch === undefined ? undefined : formatLabel(name.branch),
      };
      const isChanged = JSON.stringify(label) !== JSON.stringify(this.#labels.get(directory));
      this.#labels.set(directory, label);
      if (isChanged) this.emit("changed", directory);
    }
    this.#isReading = false;
  }
}
