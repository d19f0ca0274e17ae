// The launchers that change only how long, or with which priority or variables, a command runs.
import type { Launcher } from "../rule-spec.ts";

export const TIMEOUT_LAUNCHERS: Launcher[] = [
  { prefix: /^(?:(?:--foreground|--preserve-status|-k \d+[smh]?) )*\d+(?:\.\d+)?[smh]? / },
];
export const TIME_LAUNCHERS: Launcher[] = [{ prefix: /^(?:-p )?/ }];
export const NICE_LAUNCHERS: Launcher[] = [{ prefix: /^(?:-n ?\d{1,2} )?/ }];
export const ENV_LAUNCHERS: Launcher[] = [{ prefix: /^/, acceptsAssignments: true }];
