import type { ProgramSpec } from "../program-spec.ts";

/** Programs that run a command repeatedly, in parallel, in a terminal or on another device. */
export const listTaskWrappers = (): ProgramSpec[] => [
  {
    names: ["xargs", "gxargs"],
    valueOptions: [
      "-a",
      "-d",
      "-E",
      "-L",
      "-n",
      "-P",
      "-s",
      "--arg-file",
      "--delimiter",
      "--max-args",
      "--max-procs",
      "--max-chars",
    ],
    wraps: { operands: "command", placeholderOptions: ["-I", "-J"] },
    examples: { "ls | xargs -n 1 rm": "delete-recursive", "ls | xargs wc -l": "none" },
  },
  {
    names: ["parallel"],
    valueOptions: ["-j", "-n", "-N", "-S", "-a", "--jobs", "--colsep"],
    wraps: { operands: "script", placeholderOptions: ["-I"], startsShell: true, itemSeparator: ":::" },
    examples: { "ls | parallel -j 2 rm": "delete-recursive" },
  },
  {
    names: ["watch"],
    valueOptions: ["-n", "--interval"],
    wraps: { operands: "script" },
    examples: { "watch -n 1 'ls; reboot'": "shutdown" },
  },
  {
    names: ["watchexec"],
    valueOptions: ["-e", "-w", "-i", "-f", "-d", "--exts", "--watch", "--ignore", "--filter"],
    wraps: { operands: "script" },
    examples: { "watchexec -e ts npm publish": "publish" },
  },
  {
    names: ["nodemon"],
    wraps: { operands: "data", scriptOptions: ["-x", "--exec"] },
    examples: { "nodemon --exec reboot": "shutdown", "nodemon server.js": "none" },
  },
  {
    names: ["concurrently"],
    valueOptions: ["-n", "-c", "-p", "-m", "-s", "--names", "--prefix", "--success"],
    wraps: { operands: "scripts" },
    examples: { "concurrently 'npm test' 'npm publish'": "publish" },
  },
  {
    names: ["hyperfine"],
    valueOptions: [
      "-w",
      "-r",
      "-m",
      "-M",
      "-n",
      "-S",
      "--warmup",
      "--runs",
      "--export-json",
      "--export-csv",
      "--export-markdown",
    ],
    wraps: { operands: "scripts", scriptOptions: ["-p", "-s", "-c", "--prepare", "--setup", "--cleanup"] },
    examples: { "hyperfine --prepare reboot ls": "shutdown" },
  },
  {
    names: ["script", "nix-shell"],
    wraps: { operands: "data", scriptOptions: ["-c", "--command", "--run"] },
    examples: { "nix-shell --run reboot": "shutdown" },
  },
  {
    names: ["screen"],
    valueOptions: ["-S", "-c", "-p", "-t"],
    wraps: { operands: "command", nonExecutingOptions: ["-r", "-x", "-l", "-X", "-R"] },
    examples: { "screen -dmS job reboot": "shutdown", "screen -r reboot": "none" },
  },
  {
    names: ["tmux"],
    valueOptions: ["-L", "-S", "-f"],
    optionsPrecedeSubcommand: true,
    subcommands: [
      {
        names: ["new", "new-session", "new-window", "split-window", "run-shell"],
        valueOptions: ["-s", "-n", "-c", "-t", "-x", "-y", "-e"],
        wraps: { operands: "script" },
      },
      { names: ["send-keys"], valueOptions: ["-t"], wraps: { operands: "first-is-script" } },
    ],
    examples: { "tmux -L work send-keys -t 0 reboot Enter": "shutdown", "tmux ls": "none" },
  },
  {
    names: ["vagrant"],
    subcommands: [
      {
        names: ["ssh"],
        behaviors: { "runs-in-other-file-system": true },
        wraps: { operands: "data", scriptOptions: ["-c", "--command"] },
      },
    ],
    risks: [{ finding: "destructive-verb", verbs: ["destroy", "snapshot delete"] }],
    examples: { "vagrant ssh -c reboot": "shutdown", "vagrant destroy -f": "destructive-verb" },
  },
  {
    names: ["adb"],
    valueOptions: ["-s", "-t"],
    optionsPrecedeSubcommand: true,
    subcommands: [
      { names: ["shell"], wraps: { operands: "script", startsShell: true, contactsRemoteHost: true } },
    ],
    risks: [
      { finding: "wipes-device-data", verbs: ["uninstall"], withoutOption: ["-k"] },
      { finding: "wipes-device-data", arguments: ["*MASTER_CLEAR*", "*FACTORY_RESET*"] },
    ],
    examples: { "adb -s phone shell reboot": "shutdown", "adb -d uninstall com.example": "device-data" },
  },
];
