import type { ProgramSpec } from "../program-spec.ts";
import { SUPPLIED_OPERAND } from "../conditions.ts";

const POWER_VERBS = ["reboot", "poweroff", "halt", "kexec", "suspend", "hibernate", "suspend-then-hibernate"];

export const listSystemPrograms = (): ProgramSpec[] => [
  {
    names: ["mkfs", "mke2fs", "mkswap", "mkdosfs", "newfs", "blkdiscard", "lvremove", "vgremove", "pvremove"],
    acceptsNameSuffix: true,
    risks: [{ finding: "erases-disk" }],
    examples: { "mkfs.ext4 /dev/sdb1": "disk", "mkfs --help": "none" },
  },
  {
    names: ["fdisk", "sfdisk", "cfdisk", "gdisk", "sgdisk", "parted"],
    risks: [{ finding: "erases-disk", withoutOption: ["-l", "--list", "-p", "--print", "-d", "--dump"] }],
    examples: { "fdisk /dev/sdb": "disk", "fdisk -l": "none" },
  },
  {
    names: ["wipefs"],
    risks: [{ finding: "erases-disk", withOption: ["-a", "--all", "-o"] }],
    examples: { "wipefs -a /dev/sdb": "disk", "wipefs /dev/sdb": "none" },
  },
  {
    names: ["diskutil"],
    risks: [
      {
        finding: "erases-disk",
        ignoreCase: true,
        verbs: ["erase*", "partition*", "zero*", "random*", "secureErase", "reformat", "delete*"].flatMap(
          (verb) => [verb, `apfs ${verb}`],
        ),
      },
    ],
    examples: { "diskutil eraseDisk APFS a disk2": "disk", "diskutil list": "none" },
  },
  {
    names: ["cryptsetup"],
    risks: [{ finding: "erases-disk", verbs: ["luksFormat", "luksErase", "erase"] }],
    examples: { "cryptsetup --type luks2 luksFormat /dev/sdb": "disk", "cryptsetup status a": "none" },
  },
  {
    names: ["zfs", "zpool"],
    risks: [{ finding: "erases-disk", verbs: ["destroy"] }],
    examples: { "zpool destroy tank": "disk", "zfs list": "none" },
  },
  {
    names: [
      "useradd",
      "userdel",
      "usermod",
      "adduser",
      "deluser",
      "groupadd",
      "groupdel",
      "gpasswd",
      "passwd",
      "chsh",
      "visudo",
      "setcap",
    ],
    risks: [{ finding: "changes-accounts" }],
    secrets: [
      { label: "password", options: ["-p"] },
      { label: "password", input: true, trigger: /\| ?(?:sudo )?passwd\b|<</ },
    ],
    examples: {
      "echo SECRET | passwd --stdin ann": "masked",
      "usermod -aG sudo app": "privileges",
      "usermod --help": "none",
    },
  },
  {
    names: ["chpasswd"],
    risks: [{ finding: "changes-accounts" }],
    secrets: [{ label: "password", input: true, separator: ":" }],
    examples: { "echo ann:SECRET | chpasswd": "masked", "chpasswd < users.txt": "privileges" },
  },
  {
    names: ["shutdown", "reboot", "halt", "poweroff"],
    risks: [{ finding: "shuts-down" }],
    examples: { reboot: "shutdown", "reboot --help": "none" },
  },
  {
    names: ["init", "telinit"],
    risks: [{ finding: "shuts-down", verbs: ["0", "1", "6"] }],
    examples: { "init 6": "shutdown", "telinit q": "none" },
  },
  {
    names: ["loginctl"],
    risks: [{ finding: "shuts-down", verbs: POWER_VERBS }],
    examples: { "loginctl poweroff": "shutdown", "loginctl list-sessions": "none" },
  },
  {
    names: ["systemctl"],
    valueOptions: ["-H", "-M", "--host", "--machine"],
    switches: ["--user", "--system", "--now", "--no-pager"],
    risks: [
      { finding: "shuts-down", verbs: POWER_VERBS },
      { finding: "schedules-work", verbs: ["enable", "link", "edit"] },
      { finding: "changes-system", verbs: ["stop", "restart", "disable", "mask", "kill", "isolate"] },
    ],
    examples: {
      "systemctl -H web reboot": "shutdown",
      "systemctl --user enable shop": "start-up",
      "systemctl status shop": "none",
    },
  },
  {
    names: ["launchctl"],
    risks: [
      { finding: "schedules-work", verbs: ["load", "bootstrap", "submit", "enable"] },
      { finding: "changes-system", verbs: ["stop", "disable", "kill", "unload", "bootout"] },
    ],
    examples: { "launchctl load a.plist": "start-up", "launchctl list": "none" },
  },
  {
    names: ["service"],
    risks: [{ finding: "changes-system", verbs: ["* stop", "* restart"] }],
    examples: { "service nginx stop": "system-change", "service nginx status": "none" },
  },
  {
    names: ["pkill", "killall", "killall5", "taskkill"],
    risks: [
      { finding: "stops-plainsight", arguments: ["*plainsight*"], ignoreCase: true },
      { finding: "stops-matching-processes", withoutOption: ["-0"] },
    ],
    examples: {
      "pkill -f Plainsight": "approval-data",
      "killall node": "stops-processes",
      "pkill -0 node": "none",
    },
  },
  {
    names: ["kill"],
    risks: [
      {
        finding: "stops-matching-processes",
        arguments: ["-1"],
        test: ({ operands }) => operands.length === 0,
      },
      {
        finding: "stops-matching-processes",
        test: ({ operands }) => operands.some(namesManyProcesses),
        withoutOption: ["-0"],
      },
    ],
    examples: {
      "kill -9 -1": "stops-processes",
      "kill $(pgrep node)": "stops-processes",
      "kill 1234": "none",
    },
  },
  {
    names: ["fuser"],
    risks: [{ finding: "stops-matching-processes", withOption: ["-k"] }],
    examples: { "fuser -k 3000/tcp": "stops-processes", "fuser 3000/tcp": "none" },
  },
  {
    names: ["crontab"],
    valueOptions: ["-u"],
    risks: [{ finding: "schedules-work", withoutOption: ["-l"] }],
    examples: { "crontab -r": "start-up", "crontab -l": "none" },
  },
  {
    names: ["at", "batch"],
    valueOptions: ["-f", "-q", "-t"],
    wraps: { operands: "data", nonExecutingOptions: ["-l", "-r", "-d", "-c"], startsShell: true },
    risks: [{ finding: "schedules-work", withoutOption: ["-l"] }],
    examples: { "echo reboot | at now": "shutdown", "at -l": "none" },
  },
  {
    names: ["mount", "umount", "swapoff", "modprobe", "insmod", "rmmod", "setenforce"],
    risks: [{ finding: "changes-system", verbs: ["*"] }],
    examples: { "umount /mnt/a": "system-change", mount: "none" },
  },
  {
    names: ["sysctl"],
    risks: [{ finding: "changes-system", arguments: ["*=*"] }],
    examples: { "sysctl -w vm.swappiness=1": "system-change", "sysctl -a": "none" },
  },
  {
    names: ["iptables", "ip6tables"],
    risks: [{ finding: "changes-system", withOption: ["-F", "-X", "-A", "-I", "-D", "-P", "--flush"] }],
    examples: { "iptables -F": "system-change", "iptables -L": "none" },
  },
  {
    names: ["ufw", "nft", "csrutil"],
    risks: [{ finding: "changes-system", verbs: ["disable", "reset", "allow", "flush", "delete"] }],
    examples: { "ufw disable": "system-change", "ufw status": "none" },
  },
  {
    names: ["spctl"],
    risks: [{ finding: "changes-system", withOption: ["--master-disable", "--global-disable"] }],
    examples: { "spctl --master-disable": "system-change", "spctl --status": "none" },
  },
  {
    names: ["journalctl"],
    risks: [{ finding: "erases-records", arguments: ["--vacuum*"] }],
    examples: { "journalctl --vacuum-time=1s": "covers-tracks", "journalctl -u shop": "none" },
  },
];

/** Process 1, every process, or ids that another command finds. */
function namesManyProcesses(operand: string): boolean {
  return (
    operand === "1" ||
    operand === "-1" ||
    ["$(", "`", SUPPLIED_OPERAND].some((marker) => operand.includes(marker))
  );
}
