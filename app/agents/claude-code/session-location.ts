import * as z from "zod/mini";

const locationSchema = z.object({
  transcript_path: z.catch(z.string(), ""),
  session_root_dir: z.catch(z.string(), ""),
});

/** `CONFIG_DIRECTORY/projects/SLUG/…`, where `SLUG` is the start directory with `-` for each other character. */
const TRANSCRIPT_PATH_PATTERN = /^(.+)[\\/]projects[\\/]([\da-z-]+)[\\/][^\\/]+$/i;
const MAX_PATH_LENGTH = 4096;

/**
 * Derives the session's start directory and the settings directory from `payload`. Its `cwd` follows the model's `cd`,
 * which Claude Code confines to the start directory and to those that the user added.
 */
export function locateSession(
  payload: unknown,
  cwd: string | undefined,
): { sessionDirectory?: string; configDirectory?: string } {
  const { transcript_path: transcriptPath, session_root_dir: rootDirectory } = locationSchema.parse(payload);
  const [, configDirectory, slug = ""] =
    TRANSCRIPT_PATH_PATTERN.exec(transcriptPath.slice(0, MAX_PATH_LENGTH)) ?? [];
  const prefix = cwd?.slice(0, slug.length);
  const isStartDirectory =
    prefix?.replaceAll(/[^\da-z]/gi, "-") === slug && /^[\\/]/.test(cwd?.slice(slug.length) ?? "");
  return { sessionDirectory: rootDirectory || (slug && isStartDirectory ? prefix : cwd), configDirectory };
}
