import { AGENT_MANIFESTS } from "../../agents/manifests.ts";
import { FINDING_CATALOG, type FindingType } from "../../findings/catalog.ts";
import type { FindingCode } from "../../findings/codes.ts";
import { createFinding, type Finding } from "../../findings/finding.ts";
import { isWithin } from "../../text/paths.ts";
import { combinePatterns } from "../../text/wildcards.ts";
import { AGENT_DIRECTORIES, AGENT_SETTINGS } from "./agent-paths.ts";
import { listCredentialMatches } from "./credential-globs.ts";
import { isCredentialPath } from "./credential-files.ts";
import { normalizePath, type PathContext } from "./path-normalization.ts";

export type Access = "read" | "write" | "delete";

interface PathRule {
  type: FindingType;
  accesses: readonly Access[];
  /** Tested against the result of `normalizePath`. */
  pattern: { test: (path: string) => boolean };
  except?: RegExp;
}

/** The finding codes of the paths that control whether approval is requested. */
export const APPROVAL_CODES: readonly FindingCode[] = [
  "approval-data",
  "agent-settings",
  "agent-settings-mention",
  "agent-settings-read",
];

const ANY_ACCESS = ["read", "write", "delete"] as const;
const MODIFY_ACCESS = ["write", "delete"] as const;
const DELETE_ACCESS = ["delete"] as const;
const SYSTEM_DIRECTORIES = "bin|boot|dev|etc|lib(?:32|64)?|proc|sbin|sys|system|library|usr|windows";

/** Ordered by precedence: only the first matching rule applies. */
const PATH_RULES: PathRule[] = [
  {
    type: "approval-data",
    accesses: ANY_ACCESS,
    pattern:
      /(?:\.local\/share|application support|appdata\/local)\/plainsight(?:\/|$)|(?:^|\/)plainsight\.sock$/,
  },
  { type: "agent-settings", accesses: MODIFY_ACCESS, pattern: AGENT_SETTINGS },
  { type: "agent-directory", accesses: MODIFY_ACCESS, pattern: AGENT_DIRECTORIES },
  {
    type: "raw-device",
    accesses: MODIFY_ACCESS,
    pattern:
      /^\/dev\/(?:[shv]d[a-z]|xvd|nvme|mmcblk|r?disk|md\d|dm-|mapper\/|loop\d|k?mem$)|^\/proc\/sysrq-trigger$/,
  },
  {
    type: "grants-access",
    accesses: MODIFY_ACCESS,
    pattern:
      /\.ssh\/authorized_keys2?$|^\/etc\/(?:sudoers|passwd$|g?shadow$|group$|pam\.d|ld\.so\.preload|ssh\/sshd_config)/,
  },
  { type: "root-directory", accesses: DELETE_ACCESS, pattern: /^\/$/ },
  { type: "drive-root", accesses: DELETE_ACCESS, pattern: /^(?:\/mnt|\/cygdrive)?\/[a-z]$/ },
  { type: "home-directory", accesses: DELETE_ACCESS, pattern: /^~$/ },
  {
    type: "home-subdirectory",
    accesses: DELETE_ACCESS,
    pattern:
      /^~\/(?:\.(?:ssh|gnupg|config|local|local\/share)|documents|desktop|pictures|onedrive|appdata(?:\/(?:local|roaming))?|library(?:\/application support)?)$/,
  },
  {
    type: "system-directory",
    accesses: DELETE_ACCESS,
    pattern: combinePatterns(
      new RegExp(
        `^/(?:${SYSTEM_DIRECTORIES}|applications|cygdrive|home|media|mnt|opt|program files(?: \\(x86\\))?|programdata|srv|users|var|volumes)$`,
      ),
      /^\/(?:usr\/(?:local|s?bin|lib\w*|share|include)|var\/(?:lib|log|www)|boot\/[^/]+|windows\/sys(?:tem32|wow64))$/,
    ),
  },
  { type: "credential-file", accesses: ANY_ACCESS, pattern: { test: isCredentialPath } },
  { type: "agent-settings-read", accesses: ["read"], pattern: AGENT_SETTINGS },
  {
    type: "start-up-file",
    accesses: MODIFY_ACCESS,
    pattern: combinePatterns(
      /(?:^|\/)\.(?:bash(?:rc|_profile|_login|_logout|_aliases)|z(?:shrc|shenv|profile|login)|profile|t?cshrc|kshrc|x(?:initrc|profile|session)|vimrc|gitconfig|pam_environment)$/,
      /(?:^|\/)\.(?:git\/(?:hooks(?:\/|$)|config$)|husky\/|ssh\/(?:config|rc)$|vscode\/tasks\.json$|mcp\.json$)/,
      /^~\/\.config\/(?:fish|autostart|systemd|environment\.d|git)(?:\/|$)/,
      /\/library\/launch(?:agents|daemons)(?:\/|$)|\/start menu\/programs\/startup/,
      /^\/(?:etc\/(?:cron|profile|bash|zsh|rc\b|init|systemd|environment)|var\/spool\/cron)/,
    ),
  },
  { type: "log-file", accesses: MODIFY_ACCESS, pattern: /(?:^|\/)\.(?:bash|zsh)_history$|^\/var\/log\// },
  { type: "git-directory", accesses: DELETE_ACCESS, pattern: /(?:^|\/)\.git$/ },
  {
    type: "system-file",
    accesses: MODIFY_ACCESS,
    pattern: new RegExp(`^/(?:(?:${SYSTEM_DIRECTORIES}|var/lib)(?:/|$)|$)`),
    except: /^\/(?:dev\/(?:null|zero|tty|std\w+|fd\/\d+|shm\/.*)$|proc\/self\/fd\/|usr\/(?:local\/)?src\/)/,
  },
];

/** Path segments that each glob is tested against, because a glob can obfuscate them. */
const SENSITIVE_NAMES = [
  ".ssh",
  ".env",
  ".aws",
  ".gnupg",
  ".netrc",
  ...AGENT_MANIFESTS.flatMap(({ configDirectory }) => configDirectory.split("/")),
  ".local",
  ".bashrc",
  "id_rsa",
  "id_ed25519",
  "plainsight",
  "settings.json",
  "hooks.json",
  "config.toml",
  "authorized_keys",
  "shadow",
  "sudoers",
  "share",
  "etc",
  "usr",
  "home",
];

/** Returns the finding, if any, for `access` to `path`. It does not access the file system. */
export function assessPath(path: string, access: Access, pathContext: PathContext = {}): Finding[] {
  const normalized = normalizePath(path, pathContext);
  // Assess a glob that matches a directory's entire contents as that directory.
  const directory = normalized.replace(/(?:\/(?:\*{1,2}|\*?\.\*|\.\[[!^]\.\]\*)){1,8}$/, "") || "/";
  const candidates = /[*?[]/.test(normalized)
    ? [directory, normalized.split("/").map(guessGlobMatch).join("/"), ...listCredentialMatches(normalized)]
    : [normalized];
  const isProtected = pathContext.protectedPaths?.some((protectedPath) => {
    const dataDirectory = normalizePath(protectedPath, pathContext);
    return candidates.some(
      (candidate) =>
        isWithin(candidate, dataDirectory) || (access === "delete" && isWithin(dataDirectory, candidate)),
    );
  });
  const rule = PATH_RULES.find(
    ({ accesses, pattern, except }) =>
      accesses.includes(access) &&
      candidates.some((candidate) => pattern.test(candidate) && !except?.test(candidate)),
  );
  const isVital = rule !== undefined && FINDING_CATALOG[rule.type].code === "delete-vital";
  // `normalizePath` maps every drive letter to `/`.
  const ruleType = rule?.type === "root-directory" && /^[a-z]:/i.test(path) ? "drive-root" : rule?.type;
  const type = isProtected && !isVital ? "approval-data" : ruleType;
  return type ? [createFinding(type, { subject: path, operation: access })] : [];
}

/** Returns the first of `SENSITIVE_NAMES` that the path segment `name` matches as a glob, or else `name`. */
function guessGlobMatch(name: string): string {
  const letterCount = name.replaceAll(/[*?]/g, "").length;
  if (name.length > 40 || !/[*?[]/.test(name) || letterCount < 2 || name.split("*").length > 4) return name;
  const source = name.replaceAll(/\[[^\]]*\]|\W/g, (symbol) =>
    symbol === "*" ? ".*" : /^[?[]/.test(symbol) ? "." : `\\${symbol}`,
  );
  const pattern = new RegExp(`^${name.startsWith(".") ? "" : "(?!\\.)"}${source}$`);
  return SENSITIVE_NAMES.find((sensitiveName) => pattern.test(sensitiveName)) ?? name;
}
