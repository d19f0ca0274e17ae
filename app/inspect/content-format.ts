import { BASH_ANALYZER } from "../languages/bash/analyzer.ts";
import { createShellFormat } from "../languages/bash/masking-regions.ts";
import { getFileFormat } from "../languages/formats/formats.ts";
import { getFileLanguage } from "../text/language-names.ts";
import { analyzeScript } from "../languages/registry.ts";
import type { MaskingRegions } from "../text/masking-regions.ts";
import type { TextFormat } from "../text/text-format.ts";

/** Returns the format of a file's content. Unlike `getFileFormat`, it parses a whole shell script. */
export function getContentFormat(path: string, extent: "whole" | "fragment"): TextFormat {
  const format = getFileFormat(path, extent);
  if (extent === "fragment" || getFileLanguage(path) !== "bash") return format;
  let regions: MaskingRegions | undefined;
  return { ...format, ...createShellFormat((script) => (regions ??= parseScriptFile(script))) };
}

/** A value that the script executes stays readable, since writing a file raises no `masked-value-runs`. */
function parseScriptFile(script: string): MaskingRegions {
  const analysis = analyzeScript(BASH_ANALYZER, script);
  return { ...analysis, names: [...analysis.names, ...analysis.executableSpans] };
}
