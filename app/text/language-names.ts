/** The other names and the file extensions of each language. */
const LANGUAGE_ALIASES: Record<string, string[]> = {
  bash: ["sh", "shell", "zsh", "bashrc", "zshrc", "profile", "bash_profile", "envrc"],
  python: ["py", "pyi", "pyw", "python3", "pypy", "ipython"],
  javascript: ["js", "mjs", "cjs", "jsx", "node", "nodejs"],
  typescript: ["ts", "mts", "cts", "tsx", "ts-node", "bun", "deno"],
  powershell: ["ps1", "psm1", "pwsh"],
  cmd: ["bat", "batch"],
  sql: ["psql", "mysql", "postgresql", "postgres", "sqlite", "sqlite3", "tsql", "plpgsql"],
  hcl: ["tf", "tfvars", "terraform"],
  json: ["jsonc", "jsonl", "tfstate", "ipynb"],
  yaml: ["yml"],
  toml: [],
  xml: ["config", "csproj", "props", "plist", "xaml", "svg"],
  ini: ["env", "dotenv", "properties", "cfg", "cnf", "conf", "npmrc", "pypirc", "vars", "credentials"],
  make: ["makefile", "gnumakefile", "mk", "justfile"],
  dockerfile: ["containerfile"],
  markdown: ["md", "mdx"],
  text: ["txt"],
  c: ["h"],
  cpp: ["cc", "cxx", "hpp"],
  csharp: ["cs"],
  css: ["scss", "less"],
  dart: [],
  go: [],
  java: [],
  kotlin: ["kt", "kts"],
  lua: [],
  perl: ["pl", "pm"],
  php: [],
  ruby: ["rb", "gemfile", "rakefile"],
  rust: ["rs"],
  scala: [],
  swift: [],
};

const languagesByAlias = new Map(
  Object.entries(LANGUAGE_ALIASES).flatMap(([language, aliases]) =>
    [language, ...aliases].map((alias): [string, string] => [alias, language]),
  ),
);

/** Returns the canonical name of a language, given one of its names or the name of its interpreter. */
export function normalizeLanguage(name: string): string {
  return languagesByAlias.get(name.toLowerCase()) ?? name.toLowerCase();
}

/** The languages besides bash whose effects are analyzed. */
export const ANALYZED_LANGUAGES = ["python", "javascript", "typescript", "powershell", "cmd", "sql"] as const;

export type AnalyzedLanguage = (typeof ANALYZED_LANGUAGES)[number];

export function getAnalyzedLanguage(name: string): AnalyzedLanguage | undefined {
  const language = normalizeLanguage(name);
  return ANALYZED_LANGUAGES.find((candidate) => candidate === language);
}

/** Returns the language of the file at `path`, judged by its name. */
export function getFileLanguage(path: string): string | undefined {
  const name = path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1).toLowerCase();
  const language = languagesByAlias.get(name.slice(name.lastIndexOf(".") + 1));
  if (name === "config") return undefined;
  return language ?? (/^\.env(?![a-z])/.test(name) ? "ini" : undefined);
}
