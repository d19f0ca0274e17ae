// A request that writes through a link does not name the credential file, so its text alone reveals no secret.
import { isCredentialPath } from "../analysis/paths/credential-files.ts";
import { MIN_REPEATED_LENGTH } from "../display/secrets/repeats.ts";
import { toSource } from "../display/source.ts";
import type { TextAnalysis } from "../inspect/text-analysis.ts";
import type { ApprovalRequest } from "../protocol/request.ts";
import { getBaseName } from "../text/paths.ts";

const MAX_LINKS = 16;

/** Lists every value that the storage level masks. A short one is extended to the left, so that it is distinctive. */
export function listMaskedContexts({ source, getStorageMasks }: TextAnalysis): string[] {
  return getStorageMasks().map(({ start, end }) =>
    source.text.slice(Math.max(0, Math.min(start, end - MIN_REPEATED_LENGTH)), end),
  );
}

/** Returns `request` as if it named the credential file that each of `links` leads to. */
export function substituteLinks(
  request: ApprovalRequest,
  links: ReadonlyMap<string, string>,
): ApprovalRequest {
  const names = new Map(
    [...links].slice(0, MAX_LINKS).map(([path, realPath]) => {
      const name = getBaseName(realPath);
      return [getBaseName(path), isCredentialPath(name) ? name : `.secrets/${name}`];
    }),
  );
  const alternatives = [...names.keys()].map((name) => name.replaceAll(/\W/g, "\\$&"));
  const namePattern = new RegExp(String.raw`(?<![\w.-])(?:${alternatives.join("|")})(?![\w./-])`, "g");
  const substituteNames = (value: unknown): unknown => {
    if (typeof value === "string" || value instanceof Uint8Array) {
      return toSource(value).text.replaceAll(namePattern, (name) => names.get(name)!);
    }
    if (Array.isArray(value)) return value.map(substituteNames);
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [
        key,
        /^(?:kind|action)$/.test(key) ? item : substituteNames(item),
      ]),
    );
  };
  return {
    ...request,
    subject: substituteNames(request.subject),
    arguments: substituteNames(request.arguments),
  } as ApprovalRequest;
}
