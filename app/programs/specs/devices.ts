import type { ProgramSpec } from "../program-spec.ts";

/** Programs that manage phones, emulators and boards. `pm` and `recovery` run on the device, under `adb shell`. */
export const listDevicePrograms = (): ProgramSpec[] => [
  {
    names: ["pm"],
    risks: [
      { finding: "wipes-device-data", verbs: ["clear", "remove-user"] },
      { finding: "wipes-device-data", verbs: ["uninstall"], withoutOption: ["-k"] },
    ],
    examples: {
      "adb shell pm clear --user 0 com.example": "device-data",
      "adb shell pm list packages": "none",
    },
  },
  {
    names: ["fastboot"],
    valueOptions: ["-s", "--slot"],
    risks: [
      { finding: "wipes-device-data", withOption: ["-w"] },
      {
        finding: "wipes-device-data",
        verbs: ["erase", "format", "format:*", "flash", "flashall", "flashing *lock*", "oem *lock"],
      },
    ],
    examples: { "fastboot -s a erase userdata": "device-data", "fastboot devices": "none" },
  },
  {
    names: ["emulator", "recovery"],
    syntax: "words",
    risks: [{ finding: "wipes-device-data", withOption: ["-wipe-data", "--wipe_data"] }],
    examples: { "emulator -avd Pixel -wipe-data": "device-data", "emulator -list-avds": "none" },
  },
  {
    names: ["xcrun"],
    valueOptions: ["--sdk", "-sdk", "--toolchain"],
    syntax: "words",
    wraps: { operands: "command", nonExecutingOptions: ["-f", "--find"], keepsPatternRules: true },
    examples: { "xcrun simctl erase all": "device-data", "xcrun simctl list": "none" },
  },
  {
    names: ["simctl", "devicectl", "avdmanager", "ideviceinstaller", "idb"],
    risks: [
      {
        finding: "wipes-device-data",
        verbs: ["erase", "delete", "uninstall", "device uninstall", "keychain * reset"],
      },
      { finding: "wipes-device-data", withOption: ["-U", "--uninstall"] },
    ],
    examples: { "avdmanager delete avd -n Pixel": "device-data", "avdmanager list avd": "none" },
  },
];
