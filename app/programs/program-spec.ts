import type { FindingType } from "../findings/catalog.ts";
import type { FindingCode } from "../findings/codes.ts";
import type { Span } from "../text/span.ts";
import type { RuleSpec } from "./rule-spec.ts";
import type { Spellings } from "./spellings.ts";
import type { TaskRunner } from "./task-runner.ts";

/** Option names as they are written, such as `-f` and `--force`. */
export type OptionNames = readonly string[];

/** Holds for a command line if every field that is set holds. In a pattern, `*` matches any text. */
export interface Condition {
  /** The first operands match one of these space-separated patterns, such as `migrate reset` or `* prune`. */
  verbs?: readonly string[];
  /** Some argument matches one of these patterns. */
  arguments?: readonly string[];
  /** `verbs` and `arguments` ignore letter case. */
  ignoreCase?: true;
  withOption?: OptionNames;
  withoutOption?: OptionNames;
  /** A wrapper such as `ssh` runs the command on another machine. */
  onRemoteHost?: true;
  /** A predicate, for syntax that patterns cannot express. */
  test?: (commandLine: CommandText) => boolean;
}

export interface CommandText {
  /** The normalized program name, or empty if the caller has none. */
  name: string;
  operands: string[];
  args: string[];
}

export interface RiskRule extends Condition {
  finding: FindingType;
}

/** Selects the arguments that name files or hosts. Each of `options` takes a value. */
export interface Effect extends Condition {
  access: "read" | "write" | "delete" | "contact";
  /**
   * `sources` is every operand but the destination, and `last`, unlike `final`, needs at least two. `after-program`
   * omits a first operand that is a pattern or script. `arguments` includes options.
   */
  operands?:
    | "all"
    | "first"
    | "after-first"
    | "sources"
    | "last"
    | "final"
    | "after-program"
    | "search-roots"
    | "arguments";
  options?: OptionNames;
  /** Only an argument with this prefix counts, and the prefix is not part of the name. */
  prefix?: string;
  /** Only an argument in this format counts, and the name is the relevant part of it. */
  format?: ArgumentFormat;
  /** The path that applies if no argument is selected. */
  defaultPath?: string;
}

export type ArgumentFormat =
  /** A host name, with or without a scheme, port or path. */
  | "address"
  | "first-address"
  | "url"
  /** The last path segment of a URL, which a download is saved as. */
  | "url-file-name"
  /** `@file` or `name=@file`. */
  | "file-reference"
  /** `REVISION:path`. */
  | "revision-path"
  /** `host:path`, or a URL. */
  | "remote-path"
  | "local-path"
  /** `user@host:path`, or a URL. */
  | "git-remote"
  | "socat-address";

/** Selects arguments that are secrets although no name says so. Each of `options` takes a value. */
export interface SecretArgument extends Condition {
  label: "password" | "secret" | "cookie";
  options?: OptionNames;
  /** A negative index counts from the last operand. */
  operandIndex?: number | "all";
  /** The text that is piped into the command. */
  input?: true;
  /** The secret is what follows the first occurrence of this text, as in `user:password`. */
  separator?: string;
  /** Locates the secrets among the arguments, for syntax that options and indexes cannot express. */
  locateInArguments?: (args: readonly string[]) => ArgumentSpan[];
  /** With `input`: a global pattern with the flag `d`, whose group `secret` is the only secret part of the text. */
  inputPattern?: RegExp;
  /** Matches every script in which this applies. It keeps a program with a common name from causing a parse. */
  trigger?: RegExp;
}

/** A part of the argument at `index`. */
export interface ArgumentSpan extends Span {
  index: number;
  /** The text may also be a path, so the card shows it and only storage masks it. */
  isAmbiguous?: boolean;
}

/** Selects the arguments that are text for people, such as a commit message. It does not affect how arguments are parsed. */
export interface ProseArguments extends Condition {
  /** Options whose value is prose. */
  options: OptionNames;
  /** Options whose value is a file of prose. With the value `-`, a here-document is prose. */
  fileOptions?: OptionNames;
  /** Options that take no value. After any other, one of `options` may itself be a value, and selects nothing. */
  switches?: OptionNames;
}

/** What the analysis needs to know beyond the paths and hosts that `effects` selects. */
export type Behavior =
  /** Its output comes from the network. */
  | "downloads"
  | "decodes"
  | "opens-socket"
  /** It connects a program to its socket. */
  | "serves-program"
  /** Its arguments and input go to the network. */
  | "sends"
  /** The same, if one of its operands names a host. */
  | "sends-to-remote-path"
  /** It sends a request with a body, or with a method that changes something. */
  | "uploads"
  /** It changes a cloud account, a cluster or a hosted service. */
  | "deploys"
  /** It installs a project's dependencies, or other packages. */
  | "installs"
  /** It applies migrations to a database. */
  | "migrates"
  /** Its output is a server's response, and does not contain its arguments. */
  | "prints-response"
  | "prints-environment"
  /** Its output contains its arguments. */
  | "prints-arguments"
  /** Its operands name the variables that it prints. */
  | "prints-variables"
  /** It changes none of the files that its arguments name. */
  | "preserves-files"
  /** It may replace, remove or link to a file that `effects` lists as read. */
  | "alters-sources"
  /** It sets the length of the files that it writes to zero. */
  | "empties-files"
  /** Its arguments and input are database statements. */
  | "queries-database"
  /** A source keeps its name inside the destination directory. */
  | "copies"
  | "moves"
  /** It deletes the files at the destination that the source lacks. */
  | "mirrors"
  | "creates-directory"
  /** A file that it writes loses its content. An append or an in-place edit does not count. */
  | "replaces-content"
  /** It replaces a symbolic link at its destination, instead of writing through it. */
  | "replaces-link"
  /** It creates a missing file, and keeps the content of an existing one. */
  | "creates-file"
  | "creates-symbolic-link"
  | "copies-recursively"
  /** It does not copy into a destination that is a directory. */
  | "treats-destination-as-file"
  | "moves-to-trash"
  /** It overwrites the files that it deletes, so that they cannot be recovered. */
  | "shreds"
  | "prints-temporary-path"
  /** What it starts sees another file system: a container, a virtual machine or another root directory. */
  | "runs-in-other-file-system"
  | "runs-in-other-directory"
  /** The files that it writes keep their content. */
  | "changes-only-metadata"
  /** The file that it writes is a compiled program. */
  | "compiles"
  /** It may replace files that its arguments do not name. */
  | "changes-working-tree"
  | "deletes-recursively"
  | "deletes-only-empty-directories"
  | "changes-permissions-recursively";

/** How a command starts another. */
export interface Wrapper {
  /**
   * What the operands are. `script` joins them into one shell script, `scripts` takes each for a script, and
   * `data` means that only `scriptOptions` start anything.
   */
  operands: "command" | "script" | "scripts" | "first-is-script" | "data";
  /** The number of operands before the command, such as a host or a duration. */
  skippedOperandCount?: number;
  /** The command is what follows `--`. */
  afterDoubleDash?: true;
  /** Options whose value is a shell script. */
  scriptOptions?: OptionNames;
  /** Options that name the program, to which the operands are then arguments. */
  programOptions?: OptionNames;
  /** Options whose value is `NAME=value`. */
  environmentOptions?: OptionNames;
  /** Options with which it starts nothing. */
  nonExecutingOptions?: OptionNames;
  /** `NAME=value` operands may precede the command. */
  acceptsAssignments?: true;
  /** Options whose value is the command's working directory. */
  directoryOptions?: OptionNames;
  /** Without a command, it starts a shell that reads standard input. */
  startsShell?: true;
  /** The command runs on another machine or device. */
  contactsRemoteHost?: true;
  /** Pattern rules treat the program as if it started nothing. Stored rules for it depend on that. */
  keepsPatternRules?: true;
  /** The operands after this word are items, each of which is appended to the command. */
  itemSeparator?: string;
  /** It turns standard input into arguments. These options name the word that each item replaces. */
  placeholderOptions?: OptionNames;
}

/** How a command runs code from an argument, a file or standard input. */
export interface Interpreter {
  /** `shell` code is parsed as bash. `cmd` and `powershell` have their own option syntax. Any other language is named after the program. */
  language?: "shell" | "cmd" | "powershell";
  /** Options whose value is code. */
  codeOptions?: OptionNames;
  /** Options whose value is a file of code. */
  fileOptions?: OptionNames;
  /** Options whose value is a Python module, which may be a file of the project. */
  moduleOptions?: OptionNames;
  /** Options whose value is a module that runs before the code. */
  preloadOptions?: OptionNames;
  /** Options with which every operand is a file of tests to run. */
  testOptions?: OptionNames;
  /** Options with which the file is only parsed. */
  syntaxCheckOptions?: OptionNames;
  /** Without `codeOptions` or `fileOptions`, the first operand is code instead of a file. */
  firstOperandIsCode?: true;
  /** Options with which neither the first operand nor standard input is code. */
  nonExecutingOptions?: OptionNames;
}

/** Opts a command in to smart mode. It must change nothing as long as it has only the options listed here. */
export interface ReadOnlySpec {
  /** Options that take no value, or only one attached with `=`. */
  switches?: OptionNames;
  numberOptions?: OptionNames;
  /** Options whose value is never a file. */
  textOptions?: OptionNames;
  pathOptions?: OptionNames;
  /** Options whose value must match a pattern. */
  patternOptions?: Readonly<Record<string, RegExp>>;
  /** Options that take two values, neither of which is a file. */
  pairOptions?: OptionNames;
  /** Those of `numberOptions` that take no value from the next argument. */
  attachedOptions?: OptionNames;
  /** It must have one of these options. */
  requiredOptions?: OptionNames;
  /** For an option, those that override it in some version of the program, and so may not accompany it. */
  conflictingOptions?: Readonly<Record<string, OptionNames>>;
  /** It prints at most the names, sizes and other metadata of its paths, so they may be credential files. */
  printsOnlyMetadata?: true;
  /** It takes a count as an option, as in `head -20`. */
  acceptsBareNumber?: true;
  /** It prints an unknown option as text. */
  printsUnknownOptions?: true;
  /** Set if the first operand, or each value of `-e`, is a pattern or script. Accepts those that only read. */
  isSafeProgram?: (text: string) => boolean;
  /** Set if the operands are text instead of paths. Accepts those that change nothing. */
  isSafeOperand?: (text: string) => boolean;
  /** Without one of these options, an operand would make it write. */
  operandsRequire?: OptionNames;
  /** An operand after an option is part of an expression that the allow list does not cover. */
  operandsPrecedeOptions?: true;
  /** A further operand would be written to. */
  maxOperandCount?: number;
  /** How it traverses the directories that it is given, reading their files. */
  traversal?: "grep" | "rg" | "diff";
  /** When a git command prints the contents of tracked files. Any one condition is enough. */
  printsContents?: readonly Pick<Condition, "withOption" | "withoutOption">[];
}

/** A program or one of its subcommands. */
export interface CommandSpec {
  names: readonly string[];
  /** Options that take a value, beyond those that another field of this spec names. */
  valueOptions?: OptionNames;
  /** Short options whose value must be attached, as in `-pPASSWORD`. Alone, they take none. */
  attachedValueOptions?: OptionNames;
  /** Options known to take no value. They matter only before a subcommand or verb. */
  switches?: OptionNames;
  /** Its options are not valid after a subcommand, which may use the same names differently. */
  optionsPrecedeSubcommand?: true;
  /** Options that may precede a read-only subcommand. */
  readOnlyPrefixOptions?: OptionNames;
  /** The same, for options whose value is the subcommand's working directory. Each is also in `valueOptions`. */
  readOnlyDirectoryOptions?: OptionNames;
  subcommands?: readonly CommandSpec[];
  wraps?: Wrapper;
  interpreter?: Interpreter;
  /** Options whose value is a file of SQL statements. */
  sqlFileOptions?: OptionNames;
  /** Each of these options starts a command that ends at `;` or `+`, and is given the search results. */
  searchCommandOptions?: OptionNames;
  /** `NAME=command` settings in the values of `options`. Each of `prefixes` is a pattern that ends before the command. */
  commandSettings?: { options: OptionNames; prefixes: readonly string[] };
  effects?: readonly Effect[];
  secrets?: readonly SecretArgument[];
  prose?: readonly ProseArguments[];
  behaviors?: Partial<Record<Behavior, true | Condition>>;
  /** The most severe risk that holds is reported. Of equally severe ones, the first is. */
  risks?: readonly RiskRule[];
  readOnly?: ReadOnlySpec;
}

/** Everything that Plainsight knows about one program, or about several that take the same arguments. */
export interface ProgramSpec extends CommandSpec {
  /** Other names of `names[0]`. Smart mode does not trust them. */
  aliases?: readonly string[];
  /**
   * `getopt`, the default, splits clusters such as `-rf`. With `separate-values`, a letter's value is the next
   * argument even inside a cluster, unless only digits follow it. `words` takes every option for a whole word, as
   * `find` does. `tar` also reads a first argument with no dash as a cluster.
   */
  syntax?: "getopt" | "separate-values" | "words" | "tar";
  /** It takes a prefix of a long option for that option, as git and `getopt_long` do. Smart mode accepts none. */
  acceptsAbbreviations?: true;
  /** Its name may end in a version or variant, as in `python3.12` and `mkfs.ext4`. */
  acceptsNameSuffix?: true;
  /** The domains that accept the credentials that it prints. Sending one there is not a leak. */
  credentialDomains?: readonly string[];
  rules?: RuleSpec;
  spellings?: Spellings;
  /** Set if it runs the tasks that a project defines. */
  tasks?: TaskRunner;
  /** An argument such as `+x` is an option. */
  acceptsPlusOptions?: true;
  /** What an argument is that `effects` does not select. By default it may be a file that the program opens. */
  otherArguments?: "text" | "names";
  /**
   * Command lines, each with a finding that it must have, `none` if it must have no finding above a note, or
   * `read-only` if smart mode must also accept its options. With `masked`, the word `SECRET` must be masked.
   * With `prose`, the word `PROSE` must be prose. They run as tests.
   */
  examples: Readonly<Record<string, FindingCode | "none" | "read-only" | "masked" | "prose">>;
}
