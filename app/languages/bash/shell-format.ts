import { walkCode } from "../code-readers.ts";
import { createShellFormat, parseMaskingRegions } from "./masking-regions.ts";

/** The format of a shell script that has not been analyzed yet. */
export const SHELL_FORMAT = createShellFormat((script) => parseMaskingRegions(script, walkCode));
