// The files that decide what a program runs, in formats that are not followed. A rule pins each by its content.

/**
 * A pattern is relative to a project's directory, and `*` stands for a part of one name. After `#` follow the keys of a
 * JSON, TOML or YAML file to which the pin is limited, so that its versions and dependencies may change.
 */
export interface DefinitionFiles {
  patterns: string[];
  /** Matches the name of a file that makes its directory a subproject, which has such files too. */
  subprojectFile?: RegExp;
}

const RUNNER_FILES: [names: string, patterns: string, subprojectFile?: RegExp][] = [
  ["ant", "build.xml"],
  [
    "bazel bazelisk",
    ".bazelrc .bazeliskrc tools/bazel WORKSPACE* BUILD BUILD.bazel *.bzl",
    /^BUILD(?:\.bazel)?$/,
  ],
  ["bun", "bunfig.toml#preload,run,test.preload"],
  [
    "cargo",
    "build.rs .cargo/config .cargo/config.toml .config/nextest.toml Cargo.toml#package.build rust-toolchain.toml#toolchain.path",
    /^Cargo\.toml$/,
  ],
  ["cmake ctest", "CMakeLists.txt CMake*Presets.json cmake/*.cmake", /^CMakeLists\.txt$/],
  ["devbox", "devbox.json#shell,env"],
  ["doit", "dodo.py"],
  ["dotnet", "*.csproj *.fsproj *.vbproj *.props *.targets Directory.Build.rsp", /\.(?:cs|fs|vb)proj$/],
  ["earthly", "Earthfile"],
  ["fab", "fabfile.py fabfile/*.py"],
  [
    "gradle gradlew",
    "*.gradle *.gradle.kts gradle.properties gradle/*.gradle* gradle/wrapper/* buildSrc/src/main/*/*",
    /\.gradle(?:\.kts)?$/,
  ],
  ["grunt", "Gruntfile.* gruntfile.*"],
  ["gulp", "gulpfile.* Gulpfile.* gulpfile.js/*"],
  ["hatch", "hatch.toml hatch_build.py pyproject.toml#tool.hatch"],
  ["inv invoke", "tasks.py tasks/*.py invoke.*"],
  ["jake", "Jakefile* jakefile* jakelib/*"],
  ["mage", "magefile.go magefiles/*.go"],
  ["makers", "Makefile.toml"],
  ["mix", "mix.exs lib/mix/tasks/*.ex", /^mix\.exs$/],
  ["moon", "moon.yml .moon/*.yml .moon/tasks/*.yml", /^moon\.yml$/],
  ["mvn mvnw", "pom.xml .mvn/* .mvn/wrapper/*", /^pom\.xml$/],
  ["ninja", "*.ninja"],
  ["nox", "noxfile.py"],
  ["nps", "package-scripts.* .npsrc*"],
  ["nx", "nx.json project.json package.json#scripts,nx", /^(?:project|package)\.json$/],
  ["pdm", "pyproject.toml#tool.pdm.scripts"],
  ["pipenv", "Pipfile#scripts"],
  ["pnpm", ".pnpmfile.*js"],
  [
    "rake rails",
    "Rakefile Rakefile.rb rakefile rakefile.rb rakelib/*.rake lib/tasks/*.rake lib/tasks/*/*.rake",
  ],
  ["rush rushx", "common/config/rush/command-line.json package.json#scripts", /^package\.json$/],
  ["sbt", "*.sbt project/*.sbt project/*.scala"],
  ["scons", "SConstruct SConscript", /^SConscript$/],
  ["swift", "Package.swift Package@*.swift"],
  ["tox", "tox.ini tox.toml toxfile.py setup.cfg pyproject.toml#tool.tox"],
  ["wireit", "package.json#wireit"],
  ["yarn", ".yarnrc.yml#yarnPath,plugins,injectEnvironmentFiles .yarn/releases/* .yarn/plugins/*/*"],
  ["zig", "build.zig"],
];

const FILES_BY_PROGRAM = new Map(
  RUNNER_FILES.flatMap(([names, patterns, subprojectFile]) =>
    names.split(" ").map((name) => [name, { patterns: patterns.split(" "), subprojectFile }] as const),
  ),
);

/** The settings of husky 4, lefthook, pre-commit, overcommit and lint-staged, from which a hook takes its commands. */
export const HOOK_MANAGER_FILES: DefinitionFiles = {
  patterns:
    `.huskyrc* husky.config.* lefthook*.* .lefthook*.* .config/lefthook*.* .lefthook*/*/* .pre-commit-config.y*ml
    prek.toml .overcommit.yml .lintstagedrc* lint-staged.config.* package.json#husky,lint-staged,nano-staged`.split(
      /\s+/,
    ),
};

/** For a command line that matches, its files. The other verbs of these programs run nothing that the files define. */
const COMMAND_FILES: [RegExp, DefinitionFiles][] = [
  [/^(?:lefthook|pre-commit|prek|overcommit|lint-staged|nano-staged)(?: |$)/, HOOK_MANAGER_FILES],
  [
    /^(?:terraform|tofu) (?:-\S+ )*(?:apply|plan)\b/,
    { patterns: ["*.tf", "*.tf.json", "*.tfvars"], subprojectFile: /\.tf$/ },
  ],
  [
    /^(?:docker|podman)[ -]compose (?:\S+ ){0,8}(?:up|run)(?: |$)/,
    { patterns: ["compose*.y*ml", "docker-compose*.y*ml"] },
  ],
  [
    /^(?:docker|podman)[ -](?:\S+ ){0,8}build(?: |$)/,
    { patterns: ["Dockerfile*", "*.Dockerfile", "Containerfile*"] },
  ],
];

export function findDefinitionFiles(programName: string, args: string[]): DefinitionFiles | undefined {
  const commandLine = [programName, ...args].join(" ");
  return (
    FILES_BY_PROGRAM.get(programName) ?? COMMAND_FILES.find(([pattern]) => pattern.test(commandLine))?.[1]
  );
}
