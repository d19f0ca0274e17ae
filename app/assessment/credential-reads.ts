import { isCredentialPath } from "../analysis/paths/credential-files.ts";
import { findAllStorageMasks, listRepeatableValues } from "../inspect/storage.ts";
import { getFileFormat } from "../languages/formats/formats.ts";
import type { Disk } from "../workspace/disk.ts";

const WORD = /[\p{L}\p{N}]{2,}/gu;
/** A value without its name and quotes, and a part of one that can stand alone, as the host of a URL does. */
const VALUE_PATTERNS = [/(?<=[=:]\s{0,8}["']?)[^\s"']+/g, /[\p{L}\p{N}._-]+/gu];
const DECODER = new TextDecoder();

/** Observes the reads of one request, to tell which of its texts came from a credential file. */
export class CredentialReads {
  /** Reads through this disk are observed. */
  readonly disk: Disk;
  /** Maps each path with an ordinary name to the credential file that its links lead to. */
  readonly links = new Map<string, string>();
  /** The text of each credential file that was read, by its real path. */
  readonly #credentialTexts = new Map<string, string>();
  /** The real paths that a link with a credential file's name leads to. */
  readonly #linkedPaths = new Set<string>();
  readonly #secretValues = new Map<string, string[]>();
  readonly #otherFiles = new Map<string, Uint8Array | undefined>();
  readonly #publicWords = new Set<string>();

  constructor(disk: Disk) {
    this.disk = {
      ...disk,
      resolvePath: (path) => this.#recordLink(path, disk.resolvePath(path)),
      traceLinks: (path) => {
        const trace = disk.traceLinks(path);
        this.#recordLink(path, trace?.realPath);
        return trace;
      },
      readFile: (path, maxBytes) => {
        const result = disk.readFile(path, maxBytes);
        if (result.status !== "read") return result;
        const realPath = this.disk.resolvePath(path) ?? path;
        if (this.isCredentialFile(realPath))
          this.#credentialTexts.set(realPath, DECODER.decode(result.bytes));
        else if (!this.#otherFiles.has(realPath)) this.#otherFiles.set(realPath, result.bytes);
        return result;
      },
    };
  }

  isCredentialFile(realPath: string): boolean {
    return this.#linkedPaths.has(realPath) || isCredentialPath(realPath);
  }

  /** Lists the values that a card masks: those with a secret's name or shape. */
  listSecretValues(): string[] {
    for (const [path, text] of this.#credentialTexts) {
      if (this.#secretValues.has(path)) continue;
      const format = { ...getFileFormat(path, "whole"), isCredentialFile: true };
      this.#secretValues.set(path, listRepeatableValues(text, findAllStorageMasks(text, [], [], { format })));
    }
    return [...this.#secretValues.values()].flat();
  }

  /** Lists the texts in the credential files that no other source has. `requestWords` is a result of `collectWords`. */
  listPrivateValues(requestWords: ReadonlySet<string>): string[] {
    const values = [...this.#credentialTexts.values()].flatMap((text) =>
      VALUE_PATTERNS.flatMap((pattern) => text.match(pattern) ?? []),
    );
    return [...new Set(values)].filter((value) => this.mayHoldValues(value, requestWords));
  }

  /** Whether `text` may derive from a credential file: one was read, and `text` has a word that no other source has. */
  mayHoldValues(text: string, requestWords: ReadonlySet<string>): boolean {
    if (this.#credentialTexts.size === 0) return false;
    for (const [path, bytes] of this.#otherFiles) {
      for (const word of bytes ? collectWords(DECODER.decode(bytes)) : []) this.#publicWords.add(word);
      this.#otherFiles.set(path, undefined);
    }
    return [...collectWords(text)].some((word) => !requestWords.has(word) && !this.#publicWords.has(word));
  }

  #recordLink(path: string, realPath: string | undefined): string | undefined {
    if (realPath === undefined || realPath === path) return realPath;
    if (isCredentialPath(path)) this.#linkedPaths.add(realPath);
    else if (isCredentialPath(realPath)) this.links.set(path, realPath);
    return realPath;
  }
}

/** Returns the words of `text`, in lower case. */
export function collectWords(text: string): Set<string> {
  return new Set(text.toLowerCase().match(WORD));
}
