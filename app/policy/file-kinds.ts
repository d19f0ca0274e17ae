// Classifies a project's files by name and location. Only the kinds that are listed here are ordinary.
import { AGENT_DIRECTORIES } from "../analysis/paths/agent-paths.ts";
import { UNFOLLOWED_RUNNERS } from "../programs/task-runner.ts";
import { combinePatterns, compileAlternatives } from "../text/wildcards.ts";

/** `text` is documents and logs. `data` includes assets, and `source` includes tests, styles and templates. */
export type OrdinaryKind = "source" | "text" | "data";
export type ProtectedKind =
  "hidden" | "dependency" | "manifest" | "configuration" | "instructions" | "ci" | "unknown";

const SOURCE_EXTENSION = compileAlternatives(String.raw`
  [cm]?[jt]sx? vue svelte astro coffee elm resi? py[ix]? pxd ipynb rbs? go rs java kt scala groovy clj[cs]? swift dart
  c cc cpp cxx h hh hpp hxx inl mm? cuh? cs fs[ix]? vb php lua exs? [eh]rl gleam hs mli? nim zig cr d jl r p[lm] t f9[05]
  s asm s?vh? vhdl? sol gd el lisp scm rkt vim sh bash zsh fish bats psm?1 sql prisma graphql gql proto thrift
  glsl wgsl hlsl vert frag metal css s[ac]ss less styl pcss html? mdx erb haml slim h?eex ejs hbs handlebars mustache
  njk liquid pug twig jinja2? j2 tmpl tpl templ gohtml cshtml razor xaml qml feature snap`);
const TEXT_EXTENSION = compileAlternatives(
  "md markdown rst adoc asciidoc org tex bib typ txt text log out err mmd puml",
);
const DATA_EXTENSION = compileAlternatives(`
  [ct]sv jsonl ndjson geojson golden expected std(?:out|err) pot? ftl arb xli?f{1,2} strings stringsdict xcstrings resx
  storyboard xib webmanifest svg png jpe?g gif webp avif ico bmp pdf woff2? [ot]tf mp[34] wav ogg webm srt vtt`);
/** Formats of both data and configuration. The first are mostly data, and the second mostly configuration. */
const DATA_FORMAT = compileAlternatives("json[c5]? xml");
const CONFIGURATION_FORMAT = compileAlternatives("ya?ml toml ini properties");
const TEXT_NAME = compileAlternatives(
  String.raw`readme licen[cs]e(?:-\w+)? copying notice authors contributors changelog changes news todo \.(?:git)?keep`,
);

const DEPENDENCY_DIRECTORY = compileAlternatives(`
  node_modules (?:bower|jspm|web)_(?:components|packages|modules) _?vendor(?:ed)? (?:third|3rd)[_-]?party
  (?:site|dist)-packages __pypackages__ venv virtualenv carthage lua_modules vcpkg_installed _deps`);
/** Elsewhere than in the root of a package, these names are also those of ordinary modules. */
const ROOT_DEPENDENCY_DIRECTORY = compileAlternatives("deps pods extern external subprojects");
const CI_DIRECTORY = compileAlternatives("ci ci[_-]?cd buildkite jenkins teamcity");
const BUILD_LOGIC_DIRECTORY = compileAlternatives(
  "buildsrc build-logic gradle mise mise-tasks xtask rakelib magefiles",
);
const SOURCE_DIRECTORY = compileAlternatives("src source sources lib app");
/** Directories in which a file is data, even if it has a name such as `settings.json`. */
const DATA_DIRECTORY = compileAlternatives(`
  _*(?:test|spec|fixture|snapshot|mock|case|cassette|example|sample|locale|translation|lang|message|doc|asset)s?_*
  test[_-]?(?:data|cases) e2e i18n l10n _?data content`);

/** Task definitions, manifests and lock files, in the formats that would otherwise count as ordinary. */
const MANIFEST_NAME = combinePatterns(
  /^(?:package|composer|deno|jsr|bower|turbo|nx|project|lerna|rush|vcpkg|import[_-]?map)\.json[c5]?$/,
  /^(?:cargo|pyproject|pixi|bunfig|uv|poetry|mise[\w.]*)\.toml$|^(?:pubspec|pnpm-workspace)\.yaml$|^poe_tasks\./,
  /[.-](?:lock|shrinkwrap)\.(?:json|ya?ml)$|^(?:pom|build|ivy)\.xml$|^(?:tox|pytest)\.ini$/,
  /^(?:[\w.-]*[_.-])?(?:requirements|constraints)(?:[_.-][\w.-]*)?\.txt$|^(?:cmake\w+|meson_options)\.txt$/,
  /^(?:package(?:@[\w.-]+)?\.swift|mix\.exs|build\.zig|project\.clj)$/,
  new RegExp(
    `^(?:${[...UNFOLLOWED_RUNNERS, "(?:gnu)?make|just|task|docker|conan|danger"].join("|")})file(?:\\.|$)`,
  ),
);
const INSTRUCTIONS_NAME = combinePatterns(
  /^(?:agents?|claude|gemini|qwen|crush|warp|skill)(?:\.[\w-]+)*\.md$/,
  /(?:^copilot-|\.)(?:instructions|prompt|agent|chatmode)\.md$|\.mdc$/,
);
const CI_NAME = /^jenkinsfile|(?:^|[._-])(?:ci|pipelines?|cloudbuild|buildspec)\.ya?ml$/;
/** Files that a tool loads from any directory. */
const TOOL_FILE =
  /^(?:[tj]sconfig[\w.-]*\.json|(?:site|user)customize\.py|lefthook[\w.-]*|(?:docker-)?compose[\w.-]*\.ya?ml)$/;
/** Code that a tool loads, unless it is among an application's modules, as `src/app.config.ts` is. */
const TOOL_SCRIPT = /\.(?:config|conf|workspace)(?:\.[\w-]+)?\.[cm]?[jt]s$|^conf\.py$/;
/** Code that a tool loads from the root of a package. */
const ROOT_TOOL_SCRIPT = /^(?:build\.rs|(?:setup|conftest|tasks|dodo|hatch_build|pdm_build)\.py)$/;
const CONFIGURATION_WORD = /config|settings|(?:^|[/._-])(?:conf|mcp|hooks|permissions)[/._-]|rc\.\w+$/;
const DATA_WORD =
  /(?:^|[._-])(?:data|(?:fixture|sample|seed|case|message|result|report)s?|out|output|schema|openapi|swagger)[._-]|\.(?:test|spec)\./;

/** Returns the kind that the extension of `name` indicates, if it is one that is ordinary in every directory. */
export function getOrdinaryKind(name: string): OrdinaryKind | undefined {
  const extension = getExtension(name);
  if (SOURCE_EXTENSION.test(extension)) return "source";
  if (TEXT_EXTENSION.test(extension) || TEXT_NAME.test(name.toLowerCase())) return "text";
  return DATA_EXTENSION.test(extension) ? "data" : undefined;
}

/**
 * Returns undefined for an ordinary file. `path` is relative to the project. `isPackageRoot` tells whether the directory
 * of the first `segmentCount` segments of `path` holds a manifest, or is the project's root.
 */
export function findProtectedKind(
  path: string,
  isPackageRoot: (segmentCount: number) => boolean,
): ProtectedKind | undefined {
  const directories = path.toLowerCase().split("/");
  const name = directories.pop()!;
  const locationKind = findLocationKind(directories, isPackageRoot);
  if (locationKind) return locationKind;
  if (name.startsWith(".")) return TEXT_NAME.test(name) ? undefined : "hidden";
  if (INSTRUCTIONS_NAME.test(name)) return "instructions";
  if (CI_NAME.test(name)) return "ci";
  if (MANIFEST_NAME.test(name) || (directories.at(-1) === "requirements" && name.endsWith(".txt")))
    return "manifest";

  const isBelow = (pattern: RegExp): boolean => directories.some((directory) => pattern.test(directory));
  const isInPackageRoot = (): boolean => isPackageRoot(directories.length);
  if (
    TOOL_FILE.test(name) ||
    (ROOT_TOOL_SCRIPT.test(name) && isInPackageRoot()) ||
    (TOOL_SCRIPT.test(name) && (!isBelow(SOURCE_DIRECTORY) || isInPackageRoot()))
  )
    return "configuration";
  if (getOrdinaryKind(name)) return undefined;

  const isDataFormat = DATA_FORMAT.test(getExtension(name));
  if (!isDataFormat && !CONFIGURATION_FORMAT.test(getExtension(name))) return "unknown";
  if (isBelow(DATA_DIRECTORY) && !isInPackageRoot()) return undefined;
  if (CONFIGURATION_WORD.test(path.toLowerCase())) return "configuration";
  return DATA_WORD.test(name) || (isDataFormat && !isInPackageRoot()) ? undefined : "configuration";
}

function findLocationKind(
  directories: string[],
  isPackageRoot: (segmentCount: number) => boolean,
): ProtectedKind | undefined {
  for (const [index, name] of directories.entries()) {
    if (name.startsWith(".")) return "hidden";
    if (AGENT_DIRECTORIES.test(directories.slice(Math.max(index - 2, 0), index + 1).join("/")))
      return "configuration";
    if (DEPENDENCY_DIRECTORY.test(name)) return "dependency";
    if (ROOT_DEPENDENCY_DIRECTORY.test(name) && isPackageRoot(index)) return "dependency";
    if (CI_DIRECTORY.test(name) && isPackageRoot(index)) return "ci";
    if (BUILD_LOGIC_DIRECTORY.test(name) && isPackageRoot(index)) return "manifest";
  }
  return undefined;
}

function getExtension(name: string): string {
  return name.includes(".") ? name.slice(name.lastIndexOf(".") + 1).toLowerCase() : "";
}
