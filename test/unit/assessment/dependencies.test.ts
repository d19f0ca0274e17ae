import { expect, test } from "vitest";
import { listNewDependencies } from "../../../app/assessment/edits/dependencies.ts";

const CASES: [path: string, oldText: string, newText: string, expected: string[]][] = [
  [
    "web/package.json",
    '{"dependencies":{"bumped":"1","moved":"1","forked":"1"}}',
    '{\n// a comment\n"dependencies":{"bumped":"2","forked":"github:x/forked"},\n"devDependencies":{"moved":"1","new":"^2"},"peerDependencies":{"new":"*"},"scripts":{"test":"x"},}',
    ["forked github:x/forked", "new ^2"],
  ],
  [
    "composer.json",
    "",
    '{"require":{"php":">=8","ext-json":"*","a/b":"^1"},"require-dev":{"c/d":"2"}}',
    ["a/b ^1", "c/d 2"],
  ],
  [
    "Cargo.toml",
    '[dependencies]\nserde = "1"\n',
    '[dependencies]\nserde = { version = "1.1", features = ["derive"] } # x\nrand = "0.8"\n[dev-dependencies.fork]\ngit = "https://h/f"\n[target."cfg(unix)".dependencies]\nlibc = "0.2"\n[workspace.dependencies]\nlog = "0.4"\n',
    ["rand 0.8", "fork git https://h/f", "log 0.4", "libc 0.2"],
  ],
  [
    "pyproject.toml",
    '[project]\ndependencies = ["Typing_Extensions"]\n',
    '[project]\ndependencies = ["typing-extensions>=4", "httpx[http2] >=0.27; os_name == \'nt\'"]\n[dependency-groups]\ndev = ["ruff", {include-group = "x"}]\n[tool.poetry.dependencies]\npython = "^3"\n[tool.poetry.group.test.dependencies]\npytest = {version = "^8"}\n',
    ["httpx >=0.27", "ruff", "pytest ^8"],
  ],
  [
    "requirements-dev.txt",
    "flask==2\n",
    "# old==1\nFlask==3\n-r base.txt\nrich==13 \\\n  --hash=sha256:00\nsix # why\n-e git+https://h/r#egg=r\nlib @ https://h/l.zip\n--extra-index-url https://h/simple\n",
    [
      "rich ==13",
      "six",
      "git+https://h/r#egg=r",
      "lib https://h/l.zip",
      "--extra-index-url https://h/simple",
    ],
  ],
  [
    "go.mod",
    "module m\nrequire h/a v1.0.0\n",
    "module m\ngo 1.22\nrequire (\n\th/a v1.1.0\n\t// h/old v1\n\th/b v0.2.0 // indirect\n)\nexclude (\n\th/x v1\n)\nreplace h/a => ../a\n",
    ["h/b v0.2.0", "h/a => ../a"],
  ],
  [
    "Gemfile",
    "gem 'rails'\n",
    "source 'https://h'\ngem 'rails', '8'\n# gem 'old'\n=begin\ngem 'older'\n=end\ngroup :test do\n  gem(\"rspec\", '~> 3', '< 4', require: 'x') # why\n  gem 'fork',\n    github: 'x/fork'\nend\n",
    ["rspec ~> 3, < 4", "fork github x/fork"],
  ],
  ["node_modules/a/package.json", "", '{"dependencies":{"b":"1"}}', []],
  ["not-package.json", "", '{"dependencies":{"b":"1"}}', []],
];

test.each(CASES)("%s, also with a byte order mark and CRLF", (path, oldText, newText, expected) => {
  for (const text of [newText, `\ufeff${newText.replaceAll("\n", "\r\n")}`]) {
    const dependencies = listNewDependencies(path, oldText, text);
    expect(dependencies.map(({ name, version }) => `${name} ${version}`.trim())).toEqual(expected);
    expect(listNewDependencies(path, text, newText)).toEqual([]);
  }
});

test("a manifest that is invalid or unknown on one side has no result, and a deleted one adds nothing", () => {
  expect(listNewDependencies("Cargo.toml", "", "[dependencies")).toBeUndefined();
  expect(listNewDependencies("package.json", "{", "{}")).toBeUndefined();
  expect(listNewDependencies("go.mod", undefined, "require a v1\n")).toBeUndefined();
  expect(listNewDependencies("package.json", "{", "")).toEqual([]);
});
