import { execFile } from "node:child_process";
import { shell } from "electron";

const SAMPLE_RATE = 22_050;
const TONE_FREQUENCIES_HZ = [660, 880];
const TONE_SAMPLE_COUNT = 3300;
const AMPLITUDE = 6000;
const PLAYER_TIMEOUT_MS = 3000;
/** Each reads mono, signed 16-bit samples on standard input. Most Linux desktops mute the system bell. */
const LINUX_PLAYERS = [
  ["paplay", "--raw", "--format=s16le", `--rate=${SAMPLE_RATE}`, "--channels=1"],
  ["aplay", "-q", "-t", "raw", "-f", "S16_LE", "-r", String(SAMPLE_RATE), "-c", "1"],
] as const;

/** Plays two short tones on Linux, and otherwise, or if no player works, the system's alert sound. */
export async function playSound(): Promise<void> {
  for (const [program, ...args] of process.platform === "linux" ? LINUX_PLAYERS : []) {
    const isPlayed = await new Promise((resolve) => {
      const player = execFile(program, args, { timeout: PLAYER_TIMEOUT_MS }, (error) => resolve(!error));
      player.stdin?.on("error", () => {}).end(synthesizeTones());
    });
    if (isPlayed) return;
  }
  shell.beep();
}

function synthesizeTones(): Buffer {
  const samples = Int16Array.from({ length: TONE_FREQUENCIES_HZ.length * TONE_SAMPLE_COUNT }, (_, index) => {
    const frequency = TONE_FREQUENCIES_HZ[Math.floor(index / TONE_SAMPLE_COUNT)]!;
    const offset = index % TONE_SAMPLE_COUNT;
    const envelope = (1 - offset / TONE_SAMPLE_COUNT) ** 2;
    return AMPLITUDE * envelope * Math.sin((2 * Math.PI * frequency * offset) / SAMPLE_RATE);
  });
  return Buffer.from(samples.buffer);
}
