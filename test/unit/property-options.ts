/** Options for fast-check. `npm run stress` sets FUZZ_SECONDS, which trades the fixed seed for a long search. */
export function getPropertyTestOptions(numRuns: number) {
  const seconds = Number(process.env.FUZZ_SECONDS);
  return seconds ? { numRuns: 1e9, interruptAfterTimeLimit: seconds * 1000 } : { numRuns, seed: 20_270_105 };
}
