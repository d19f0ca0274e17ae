const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;

/** The durations from which each larger unit is used. */
export interface UnitThresholds {
  hoursFromMs: number;
  daysFromMs: number;
}

const WINDOW_THRESHOLDS: UnitThresholds = { hoursFromMs: HOUR_MS, daysFromMs: 2 * DAY_MS };
/** For the tray and notifications. */
export const DESKTOP_THRESHOLDS: UnitThresholds = { hoursFromMs: 2 * HOUR_MS, daysFromMs: Infinity };

/** Formats `durationMs` in one unit, rounded down. */
export function formatDuration(durationMs: number, { hoursFromMs, daysFromMs } = WINDOW_THRESHOLDS): string {
  if (durationMs < MINUTE_MS) return `${Math.floor(durationMs / 1000)} s`;
  if (durationMs < hoursFromMs) return `${Math.floor(durationMs / MINUTE_MS)} min`;
  if (durationMs < daysFromMs) return `${Math.floor(durationMs / HOUR_MS)} h`;
  return `${Math.floor(durationMs / DAY_MS)} d`;
}

export function formatAge(ageMs: number, thresholds?: UnitThresholds): string {
  return ageMs < MINUTE_MS ? "now" : formatDuration(ageMs, thresholds);
}
