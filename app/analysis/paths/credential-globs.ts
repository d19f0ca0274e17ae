import { AGENT_MANIFESTS } from "../../agents/manifests.ts";
import { compileGlob } from "../../text/globs.ts";

/** The credential files that have a fixed location in the home directory, as segments. */
const CREDENTIAL_PATHS = [
  ...AGENT_MANIFESTS.flatMap(({ credentialPaths = [] }) => credentialPaths),
  ".cache/huggingface/token",
  ".cargo/credentials",
  ".claude/.credentials.json",
  ".config/gh/hosts.yml",
  ".databrickscfg",
  ".docker/config.json",
  ".gemini/oauth_creds.json",
  ".git-credentials",
  ".kube/config",
  ".npmrc",
  ".oci/config",
  ".pgpass",
  ".pypirc",
  ".qwen/oauth_creds.json",
  ".terraformrc",
  ".vault-token",
].map((path) => path.toLowerCase().split("/"));
const MAX_SEGMENT_COUNT = Math.max(...CREDENTIAL_PATHS.map(({ length }) => length));
const MAX_SEGMENT_LENGTH = 100;

/** Lists the paths of known credential files that `glob`, a result of `normalizePath`, matches. */
export function listCredentialMatches(glob: string): string[] {
  const segments = glob.split("/");
  const matchers = segments.slice(-MAX_SEGMENT_COUNT).map(compileSegment);
  return CREDENTIAL_PATHS.flatMap((names) => {
    const start = segments.length - names.length;
    if (start < 0 || !names.every((name, index) => matchers.at(index - names.length)!(name))) return [];
    // Outside the home directory, a glob must spell a part of the name: `.*` in a project is ordinary.
    const isSpecific = segments[start - 1] === "~" || /[a-z].*[a-z]/.test(segments[start]!);
    return isSpecific ? [...segments.slice(0, start), ...names].join("/") : [];
  });
}

/** As in the shell, only a literal dot matches the dot that a name starts with. */
function compileSegment(segment: string): (name: string) => boolean {
  if (segment.length > MAX_SEGMENT_LENGTH) return () => false;
  const matches = compileGlob(segment);
  return (name) => name.startsWith(".") === segment.startsWith(".") && matches(name);
}
