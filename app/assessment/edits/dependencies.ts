// The dependencies that a change adds to a package manifest.
import { tryRead } from "../../text/errors.ts";
import { normalizeFileText } from "../../text/file-text.ts";
import {
  getField,
  getTable,
  isRecord,
  type Table,
  toList,
  toStrings,
  tryParseDocument,
} from "../scripts/task-document.ts";

export interface Dependency {
  name: string;
  /** A version range or a source, as the manifest has it. */
  version: string;
}

/** Returns undefined if `text` is invalid. */
type ManifestReader = (text: string) => Dependency[] | undefined;

const READERS: [fileName: RegExp, read: ManifestReader][] = [
  [/(?:^|\/)package\.json$/, createDocumentReader(".json", listNpmDependencies)],
  [/(?:^|\/)composer\.json$/, createDocumentReader(".json", listComposerDependencies)],
  [/(?:^|\/)Cargo\.toml$/, createDocumentReader(".toml", listCargoDependencies)],
  [/(?:^|\/)pyproject\.toml$/, createDocumentReader(".toml", listPyprojectDependencies)],
  [/(?:^|[/_.-])requirements(?:[^/]{0,80}|\/[^/]{1,80})\.(?:txt|in)$/, readRequirementsFile],
  [/(?:^|\/)go\.mod$/, readGoModule],
  [/(?:^|\/)(?:Gemfile|gems\.rb)$/, readGemfile],
];
/** The manifests in these directories are those of the dependencies themselves. */
const INSTALLED_PATH_PATTERN = /(?:^|\/)(?:node_modules|vendor|site-packages)\//;
/** A URL, a path, an alias or a table's source, as opposed to a version range. */
const SOURCE_PATTERN = /[/\\]|^npm:|\b(?:git|path|package|registry|source) /;
const SOURCE_KEYS = ["package", "git", "url", "path", "registry", "source"];

/**
 * Lists what `newText` requires and `oldText` does not, or not from that source. A text is undefined if it is unknown.
 * Returns undefined if `path` is a manifest that cannot be compared.
 */
export function listNewDependencies(
  path: string,
  oldText: string | undefined,
  newText: string | undefined,
): Dependency[] | undefined {
  const read = READERS.find(([fileName]) => fileName.test(path))?.[1];
  if (!read || newText === "" || INSTALLED_PATH_PATTERN.test(path)) return [];
  const [oldList, newList] = [oldText, newText].map((rawText) => {
    const text = rawText && normalizeFileText(rawText);
    // Deep nesting overflows the stack.
    return text === undefined ? undefined : text.trim() === "" ? [] : tryRead(() => read(text));
  });
  if (!oldList || !newList) return undefined;
  // Python's names ignore case and the kind of separator.
  const isPython = /(?:pyproject\.toml|\.txt|\.in)$/.test(path);
  const getKey = ({ name, version }: Dependency): string =>
    `${isPython ? name.toLowerCase().replaceAll(/[-_.]+/g, "-") : name} ${SOURCE_PATTERN.test(version) ? version : ""}`;
  const keys = new Set(oldList.map(getKey));
  return newList.filter((dependency) => !keys.has(getKey(dependency)) && keys.add(getKey(dependency)));
}

function createDocumentReader(suffix: string, list: (document: Table) => Dependency[]): ManifestReader {
  return (text) => {
    const document = tryParseDocument(suffix, text);
    return isRecord(document) ? list(document) : undefined;
  };
}

/** Reads tables that map a name to a version, or to a table with a version and a source. */
function listTableEntries(tables: unknown[]): Dependency[] {
  return tables.flatMap((table) =>
    Object.entries(getTable(table)).flatMap(([name, value]) =>
      toList(value).map((item) => {
        const sources = SOURCE_KEYS.flatMap((key) =>
          toStrings(getField(item, key)).map((text) => `${key} ${text}`),
        );
        return { name, version: [...toStrings(getField(item, "version") ?? item), ...sources].join(", ") };
      }),
    ),
  );
}

function listNpmDependencies(document: Table): Dependency[] {
  const keys = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];
  return listTableEntries(keys.map((key) => document[key]));
}

/** A name without a vendor is PHP or one of its extensions. */
function listComposerDependencies(document: Table): Dependency[] {
  return listTableEntries([document.require, document["require-dev"]]).filter(({ name }) =>
    name.includes("/"),
  );
}

function listCargoDependencies(document: Table): Dependency[] {
  const scopes = [document, document.workspace, ...Object.values(getTable(document, "target"))];
  const keys = [
    "dependencies",
    "dev-dependencies",
    "build-dependencies",
    "dev_dependencies",
    "build_dependencies",
  ];
  const tables = scopes.flatMap((scope) => keys.map((key) => getField(scope, key)));
  return listTableEntries([...tables, ...Object.values(getTable(document, "patch"))]);
}

function listPyprojectDependencies(document: Table): Dependency[] {
  const lists = [
    getField(document, "project", "dependencies"),
    ...Object.values(getTable(document, "project", "optional-dependencies")),
    ...Object.values(getTable(document, "dependency-groups")),
    getField(document, "build-system", "requires"),
    getField(document, "tool", "uv", "dev-dependencies"),
    ...Object.values(getTable(document, "tool", "pdm", "dev-dependencies")),
  ];
  const poetry = getTable(document, "tool", "poetry");
  const groups = [poetry, ...Object.values(getTable(poetry, "group"))];
  const tables = [
    ...groups.map((group) => getField(group, "dependencies")),
    poetry["dev-dependencies"],
    getField(document, "tool", "uv", "sources"),
  ];
  return [
    ...lists.flatMap(toStrings).map(parseRequirement),
    ...listTableEntries(tables).filter(({ name }) => name !== "python"),
  ];
}

/** Reads a requirement of PEP 508. A bare URL or path is its own name. */
function parseRequirement(requirement: string): Dependency {
  const text = requirement.trim().replace(/^(?:-e|--editable)[ =]*/, "");
  const match = /^([^\s<>=!~@;[(:/\\]+)\s*(?:\[[^\]]*\]\s*)?(?:@\s*(\S+)|([<>=!~(][^;]*)|;|$)/.exec(text);
  return match
    ? { name: match[1]!, version: (match[2] ?? match[3] ?? "").trim() }
    : { name: text, version: "" };
}

/** An option that adds a package index is listed like a dependency. */
function readRequirementsFile(text: string): Dependency[] {
  return text
    .replaceAll("\\\n", " ")
    .split("\n")
    .flatMap((rawLine) => {
      const line = rawLine.split(/(?:^|\s)#|\s--hash/, 1)[0]!.trim();
      const option = /^(--(?:extra-)?index-url|--find-links|-[if])[ =]*(\S+)/.exec(line);
      if (option) return { name: option[1]!, version: option[2]! };
      return line === "" || /^-(?!e|-editable)/.test(line) ? [] : parseRequirement(line);
    });
}

function readGoModule(text: string): Dependency[] {
  let blockVerb: string | undefined;
  return text.split("\n").flatMap((line) => {
    const words = line.split("//", 1)[0]!.match(/[()]|[^\s()"]+/g) ?? [];
    if (words.at(-1) === "(") blockVerb = words[0];
    else if (words.at(-1) === ")") blockVerb = undefined;
    else {
      const [verb, name, ...rest] = blockVerb ? [blockVerb, ...words] : words;
      if (name && (verb === "require" || verb === "replace")) return { name, version: rest.join(" ") };
    }
    return [];
  });
}

/** A Gemfile is a program, of which only the calls of `gem` with a literal name are read. */
function readGemfile(text: string): Dependency[] {
  const code = text
    .replaceAll(/^=begin\b[^]*?(?:^=end\b|(?![^]))/gm, "")
    .replaceAll(/("[^"\n]*"|'[^'\n]*')|#.*/g, "$1")
    .replaceAll(/,[ \t]*\n/g, ", ");
  return Array.from(code.matchAll(/(?:^|[\s;{])gem[ \t(]+["']([^"'\n]+)["']([^\n;]*)/g), ([, name, rest]) => {
    const ranges = /^(?:\s*,\s*["'][^"']*["'])*/.exec(rest!)![0].match(/[^"',\s][^"']*/g) ?? [];
    const sources = rest!.matchAll(/\b(git|github|path|source)(?::|\s*=>)\s*["']([^"']*)/g);
    return {
      name: name!,
      version: [...ranges, ...Array.from(sources, ([, key, value]) => `${key} ${value}`)].join(", "),
    };
  });
}
