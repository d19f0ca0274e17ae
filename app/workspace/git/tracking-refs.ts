// The refs that `@{upstream}` and `@{push}` name. A function returns undefined if git reports that there is none.
import { InputError } from "../../text/errors.ts";
import type { GitConfig } from "./config.ts";

export function findUpstreamRef(branch: string, config: GitConfig): string | undefined {
  const remote = config.getLastValue(`branch.${branch}.remote`);
  const [mergedRef] = config.get(`branch.${branch}.merge`) ?? [];
  if (remote === undefined || mergedRef === undefined) return undefined;
  return remote === "." ? mergedRef : applyRefspecs(config.get(`remote.${remote}.fetch`), mergedRef);
}

export function findPushRef(branch: string, config: GitConfig): string | undefined {
  const remote =
    config.getLastValue(`branch.${branch}.pushremote`) ??
    config.getLastValue("remote.pushdefault") ??
    config.getLastValue(`branch.${branch}.remote`) ??
    "origin";
  const pushRefspecs = config.get(`remote.${remote}.push`);
  const destination = pushRefspecs
    ? applyRefspecs(pushRefspecs, `refs/heads/${branch}`)
    : `refs/heads/${branch}`;
  const trackingRef = destination && applyRefspecs(config.get(`remote.${remote}.fetch`), destination);
  if (pushRefspecs || config.getBoolean(`remote.${remote}.mirror`)) return trackingRef;
  switch (config.getLastValue("push.default") ?? "simple") {
    case "current":
    case "matching":
      return trackingRef;
    case "upstream":
    case "tracking":
      return findUpstreamRef(branch, config);
    case "simple":
      return trackingRef === findUpstreamRef(branch, config) ? trackingRef : undefined;
    default:
      return undefined;
  }
}

/** Maps `ref` through the first of `refspecs` whose source matches it. */
function applyRefspecs(refspecs: string[] | undefined, ref: string): string | undefined {
  if (refspecs?.some((refspec) => refspec.startsWith("^")))
    throw new InputError("Negative refspecs are not supported");
  for (const refspec of refspecs ?? []) {
    const [source = "", destination] = refspec.replace(/^\+/, "").split(":");
    const [prefix = "", suffix] = source.split("*");
    if (destination === undefined) continue;
    if (suffix === undefined && source === ref) return destination;
    if (suffix !== undefined && ref.startsWith(prefix) && ref.slice(prefix.length).endsWith(suffix))
      return destination.split("*").join(ref.slice(prefix.length, ref.length - suffix.length));
  }
  return undefined;
}
