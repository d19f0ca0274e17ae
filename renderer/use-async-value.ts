import { useEffect, useState } from "react";

/** Returns the latest result of `load`, and reloads when `version` changes. Stale results are discarded. */
export function useAsyncValue<Value>(load: () => Promise<Value>, version: unknown): Value | undefined {
  const [value, setValue] = useState<Value>();
  useEffect(() => {
    let isCurrent = true;
    // Ignore a rejection: the main process reports store failures in `status.problems`.
    load().then(
      (loaded) => isCurrent && setValue(loaded),
      () => {},
    );
    return () => {
      isCurrent = false;
    };
  }, [load, version]);
  return value;
}
