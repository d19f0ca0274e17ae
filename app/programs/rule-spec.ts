/** The broad rules that `Commands like this` can save. The names are persisted. */
export type NamedRuleName = "read" | "tasks" | "format" | "commit" | "branches" | "github";

export type Ecosystem = "node" | "python" | "ruby" | "php";

/**
 * What a test runner does with an operand. `executed`: it runs that file, or any file in that directory. `searched`: it
 * runs that file, but only the tests in a directory. `filters`: it only selects among the tests that it finds.
 */
export type TestOperands = "executed" | "searched" | "filters";

/** Option names, separated by spaces. */
export type OptionList = string;

/** Accepts the values that may vary. */
export interface ValueTest {
  test(text: string): boolean;
}

export interface FormOptions {
  /** Options without a value that may be added or omitted. */
  switches?: OptionList;
  /**
   * Options that may be added or omitted, with any accepted value. `path` accepts a path in the project. An option
   * that is also in `switches` takes only an attached value.
   */
  values?: Readonly<Record<OptionList, ValueTest | "path">>;
}

/**
 * One use of a program, and what may vary in it. A named rule covers a command only if a form accounts for every
 * argument. Any other argument is stored in a pattern, and must then be repeated exactly.
 */
export interface CommandForm extends FormOptions {
  /** The names, among those of the spec, to which the form applies. By default it applies to all. */
  programs?: readonly string[];
  /** The first operands are one of these space-separated sequences. By default there is no verb. */
  verbs?: readonly string[];
  /** Set if the name of a task follows the verb. */
  task?: ValueTest;
  rule?: NamedRuleName;
  /** The launchers of this ecosystem may start the program. */
  ecosystem?: Ecosystem;
  /** The options that may also precede the verb. */
  globalOptions?: FormOptions;
  /** Options without a value that a pattern stores. */
  fixedSwitches?: OptionList;
  /** Options without a value that make it a dry run: `rule` covers the command, but is not offered for it. */
  previewSwitches?: OptionList;
  /** The form applies only with one of these options. */
  withOption?: OptionList;
  /** The form applies only with none of these options. */
  withoutOption?: OptionList;
  /**
   * The operands that may vary. `paths` includes test names and quoted globs, and `branches` excludes the name of an
   * existing file.
   */
  operands?: "paths" | "existing-paths" | "branches" | ValueTest;
  /** Set for a test runner. An operand that it would execute varies only if it is a test. */
  testOperands?: TestOperands;
  /** Every operand must also pass this test, or the form does not apply. */
  requiredOperands?: ValueTest;
  /** A path segment of an operand that is a number may vary, although the rest of the operand is stored. */
  variesNumbers?: true;
  /** `--` passes the remaining arguments to another program, instead of ending the options. */
  forwardsArguments?: true;
  /** Standard input is only text, such as a commit message. */
  acceptsInput?: true;
}

/** How a program starts another without changing what that does. */
export interface Launcher {
  /** Matches the arguments before the started program, each followed by a space. */
  prefix: RegExp;
  /** Set if it finds the program among a project's dependencies. Without it, a rule ignores the launcher. */
  ecosystem?: Ecosystem;
  /** `NAME=value` operands may precede the program. */
  acceptsAssignments?: true;
}

/** What a `Commands like this` rule may vary. */
export interface RuleSpec {
  /** It takes code or changes the shell, so no pattern may cover it. */
  requiresExactRule?: true;
  /** The first that applies is used. */
  forms?: readonly CommandForm[];
  launchers?: readonly Launcher[];
  /** It uses the nearest file with one of these names, which may be above the project, and is not followed. */
  manifestNames?: readonly string[];
  /** A pattern that names no existing file holds in every directory of the project. */
  ignoresDirectory?: true;
}
