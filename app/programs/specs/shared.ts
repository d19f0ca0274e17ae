import type { Condition } from "../program-spec.ts";

export const DRY_RUN_OPTIONS = ["-n", "--dry-run"];

export const DECODING_OPTIONS: Condition = {
  withOption: ["-d", "-D", "--decode", "--decompress", "--uncompress", "--decrypt", "--dearmor"],
};

/** A file that is named twice is the input and the output, as in `sort -o FILE FILE`. */
export const NOT_IN_PLACE: Condition = {
  test: ({ args }) => {
    const names = args.filter((text) => !/^-|^[\d,x%]*$/.test(text));
    return new Set(names).size === names.length;
  },
};

export const TEST_FILTER_OPTIONS = ["-t", "-g", "--testNamePattern", "--grep"];

export function acceptAnyText(): boolean {
  return true;
}

export function rejectAnyText(): boolean {
  return false;
}

export function isProgramName(text: string): boolean {
  return /^[\w.+-]+$/.test(text);
}
