import { toSource } from "../../display/source.ts";

const SOURCE_NAME =
  /(?:\.(?:\w{0,2}sh|ps1|bat|cmd|[cm]?[jt]sx?|py|rb|pl|php|lua|go|rs|java|kt|swift|cs|[ch](?:pp|xx)?|cc|sql|html?|css|vue|json|ya?ml|toml|xml|ini|conf|env|md|txt)|rc|profile|Makefile|Dockerfile)$/i;
const SAMPLE_BYTES = 64 * 1024;
const NOT_TEXT = /[\0-\x08\x0e-\x1f\udc80-\udcff]/gu;

/** A NUL alone proves nothing: a script with one still runs, and could use it to evade a scan. */
export function isBinary(name: string, bytes: Buffer): boolean {
  if (SOURCE_NAME.test(name) || bytes.subarray(0, 2).toString() === "#!" || !bytes.includes(0)) return false;
  const { text } = toSource(bytes.subarray(0, SAMPLE_BYTES));
  const nonTextCount = text.match(NOT_TEXT)?.length ?? 0;
  return nonTextCount >= 8 && nonTextCount > text.length / 10;
}
