import { useEffect, useMemo, useState } from "react";
import type { AllowDelayMs } from "../../app/protocol/bridge.ts";
import { useAppStore } from "../state.ts";
import { useObstruction } from "./obstruction.ts";

const DELAY_MS: AllowDelayMs = 400;

/**
 * Returns a token once `content` has been displayed for `DELAY_MS` without an obstruction or a restart of the delay.
 * Each delay has its own token, so a press that began under an earlier one is ignored.
 */
export function useAllowDelay(content: unknown): object | undefined {
  const allowDelayGeneration = useAppStore((state) => state.allowDelayGeneration);
  const isObstructed = useObstruction() !== undefined;
  const token = useMemo(
    () => ({ content, allowDelayGeneration, isObstructed }),
    [content, allowDelayGeneration, isObstructed],
  );
  const [elapsedToken, setElapsedToken] = useState<object>();
  useEffect(() => {
    const timer = setTimeout(() => setElapsedToken(token), DELAY_MS);
    return () => clearTimeout(timer);
  }, [token]);
  return elapsedToken === token && !isObstructed ? token : undefined;
}
