import { join } from "node:path";
import { getPackageDirectory } from "../app/platform/installation.ts";

/** A file that the build made. */
export function getAssetPath(path: string): string {
  return join(getPackageDirectory(), "dist", path);
}
