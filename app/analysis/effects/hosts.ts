import type { ShellWord } from "../graph/model.ts";
import { blankExpansions, sliceWord } from "../graph/shell-words.ts";

const SCHEME_PATTERN = /^(?:--?[\w-]+=)?[a-z][\w+.:-]{0,30}:\/\//i;

/** Returns the host of `word` if it has the form `scheme://user@host:port/path`. */
export function getUrlHost(word: ShellWord): ShellWord | undefined {
  if (!word.text.includes("://")) return undefined;
  const scheme = SCHEME_PATTERN.exec(blankExpansions(word))?.[0];
  return scheme && !/file:\/\/$|unix:\/\/$/i.test(scheme) ? sliceHost(word, scheme.length) : undefined;
}

/** Returns the host of `word`, which is a URL with an optional scheme, or `user@host`. */
export function getAddressHost(word: ShellWord): ShellWord | undefined {
  return SCHEME_PATTERN.test(blankExpansions(word)) ? getUrlHost(word) : sliceHost(word, 0);
}

/** Returns the host of `word` if it is a URL or `user@host:path`, or undefined for a local path. */
export function getRemotePathHost(word: ShellWord): ShellWord | undefined {
  const blankedText = blankExpansions(word);
  if (SCHEME_PATTERN.test(blankedText)) return getUrlHost(word);
  const prefixLength = /^[^/:[]*(?:\[[^\]]*\])?:/.exec(blankedText)?.[0].length;
  return prefixLength ? sliceHost(sliceWord(word, 0, prefixLength - 1), 0) : undefined;
}

function sliceHost(word: ShellWord, from: number): ShellWord | undefined {
  const authority = /^[^/?#\s]*/.exec(blankExpansions(word).slice(from))![0];
  const start = authority.lastIndexOf("@") + 1;
  const host = /^(?:\[[^\]]*\]|[^:]*)/.exec(authority.slice(start))![0];
  if (host === "" || /^(?:\.{1,2}|-|\{\})$/.test(host)) return undefined;
  return sliceWord(word, from + start, from + start + host.length);
}
