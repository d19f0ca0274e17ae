// The option values and operands that command forms let vary.
import type { ValueTest } from "../rule-spec.ts";

export const NUMBER = /^\d{1,12}$/;
export const DURATION = /^(?:\d{1,9}(?:\.\d{1,3})?(?:ms|[smh])?){1,3}$/;
export const WORD = /^[a-z][\w-]{0,39}$/i;
/** A list of names, such as packages or lint rules. */
export const NAMES = /^(?!.*\.\.)\w[\w ,.:/*+-]*$/;
/** A package of a monorepo, by name, pattern or relative path. */
export const WORKSPACE = /^(?!.*\.\.)(?:\.\/|@)?[\w*][\w./*-]*$/;
/** Free text. A leading `-` could be read as an option. */
export const TEXT = /^(?!-[\w-])/;
/** The text of a comment, as a field of an API request. */
export const BODY_FIELD = /^body=/;
/** A test name or pattern. It stays harmless if the program takes it for an option, a path or a file of arguments. */
export const TEST_FILTER = /^(?![-@~/\\]|[a-z]:[\\/])(?![^]*(?:\.\.|:\/\/|[\n{]))/i;
/** The same, for an argument that a task runner may insert into a shell script. */
export const TASK_FILTER = /^(?![-/]|.*\.\.)[\w .,/|^*-]+\$?$/;

const CHECK_TASK_PATTERN =
  /^(?:tests?|unit|unittests?|specs?|lint|check|checks|typecheck|type-check|types|tsc|vet|clippy|build|compile|coverage)(?:[:_-][a-zA-Z\d]+)*$/;
const FORMAT_TASK_PATTERN = /^(?:fmt|format|fix|prettier)(?:[:_-][a-zA-Z\d]+)*$/;
const REWRITES_FILES_PATTERN = /[:_-](?:fix|write)(?:$|[:_-])/;
const ONLY_CHECKS_PATTERN = /[:_-](?:check|verify)(?:$|[:_-])/;
/** A task whose name suggests effects beyond the project, a deletion or a dry run. */
const UNCONVENTIONAL_TASK_PATTERN =
  /deploy|release|publish|push|upload|ship|prod|live|stag(?:e|ing)|remote|cloud|install|migrat|seed|reset|clean|nuke|purge|prune|wipe|delete|destroy|remove|teardown|docker|image|infra|terraform|commit|bump|version|update|upgrade|secret|send|notify|sync|submit|promote|rollout|provision|preview|[:_-](?:and|then|db|database|data|drop|rm|up|down|in|out|tag|sign|apply|real|dry|dryrun|list|help|eas|aws|gcp|azure|k8s)(?:$|[:_-])/i;

/** A name such as `fix:users`, which does not say that it fixes code. Only its body can show that. */
export const UNSPECIFIC_FIX_TASK =
  /^(?:fix|format|fmt)[:_-](?!(?:lint|format|fmt|style|code|all|fix|write|imports|prettier|eslint|biome|ruff|rubocop|[jt]s|css|md|go|py|rs|rust)(?:$|[:_-]))/;

export const CHECK_TASK: ValueTest = {
  test: (name) =>
    !UNCONVENTIONAL_TASK_PATTERN.test(name) &&
    !REWRITES_FILES_PATTERN.test(name) &&
    (CHECK_TASK_PATTERN.test(name) || (FORMAT_TASK_PATTERN.test(name) && ONLY_CHECKS_PATTERN.test(name))),
};

export const TEST_TASK: ValueTest = {
  test: (name) => /^(?:test|unit|spec)/.test(name) && CHECK_TASK.test(name),
};

export const FORMAT_TASK: ValueTest = {
  test: (name) =>
    !UNCONVENTIONAL_TASK_PATTERN.test(name) &&
    !ONLY_CHECKS_PATTERN.test(name) &&
    (FORMAT_TASK_PATTERN.test(name) || (CHECK_TASK_PATTERN.test(name) && REWRITES_FILES_PATTERN.test(name))),
};
