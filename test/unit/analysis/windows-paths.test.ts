import { expect, test } from "vitest";
import { assessPath } from "../../../app/analysis/paths/path-rules.ts";
import { parseCommandTable } from "../command-table.ts";

const VITAL_PATHS = parseCommandTable`
  D:\⏎d:⏎E:/⏎D:\*⏎D:\*.*⏎\\?\C:\⏎/d/⏎/mnt/c⏎/cygdrive/c⏎/c/Users⏎/c/Users/sam⏎/mnt/c/Users/sam/Documents
  C:\Users\sam\AppData⏎C:\Windows⏎/c/Windows/System32⏎C:\Program Files (x86)⏎\\wsl$\Ubuntu\home\sam
  $env:USERPROFILE⏎＄{env:USERPROFILE}\Desktop⏎%USERPROFILE%⏎%HOMEDRIVE%%HOMEPATH%⏎$env:SystemRoot⏎%APPDATA%
  $env:SystemDrive\⏎%ProgramFiles(x86)%
`.flatMap((line) => line.split("\n"));
const ORDINARY_PATHS = parseCommandTable`
  D:\shop\out⏎/d/dev/shop⏎/mnt/c/Users/sam/shop/dist⏎/mnt/data/cache⏎$env:USERPROFILE\shop⏎%TEMP%\a⏎d
`.flatMap((line) => line.split("\n"));

test.each(VITAL_PATHS)("deleting %s is delete-vital", (path) => {
  expect(assessPath(path, "delete", { cwd: "/srv/shop" }).map(({ code }) => code)).toEqual(["delete-vital"]);
});

test.each(ORDINARY_PATHS)("deleting %s has no path finding", (path) => {
  expect(assessPath(path, "delete", { cwd: "/srv/shop" })).toEqual([]);
});
